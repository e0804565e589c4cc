import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { expect, test } from 'vitest';

const LAB = new URL('../lab/', import.meta.url).pathname;

/** A folder may import from the layers above its own, and from nothing beside or below it. */
const LAYERS = [
  ['base'],
  ['files'],
  ['seal'],
  ['record'],
  ['analysis', 'models', 'verify', 'workloads'],
  ['host', 'interop'],
  ['runtimes', 'publish'],
  ['measure', 'quality', 'review'],
  ['experiment', 'load', 'report', 'reproduce'],
  ['audit', 'bench'],
  ['site'],
  ['library'],
  ['cli'],
];

const files = readdirSync(LAB, { recursive: true }).filter(
  (file) => /\/.*\.ts$/.test(file) && !file.includes('generated'),
);
const folderOf = (file) => file.split('/')[0];
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));
const ANY_IMPORT = /(?:from |import\()'(\.[^']+\.ts)'/g;
const IMPORT_OF_CODE = /(?:^(?:import|export) (?!type )[^;]*?from |import\()'(\.[^']+\.ts)'/gm;
const importsOf = (file, form = ANY_IMPORT) =>
  [...readFileSync(join(LAB, file), 'utf8').matchAll(form)]
    .map(([, path]) => normalize(join(dirname(file), path)))
    .filter((path) => !path.includes('generated'));

test('imports point one way', () => {
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  const upward = files.flatMap((file) =>
    importsOf(file)
      .filter((path) => folderOf(path) !== folderOf(file) && layerOf(path) >= layerOf(file))
      .map((path) => `${file} imports ${path}`),
  );
  expect(upward).toEqual([]);
});

const codeImports = new Map(files.map((file) => [file, importsOf(file, IMPORT_OF_CODE)]));

function reachedFrom(starts) {
  const reached = new Set(starts);
  for (const file of reached) for (const path of codeImports.get(file)) reached.add(path);
  return [...reached];
}

test('no file of code imports itself, however indirectly', () => {
  expect(files.filter((file) => reachedFrom(codeImports.get(file)).includes(file))).toEqual([]);
});

test('the verifier reaches nothing that measures, analyses or publishes', () => {
  const reached = reachedFrom(files.filter((file) => folderOf(file) === 'verify'));
  expect([...new Set(reached.map(folderOf))].sort()).toEqual(['base', 'files', 'record', 'seal', 'verify']);
  expect(reached.filter((file) => /allowlist|journal|private-run|seal\/seal/.test(file))).toEqual([]);
});

test.each(['bench', 'run', 'load', 'experiment', 'verify', 'audit', 'compare', 'import'])(
  'aiglab %s is built on the library',
  (name) => {
    expect(importsOf(`cli/commands/${name}.ts`)).toContain('library/index.ts');
  },
);
