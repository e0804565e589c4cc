import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../lab/files/locations.ts';

export const read = (path: string) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');

export const PAGES = [
  'README.md',
  ...readdirSync(join(PACKAGE_ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

/** The contents of a page's fenced blocks in one language, in their order. */
export function blocksOf(page: string, language: string) {
  const blocks = [...read(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)];
  return blocks.filter(([, own]) => own === language).map(([, , text]) => text);
}

/** The lines of a page's shell blocks, without their comments. */
export function shellLinesOf(page: string) {
  const lines = blocksOf(page, 'sh').flatMap((block) => block.split('\n'));
  return lines.map((line) => line.replace(/(^| +)#.*/, '')).filter(Boolean);
}
