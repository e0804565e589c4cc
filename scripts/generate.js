// Turns each schema into its types and a precompiled validator: compiling at start-up would cost half a second.
import { cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import Ajv2020 from 'ajv/dist/2020.js';
import standaloneCode from 'ajv/dist/standalone/index.js';
import addFormats from 'ajv-formats';
import { build } from 'esbuild';
import { compile } from 'json-schema-to-typescript';

const SUFFIX = '.schema.json';
/** Their validators find every error, for whoever must mend the file. The others stop at the first, and are smaller. */
const WRITTEN_BY_OTHERS = [
  'config',
  'experiment-definition',
  'extract',
  'load-settings',
  'policy',
  'settings',
  'workload',
];
const READ_BY_THE_THOUSAND = ['extract'];
const schemaFolder = new URL('../schemas/', import.meta.url);
const outputFolder = new URL('../lab/record/generated/', import.meta.url);

const distFolder = new URL('../dist/record/generated/', import.meta.url);
const VALIDATOR_TYPE = `import type { Validator } from '../../files/schema.ts';
declare const validate: Validator;
export default validate;
`;

const schemas = new Map();
for (const file of await readdir(schemaFolder)) {
  if (file.endsWith(SUFFIX)) schemas.set(file, JSON.parse(await readFile(new URL(file, schemaFolder), 'utf8')));
}

/**
 * A part of the schema in `file`, with each `$ref` written out. Ajv copies all earlier errors whenever a referenced
 * schema fails, so a list of many wrong items would take quadratic time to refuse.
 */
function withoutRefs(part, file) {
  if (typeof part !== 'object' || part === null) return part;
  if (Array.isArray(part)) return part.map((item) => withoutRefs(item, file));
  const { $ref, $id, $defs, ...keywords } = part;
  const own = Object.fromEntries(Object.entries(keywords).map(([key, value]) => [key, withoutRefs(value, file)]));
  if ($ref === undefined) return own;
  const [otherFile, pointer = ''] = $ref.split('#');
  const targetFile = otherFile || file;
  const steps = pointer.split('/').slice(1);
  const target = withoutRefs(
    steps.reduce((parent, key) => parent[key], schemas.get(targetFile)),
    targetFile,
  );
  return Object.keys(own).length === 0 ? target : { ...own, allOf: [target, ...(own.allOf ?? [])] };
}

/** Pattern properties only allow the `<key>_reason` keys. As index signatures they would make every other key a string. */
function withoutPatternProperties(schema) {
  return JSON.parse(JSON.stringify(schema, (key, value) => (key === 'patternProperties' ? undefined : value)));
}

/** As a plain string, a plug-in's id would swallow the names of the built-in runtimes. */
function withPluginPrefix(types) {
  return types.replace(/(?<=type PluginId\d* = )string/g, `\`plugin:\${string}\``);
}

function ajvCode(file, allErrors) {
  const ajv = new Ajv2020({
    code: { source: true, esm: true },
    allErrors,
    allowUnionTypes: true,
    verbose: true,
    inlineRefs: false,
    discriminator: true,
    schemas: Object.fromEntries(schemas),
  });
  addFormats(ajv, ['date', 'date-time']);
  return standaloneCode(ajv, allErrors ? ajv.compile(withoutRefs(schemas.get(file), file)) : ajv.getSchema(file));
}

/** Without its `$ref`s a validator is one function, too large for V8 to optimise. So it runs only on what is invalid. */
function validatorCode(name, file) {
  if (!READ_BY_THE_THOUSAND.includes(name)) return ajvCode(file, WRITTEN_BY_OTHERS.includes(name));
  const asValue = (code) =>
    `(() => {${code.replace(/export const validate = (\w+);export default \1;/, 'const validate = $1;')};return validate})()`;
  return `const isValid = ${asValue(ajvCode(file, false))};
let explain;
export default function validate(data) {
  validate.errors = null;
  if (isValid(data)) return true;
  explain ??= ${asValue(ajvCode(file, true))};
  explain(data);
  [validate.errors, explain.errors, isValid.errors] = [explain.errors, null, null];
  return false;
}`;
}

await rm(outputFolder, { recursive: true, force: true });
await mkdir(outputFolder, { recursive: true });
for (const [file, schema] of schemas) {
  const name = file.slice(0, -SUFFIX.length);
  const types = await compile(withoutPatternProperties(schema), name, {
    cwd: fileURLToPath(schemaFolder),
    bannerComment: `// Generated from schemas/${file} by \`npm run generate\`.`,
    ignoreMinAndMaxItems: true,
    format: false,
  });
  await writeFile(new URL(`${name}.ts`, outputFolder), withPluginPrefix(types));
  await writeFile(new URL(`${name}.validate.d.ts`, outputFolder), VALIDATOR_TYPE);
  // Ajv's standalone code calls `require` for its helpers, so it is bundled into a module that needs nothing.
  await build({
    stdin: { contents: validatorCode(name, file), resolveDir: fileURLToPath(outputFolder) },
    outfile: fileURLToPath(new URL(`${name}.validate.js`, outputFolder)),
    bundle: true,
    format: 'esm',
    minify: true,
    logLevel: 'warning',
  });
  // tsc reads only the declaration, and so does not copy the module.
  await cp(new URL(`${name}.validate.js`, outputFolder), new URL(`${name}.validate.js`, distFolder));
}
