import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { METRICS } from '../lab/analysis/metrics.ts';
import { createProgram } from '../lab/cli/program.ts';
import { planExperiment } from '../lab/experiment/plan/plan.ts';
import { PACKAGE_ROOT } from '../lab/files/locations.ts';
import { loadWorkload } from '../lab/workloads/load.ts';
import { withGeneratedParts } from '../scripts/manual/parts.js';
import { blocksOf, PAGES, read, shellLinesOf } from './support/manual.ts';
import { workspace } from './support/workspace.ts';

const anchorsOf = (path) =>
  [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('the README lists every page', () => {
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`(${page}`))).toEqual([]);
});

test.each([...PAGES, 'CHANGELOG.md'])('the links of %s lead somewhere', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(PACKAGE_ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

/** The real parser, with nothing behind its commands. */
function parser(command = createProgram()) {
  command.exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  if (command.commands.length === 0) command.action(() => {});
  for (const own of command.commands) parser(own);
  return command;
}

/** Why the parser refuses a command line, or null. */
function refusalOf(line: string) {
  const words = line.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^['"]|['"]$/g, ''));
  try {
    parser().parse(words.slice(1), { from: 'user' });
    return null;
  } catch (error) {
    return error.exitCode === 0 ? null : `${line}: ${error.message}`;
  }
}

test("the parser takes every command in the manual's shell blocks", () => {
  const lines = PAGES.flatMap(shellLinesOf).filter((line) => line.startsWith('aiglab '));
  expect(lines.length).toBeGreaterThan(50);
  expect(lines.map(refusalOf).filter(Boolean)).toEqual([]);
  expect(refusalOf('aiglab load quick --runtime vllm --search speed')).toContain('--search');
});

test('every command in the manual, also in part or in a sentence, has the flags that it is given', () => {
  const program = createProgram();
  const inBlocks = PAGES.flatMap(shellLinesOf).flatMap((line) => /\baiglab ([a-z].*)/.exec(line)?.[1] ?? []);
  const inSentences = PAGES.flatMap((page) =>
    [...read(page).matchAll(/`aiglab ([a-z][^`]*)`/g)].map(([, line]) => line),
  );
  for (const [line] of [...inBlocks, ...inSentences].map((whole) => whole.split(' -- '))) {
    const named = (parent, word) => parent?.commands.find((command) => command.name() === word);
    const [first, second] = line.split(' ');
    const command = named(named(program, first), second) ?? named(program, first);
    const hasFlag = (flag) =>
      first === 'engine'
        ? new RegExp(`  ${flag} `).test(read('native/src/cli/options.cpp'))
        : flag === '--help' || command.options.some(({ long }) => long === flag);
    expect(command, line).toBeDefined();
    expect(line.match(/--[a-z][a-z-]*/g)?.filter((flag) => !hasFlag(flag)) ?? [], line).toEqual([]);
  }
});

test("the manual's workloads and experiment files are valid", async () => {
  const pages = ['docs/workloads.md', 'docs/load.md', 'docs/experiments.md'];
  // The gate's file needs a repository, and test/real/experiment/ci.test.ts runs it in one.
  const files = pages.flatMap((page) => blocksOf(page, 'yaml')).filter((text) => !text.startsWith('id: gate'));
  expect(files.length).toBeGreaterThan(6);
  const row = { patient: { history: 'A cough.' }, questions: ['Why?'], first: 'x', second: 'y', third: 'z', key: 'B' };
  const { path, write } = workspace({ 'exam.jsonl': JSON.stringify({ ...row, image: '' }) });
  for (const text of files) {
    write('file.yaml', text);
    const check = /^workload:/m.test(text) ? planExperiment : loadWorkload;
    await expect(check(path('file.yaml')), text).resolves.toBeDefined();
  }
});

test('the methodology defines every metric', () => {
  const page = read('docs/methodology.md');
  expect(Object.keys(METRICS).filter((id) => !page.includes(`\`${id}\``))).toEqual([]);
});

test.each(PAGES)('the generated parts of %s are current (if not: npm run manual)', (page) => {
  // The formatter pads the cells of tables, and wraps nothing.
  const unpadded = (text) => text.replace(/^\|.*/gm, (row) => row.replace(/ +/g, ' ').replace(/-{3,}/g, '---'));
  expect(unpadded(read(page))).toBe(unpadded(withGeneratedParts(read(page))));
});
