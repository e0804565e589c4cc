// Changes the method in a copy of the built lab, as a later release would, and lets that copy judge stored results.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { CLI } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { complaints } from '../verify/support.ts';
import { RELEASES } from './releases.ts';

const ROOT = join(CLI, '../../..');
const STORED = RELEASES.flatMap(({ path }) => [path('private'), path('public'), path('real')]);
const RUN = RELEASES[0].path('private/20261225T114832Z-scripted-native-frozen-561d21d6');

/** Each edit is a file of dist/, a text in it, and what takes its place. */
function labWith(...edits) {
  const root = scratchFolder();
  cpSync(join(ROOT, 'dist'), join(root, 'dist'), { recursive: true, filter: (path) => !path.endsWith('.d.ts') });
  for (const name of ['node_modules', 'package.json', 'schemas', 'workloads'])
    symlinkSync(join(ROOT, name), join(root, name));
  for (const [file, before, after] of edits) {
    const code = readFileSync(join(root, 'dist', file), 'utf8');
    expect(code).toContain(before);
    writeFileSync(join(root, 'dist', file), code.replace(before, after));
  }
  return async (...args) => {
    const { stdout } = await execa(process.execPath, [join(root, 'dist/cli/main.js'), ...args, '--json'], {
      reject: false,
    });
    return JSON.parse(stdout);
  };
}

test('with new sentences, a new metric, a new finding and a new number, every stored result verifies', async () => {
  const later = labWith(
    ['interop/extract/extract.js', 'Named fields copied from', 'Fields taken from'],
    ['analysis/confidence.js', 'included measured repetition', 'counted repetition'],
    ['record/checks.js', 'this runtime has no manifest', 'there is no manifest'],
    [
      'analysis/metrics.js',
      'const TABLE = {',
      "const TABLE = { wait_ms: ['Wait', 'ms', 'lower', medianRequest((r) => r.wall_ms), '', SHOWN],",
    ],
    ['analysis/findings/run.js', 'RUN_RULES = {', "RUN_RULES = { always: rule(() => true, 'A new finding.'),"],
    ['record/versions.js', 'methodology: ', 'methodology: 1 + '],
  );
  const { ok, results, unreadable } = await later('verify', ...STORED);
  expect([ok, unreadable]).toEqual([true, []]);
  const extracts = results.filter(({ kind }) => kind === 'extract');
  expect(extracts.length).toBeGreaterThan(6);
  for (const { method } of extracts) expect(method.differences).toContain('new finding: always');
  const { rows } = await later('compare', RELEASES[0].path('public'));
  expect(rows.find(({ imported }) => !imported).figures.wait_ms.value).toBeGreaterThan(0);
});

test('a corrected rule fails no stored result, and policies and comparisons follow it', async () => {
  const later = labWith(['analysis/confidence.js', "included < 3 ? 'low'", "included < 300 ? 'low'"]);
  const stored = RELEASES[0].path('real');
  const policy = join(scratchFolder(), 'policy.yaml');
  writeFileSync(policy, 'min_confidence: medium');
  const [plain, strict, { rows }] = await Promise.all([
    later('verify', ...STORED),
    later('verify', stored, '--policy', policy),
    later('compare', stored),
  ]);
  expect(plain.ok).toBe(true);
  expect(plain.results.flatMap(({ method }) => method?.differences ?? [])).toContain(
    'confidence: low, published as medium',
  );
  expect(strict.results.filter(({ kind, ok }) => kind === 'extract' && ok)).toEqual([]);
  expect(new Set(rows.map(({ confidence }) => confidence))).toEqual(new Set(['low']));
});

test.each([
  ['a rate', ['analysis/repetition.js', 'null : tokens - 1', 'null : tokens'], 'decode_tokens_per_s'],
  [
    'a statistic',
    ['analysis/statistics/describe.js', 'sampleStandardDeviation(', '1.01 * sampleStandardDeviation('],
    'stdev',
  ],
])('the verifier objects to %s that the lab computes wrongly', async (_, edit, figure) => {
  const [wrong, out] = [labWith(edit), scratchFolder()];
  await wrong('extract', RUN, '--out', out);
  const { ok, results } = await wrong('verify', out);
  expect([ok, results[0].arithmetic.problems[0].figure]).toEqual([false, expect.stringContaining(figure)]);
  expect(await complaints(out)).toContain(figure);
});
