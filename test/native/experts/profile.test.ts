import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/scratch.ts';
import { attempt, generate } from '../support/engine.ts';
import { written } from '../support/models.ts';
import { EXPERTS, LAYERS, predictable, SLOT_MB, USED, uniform } from './models.ts';

const flags = { model: await written(uniform()), 'n-prompt': 6, 'n-gen': 5, threads: 1 };
const profile = join(scratchFolder(), 'profile.txt');
const { ids } = await generate({ ...flags, 'write-expert-profile': profile });
const text = readFileSync(profile, 'utf8');
const [heading, ...lines] = text.trim().split('\n');
const counts = lines.map((line) => line.split(' ').map(Number));

function saved(contents) {
  const path = join(scratchFolder(), 'other.txt');
  writeFileSync(path, contents);
  return path;
}

test('a profile counts every choice, and the last layer serves only tokens whose logits are wanted', () => {
  expect(counts.map((layer) => layer.length)).toEqual(Array(LAYERS).fill(EXPERTS));
  expect(counts.map((layer) => layer.reduce((a, b) => a + b) / USED)).toEqual([10, 10, 10, 5]);
});

test.each([
  ['as written', text],
  ['saved on Windows', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('an arena filled from the profile of a run, %s, repeats it without a read', async (_, contents) => {
  const slots = counts.flat().filter(Boolean).length;
  const run = await generate({
    ...flags,
    'expert-profile': saved(contents),
    'arena-mb': (slots + 0.5) * SLOT_MB,
    prefetch: 0,
  });
  expect(run).toMatchObject({ ids, experts: { prefill: { reads: 0 }, decode: { reads: 0 } } });
});

test('a small arena takes the most used', async () => {
  const model = await predictable();
  const path = saved('');
  await generate({ ...flags, model, 'write-expert-profile': path });
  writeFileSync(path, readFileSync(path, 'utf8').replace(/ 0\b/g, ' 1'));
  const run = await generate({ ...flags, model, 'expert-profile': path, 'arena-mb': (LAYERS * USED + 0.5) * SLOT_MB });
  expect(run.experts.prefill.misses).toBe(0);
});

test.each([
  [/profile of another model/, { model: await predictable(), 'expert-profile': profile }, 2],
  [/not an expert profile/, { 'expert-profile': saved('') }, 2],
  [/format of a newer aiglab/, { 'expert-profile': saved(text.replace('profile-1', 'profile-2')) }, 2],
  [/lacks one count for each/, { 'expert-profile': saved(`${heading}\n1 2 3`) }, 2],
  [/-1/, { 'expert-profile': saved(text.replace(/\n\d+/, '\n-1')) }, 2],
  [/Cannot read/, { 'expert-profile': join(scratchFolder(), 'absent') }, 2],
  [/Cannot write/, { 'write-expert-profile': join(scratchFolder(), 'absent', 'profile') }, 3],
  [/not a plain file/, { 'write-expert-profile': scratchFolder() }, 3],
])('refuses: %s', async (message, changes, exitCode) => {
  const refusal = await attempt({ ...flags, 'arena-mb': 1, ...changes });
  expect(refusal).toMatchObject({ exitCode, stdout: '', stderr: expect.stringMatching(message) });
});
