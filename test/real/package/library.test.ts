import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../lab/files/locations.ts';
import { RELEASES } from '../../compatibility/releases.ts';
import { INSTALL, newProject, npm, pack } from './support.ts';

const project = newProject();
const theirs = createRequire(join(project, 'package.json'));
const node = async (...args) => (await execa(process.execPath, args, { cwd: project })).stdout;

/** Each example of the library begins with the name of its file. */
const [page] = /^## Library$.*?^## /ms.exec(readFileSync(join(PACKAGE_ROOT, 'docs/reference.md'), 'utf8'));
const examples = [...page.matchAll(/^```\w+\n((?:\/\/|#) (\S+)\n.*?)^```/gms)].map(([, text, name]) => ({
  name,
  text,
}));

beforeAll(async () => {
  await npm(project, [
    ...INSTALL,
    await pack(PACKAGE_ROOT, project, '--ignore-scripts'),
    'yaml-language-server@1.25.0',
  ]);
  for (const { name, text } of examples) writeFileSync(join(project, name), text);
});

/** Checks the package's declarations too, and without @types/node. */
function tsc(files: string[], options = {}) {
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2023',
    types: [],
    skipLibCheck: false,
    ...options,
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  return execa(join(PACKAGE_ROOT, 'node_modules/.bin/tsc'), { cwd: project });
}

test('every example compiles strictly, runs, and ends by itself', async () => {
  expect(examples).toHaveLength(page.match(/^```\w/gm).length);
  const programs = examples.map(({ name }) => name).filter((name) => name.endsWith('.ts'));
  await tsc(programs);
  copyFileSync(RELEASES[0].path('inputs/llama-bench.md'), join(project, 'llama-bench.md'));
  const printed = {};
  for (const name of programs) printed[name] = await node(name.replace(/ts$/, 'js'));
  expect(printed).toEqual({
    'measure.ts': expect.stringMatching(/^completed [\d.]+ tokens\/s\nverified: true\nSmolLM2.* native$/),
    'judge.ts': expect.stringMatching(
      /^drafts decode_tokens_per_s \w+ .*\ndrafts prefill_tokens_per_s \w+ .*\nextracts\/imported-llama-bench-\w+$/,
    ),
    'parrot.ts': 'plugin:parrot completed',
    'anagram.ts': expect.stringMatching(/\n1 of 2 right$/),
  });
});

test('the types refuse mistakes, also under a bundler', async () => {
  const mistakes = [
    "run('quick', { runtime: 'natve' })",
    "run('quick', { thread: 2 })",
    "run('quick', {}, { openRuntime: undefined })",
    "verify('extracts')",
    "(await run('quick', {})).extract.runtime.nmae",
  ];
  const lines = ["import { run, verify } from 'aiglab';", ...mistakes.map((line) => `// @ts-expect-error\n${line};`)];
  writeFileSync(join(project, 'mistakes.ts'), lines.join('\n'));
  expect((await tsc(['mistakes.ts'], { noEmit: true, module: 'preserve', moduleResolution: 'bundler' })).stdout).toBe(
    '',
  );
});

test('the schemas are exported, and the inner modules are not', () => {
  expect(theirs('aiglab/schemas/workload.schema.json').title).toBe('WorkloadDefinition');
  expect(() => theirs.resolve('aiglab/dist/measure/run.js')).toThrow('not defined by "exports"');
});

describe('the YAML language server', () => {
  // The server keeps a document by its address and this number.
  let edits = 0;
  async function open(text: string, path = join(project, 'edited.yaml')) {
    const service = theirs('yaml-language-server').getLanguageService({
      schemaRequestService: async (uri) => readFileSync(uri.startsWith('file:') ? new URL(uri) : uri, 'utf8'),
      workspaceContext: { resolveRelativePath: (relative, base) => new URL(relative, base).href },
    });
    service.configure({ validate: true, completion: true });
    const { TextDocument } = theirs('vscode-languageserver-textdocument');
    const document = TextDocument.create(pathToFileURL(path).href, 'yaml', ++edits, text);
    const { items } = await service.doComplete(document, document.positionAt(text.length), false);
    return { items, problems: (await service.doValidation(document, false)).map(({ message }) => message) };
  }
  const withSchema = (name, text) =>
    open(`# yaml-language-server: $schema=node_modules/aiglab/schemas/${name}.schema.json\n${text}`);

  test.each([
    ['workload', 'id: w\n', 'tasks'],
    ['workload', 'tasks:\n  - id: t\n    ', 'prompt_file'],
    ['workload', 'tasks:\n  - id: t\n    check:\n      ', 'regex'],
    ['experiment-definition', 'id: e\n', 'threads'],
    ['experiment-definition', 'variants:\n  old:\n    ', 'command'],
  ])('offers keys, each with a description, in a file of the schema %s after %j', async (schema, text, key) => {
    const { items } = await withSchema(schema, text);
    expect(items.map(({ label }) => label)).toContain(key);
    expect(items.filter(({ documentation }) => !documentation).map(({ label }) => label)).toEqual([]);
  });

  test('follows references into other files, for values and for mistakes', async () => {
    const { items } = await withSchema('experiment-definition', 'matrix:\n  runtime:\n    - ');
    expect(items.map(({ label }) => label)).toContain('llama-server');
    const { problems } = await withSchema(
      'experiment-definition',
      'id: a b\nworkload: quick\nvariants: { old: { threads: 0 } }',
    );
    expect(problems).toEqual([expect.stringContaining('pattern'), expect.stringContaining('minimum of 1')]);
  });

  test('finds no fault in the examples', async () => {
    const folder = join(PACKAGE_ROOT, 'docs/examples');
    const paths = [
      ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
      ...examples.map(({ name }) => join(project, name)),
    ];
    const files = paths.filter((path) => path.endsWith('.yaml')).map((path) => [readFileSync(path, 'utf8'), path]);
    const named = files.filter(([text]) => text.includes('yaml-language-server'));
    expect(named.length).toBeGreaterThan(8);
    for (const [text, path] of named) {
      expect((await open(text, path)).problems, path).toEqual([]);
      expect((await open(`${text}\nmistake: 1`, path)).problems, path).toHaveLength(1);
    }
  });
});
