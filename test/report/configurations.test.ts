import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, test } from 'vitest';
import { comparisonView } from '../../lab/cli/views/comparison.ts';
import { sheetView } from '../../lab/cli/views/sheet.ts';
import { type ComparisonTable, compare } from '../../lab/report/compare/compare.ts';
import { configurationsOf } from '../../lab/report/configurations/configurations.ts';
import { sheetOf } from '../../lab/report/configurations/sheet.ts';
import { subsetPhrase } from '../../lab/report/not-passed.ts';
import { scratchFolder } from '../support/scratch.ts';
import { benchOfFour, suiteRun, withQuality } from './suite-results.ts';

let four: ComparisonTable;
beforeAll(async () => {
  four = await compare([await benchOfFour(scratchFolder())]);
});

async function ofRuns(...runs) {
  const folder = scratchFolder();
  for (const run of runs) await suiteRun(folder, run);
  return compare([folder]);
}

const labelsOf = ({ choices }) => choices.map(({ label }) => label);

describe('a configuration', () => {
  test('has its depths in one entry, and says why a figure is unknown', () => {
    expect(four.configurations.map(({ quantization, runtime }) => `${quantization} ${runtime}`)).toEqual([
      'Q8_0 native',
      'Q8_0 llama-server',
      'Q4_0 native',
      'Q4_0 llama-server',
    ]);
    expect(four.configurations[1]).toMatchObject({
      size_bytes: 138 * 2 ** 20,
      quality: null,
      tests: [
        { depth: 0, decode_tokens_per_s: 100, prefill_tokens_per_s: 600, energy_j_per_token: null },
        { depth: 4096, decode_tokens_per_s: 60, cold_ttft_ms: 15_365, peak_memory_bytes: 360 * 2 ** 20 },
      ],
    });
    expect(four.configurations[1].tests[0].unknown.energy_j_per_token).toMatch(/power/);
  });

  test('has a ratio along each axis, within its group, and none is "not comparable"', () => {
    expect(four.axes).toEqual([
      { name: 'quantization', baseline: 'Q8_0' },
      { name: 'runtime', baseline: 'native' },
    ]);
    expect(four.configurations.map(({ ratios }) => [ratios.quantization, ratios.runtime])).toEqual([
      [1, 1],
      [1, 0.5],
      [1.5, 1],
      [1.2, 0.4],
    ]);
    expect(four.rows.flatMap(({ differs }) => differs)).toEqual([]);
  });

  test('takes the baseline that the user names on its own axis alone', async () => {
    const { axes } = await compare([four.sources[0].path.replace(/run-\d+$/, '')], { baseline: 'llama' });
    expect(axes.map(({ baseline }) => baseline)).toEqual(['Q8_0', 'llama-server']);
  });

  test('that ran twice is two entries', async () => {
    const { configurations, choices } = await ofRuns({ decode: 100 }, { decode: 50, depth: 4096 }, { decode: 200 });
    expect(configurations.map(({ tests }) => tests.map((own) => own.decode_tokens_per_s))).toEqual([[100, 50], [200]]);
    expect(choices).toEqual([]);
  });
});

describe('the choices', () => {
  test('keep a slower file while its quality is unknown', () => {
    expect(labelsOf(four)).toEqual(['Q8_0 · native', 'Q4_0 · native']);
    expect(four.choices[0].why).toEqual(['may answer better than Q4_0 · native, as their quality was not compared']);
    expect(four.choices[1].why[0]).toBe('the fastest decode (300 tokens/s at depth 0)');
    expect(four.configurations[3]).toMatchObject({
      beaten_by: 2,
      why: expect.arrayContaining(['2.50× the decode rate']),
    });
  });

  test.each([
    [{ Q8_0: 0.002, Q4_0: 0.2 }, ['Q8_0 · native', 'Q4_0 · native']],
    [{ Q8_0: 0.2, Q4_0: 0.1 }, ['Q4_0 · native']],
  ])('weigh quality: KL of %j leaves %j', (divergences, labels) => {
    const weighed = configurationsOf(withQuality(four.rows, divergences), [], null);
    expect(labelsOf(weighed)).toEqual(labels);
    expect(weighed.choices[0].why.join()).toContain('the closest to the reference');
  });

  const other = { runtime: 'ollama', decode: 100 };
  const busy = (made) =>
    made.trials.map(({ checks }) => Object.assign(checks, { no_contention_during_run: 'busy_process' }));
  test.each([
    ['needs less memory', [{ decode: 200 }, { ...other, rssMib: 150 }]],
    ['is slower only within the noise', [{ decode: 120, noise: [0.7, 1, 1.3] }, other]],
    ['was disturbed', [{ decode: 200 }, { ...other, rssMib: 300, edit: busy }]],
    ['alone ran the deep test', [{ decode: 200 }, other, { ...other, depth: 4096 }]],
  ])('keep one that %s', async (_, runs) => {
    expect(labelsOf(await ofRuns(...runs))).toEqual(['native', 'ollama']);
  });

  test('are not made among runs that did other work', async () => {
    const edit = (made) => Object.assign(made.config.sampling, { temperature: 1 });
    expect((await ofRuns({ decode: 200 }, { ...other, edit })).configurations.map(({ unbeaten }) => unbeaten)).toEqual([
      null,
      null,
    ]);
  });
});

describe('the table', () => {
  test('has one row for each configuration in the terminal and in Markdown, and ends with the choices', () => {
    const text = comparisonView(four, 'table');
    expect(text).toMatch(
      /Q4_0 +llama-server +88\.0 MiB +120 ±2% +72\.0 ±2% +1,000 +500 +517 +9,221 +380 MiB +1\.20× +0\.40×/,
    );
    expect(text).toMatch(/Nothing else beats\n● Q8_0 · native\n.*\n● Q4_0 · native\n[^●]*$/);
    const lines = comparisonView(four, 'markdown').split('\n');
    expect(lines.filter((line) => /^\| Q\d/.test(line))).toHaveLength(4);
    expect(lines.join('\n')).toContain('| **300 ±2%** | **180 ±2%** | 2,400 |');
    expect(lines.at(-1)).toMatch(/^- \*\*Q4_0 · native\*\*: the fastest decode/);
  });

  test('has the same rows in CSV, unrounded', () => {
    const rows = parse(comparisonView(four, 'csv', { view: 'configurations' }), { columns: true });
    expect(rows).toHaveLength(4);
    expect(rows[3]).toMatchObject({
      'decode_tokens_per_s@4096': '72',
      'energy_j_per_token@0': '',
      ratio_runtime: '0.4',
      unbeaten: 'false',
      beaten_by: 'Q4_0 · native',
    });
  });

  test.each([120, 80, 50, 32])('fits %i columns and loses no figure', (width) => {
    const text = sheetView(sheetOf(four), width);
    expect(Math.max(...text.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(width);
    for (const figure of ['72.0', '15,365', '380 MiB', '0.40×']) expect(text).toContain(figure);
  });
});

test('some cells are named by what they have in common', () => {
  const all = ['Q8_0', 'Q4_0'].flatMap((quant) =>
    ['native', 'vllm'].flatMap((runtime) => [0, 16_384].map((depth) => ({ quant, runtime, depth }))),
  );
  const named = (isIn) => subsetPhrase(all.filter(isIn), all);
  expect(named(({ runtime }) => runtime === 'vllm')).toBe('vllm');
  expect(named(({ quant, depth }) => quant === 'Q4_0' && depth > 0)).toBe('Q4_0 at depth 16k');
  expect(named(({ quant, runtime }) => (quant === 'Q4_0') === (runtime === 'vllm'))).toBe(
    'Q8_0 on native; Q4_0 on vllm',
  );
});
