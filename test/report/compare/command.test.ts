import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeAll, expect, test } from 'vitest';
import { aiglab } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { publish } from './results.ts';

const folder = scratchFolder();

beforeAll(async () => {
  await publish(folder, 'a', [90, 100, 110]);
  // A stranger's bare extract, whose names may be anything.
  const extract = JSON.parse(
    readFileSync(join(await publish(scratchFolder(), 'b', [40, 50, 55]), 'extract.json'), 'utf8'),
  );
  extract.runtime.version = '=1+1|<b>\x1b[2J\n\u202e';
  writeFileSync(join(folder, 'extract-b.json'), JSON.stringify(extract));
});

test('the terminal gets the answer, the ratio and no control character', async () => {
  const { exitCode, stdout } = await aiglab(['compare', folder]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^Highest decode rate: .*, at 100 tokens\/s\nThat is 2\.00× the 50\.0/);
  expect(stdout).toMatch(/50\.0 +40\.0 to 55\.0 +3 +0\.50×/);
  expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

test('CSV has numbers in full, empty unknowns and no formula', async () => {
  const rows = parse((await aiglab(['compare', folder, '--format', 'csv'])).stdout, { columns: true });
  expect(rows[1]).toMatchObject({ decode_tokens_per_s: '50', ratio: '0.5', peak_gpu_memory_bytes: '' });
  expect(rows[1].runtime_version).toMatch(/^'=1\+1/);
});

test("Markdown keeps a stranger's text as text, and holds no path", async () => {
  const { stdout } = await aiglab(['compare', folder, '--format', 'markdown']);
  expect(stdout).toContain('=1+1\\|\\<b\\>');
  expect(stdout).not.toMatch(/<b>/);
  expect(stdout).not.toContain(folder);
});

test('a bad input is named, the rest is still reported, and the exit says which kind it was', async () => {
  const missing = await aiglab(['compare', folder, 'absent.json', '--json']);
  expect([missing.exitCode, JSON.parse(missing.stdout).rows.length]).toEqual([2, 2]);
  expect(missing.stderr).toContain('absent.json');

  const edited = await publish(scratchFolder(), 'edited', [70]);
  appendFileSync(join(edited, 'extract.json'), ' ');
  const out = join(scratchFolder(), 'report.html');
  const failed = await aiglab(['report', folder, edited, '--out', out]);
  expect([failed.exitCode, failed.stdout.includes(edited)]).toEqual([1, true]);
  expect(readFileSync(out, 'utf8')).toContain('edited: left out, as it failed verification');
  expect((await aiglab(['compare', edited])).exitCode).toBe(1);
});
