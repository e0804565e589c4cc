import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../lab/cli/program.ts';
import { PACKAGE_ROOT } from '../lab/files/locations.ts';
import { withGeneratedParts } from '../scripts/manual/parts.js';

const read = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(PACKAGE_ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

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

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(PACKAGE_ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('every command in the manual has the flags that it is given', () => {
  const program = createProgram();
  const lines = PAGES.flatMap((page) => [...read(page).matchAll(/(?:^ *|`)aiglab ([a-z].*?)(?=`|$| -- | #)/gm)]);
  expect(lines.length).toBeGreaterThan(50);
  for (const [, line] of lines) {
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

test.each(PAGES)('the generated parts of %s are current (if not: npm run manual)', (page) => {
  // The formatter pads the cells of tables, and wraps nothing.
  const unpadded = (text) => text.replace(/^\|.*/gm, (row) => row.replace(/ +/g, ' ').replace(/-{3,}/g, '---'));
  expect(unpadded(read(page))).toBe(unpadded(withGeneratedParts(read(page))));
});
