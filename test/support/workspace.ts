import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './scratch.ts';

export const SMOKE = {
  id: 'smoke',
  version: '1.0.0',
  max_output_tokens: 8,
  tasks: [{ id: 'capital', prompt: 'What is the capital of France?', check: { contains: 'Paris' } }],
};

/** A scratch folder with these files. Anything but text is written as JSON, which is YAML too. */
export function workspace(files = {}) {
  const folder = scratchFolder();
  const path = (...names: string[]) => join(folder, ...names);
  const write = (name: string, content) =>
    writeFileSync(path(name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  for (const [name, content] of Object.entries({ 'smoke.yaml': SMOKE, ...files })) write(name, content);
  return { folder, path, write };
}

export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

export const readJournal = (folder: string) =>
  readFileSync(join(folder, 'journal.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
