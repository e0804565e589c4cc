import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { beforeAll, describe, expect, test } from 'vitest';
import { picturesOf, writeChart } from '../../lab/report/chart.ts';
import { renderPicture } from '../../lab/report/charts/picture.ts';
import { shortened } from '../../lab/report/charts/shorten.ts';
import { type ComparisonTable, compare } from '../../lab/report/compare/compare.ts';
import { outcome, request, trial } from '../support/records.ts';
import { scratchFolder } from '../support/scratch.ts';
import { publish } from './compare/results.ts';
import { benchOfFour, withQuality } from './suite-results.ts';

const folder = scratchFolder();
let four: ComparisonTable;
beforeAll(async () => {
  four = await compare([await benchOfFour(folder)]);
});

const drawn = (comparison, name) => parseHTML(renderPicture(picturesOf(comparison).get(name), 'light')).document;
const textsOf = (document) => [...document.querySelectorAll('text')].map(({ textContent }) => textContent);

test('the chart of first tokens has the request that read the prompt, and no cache hit', async () => {
  const timed = (index, ttft_ms, prompt_cached_tokens) => {
    const own = request({ ttft_ms, prompt_eval_ms: ttft_ms - 1, prompt_cached_tokens, cold: false });
    return trial(index, { outcomes: [outcome({ requests: [own] })] });
  };
  const edit = (made) => {
    made.workload.cache = 'warm';
    Object.assign(made.config, { warmups: 1, repetitions: 2 });
  };
  const comparison = await compare([
    await publish(scratchFolder(), 'warm', [timed(-1, 2001, 0), timed(0, 12, 99), timed(1, 12, 99)], { edit }),
  ]);
  expect(comparison.rows[0].figures.ttft_ms.value).toBe(12);
  expect(comparison.configurations[0].tests[0]).toMatchObject({ cold_ttft_ms: 2001, prefill_tokens_per_s: 50 });
  const texts = textsOf(drawn(comparison, 'cold-first-token'));
  expect(texts).toContain('2,001');
  expect(texts).not.toContain('12.0');
});

test('speed against quality has a logarithmic axis, and beaten dots are hollow', () => {
  const divergences = { Q8_0: 0.001, Q4_0: 0.1 };
  const chart = drawn({ ...four, rows: withQuality(four.rows, divergences) }, 'decode-against-quality');
  const dots = [...chart.querySelectorAll('[aria-label=dot] circle')];
  const tick = (text) =>
    [...chart.querySelectorAll('[aria-label="x-axis tick label"] text')].find((own) => own.textContent === text);
  const middle = Number.parseFloat(tick('0.01').getAttribute('transform').slice('translate('.length));
  expect((Number(dots[0].getAttribute('cx')) + Number(dots[3].getAttribute('cx'))) / 2).toBeCloseTo(middle, 0);
  expect(dots.map((dot) => dot.getAttribute('fill') === '#fdfdfb')).toEqual([false, true, false, true]);
});

describe('a picture', () => {
  test('stands alone: it has the answer, the machine and colours of its own', async () => {
    const out = join(scratchFolder(), 'summary.svg');
    await writeChart([folder], { out, theme: 'dark', title: '<script>&"\ufffe' });
    const svg = readFileSync(out, 'utf8');
    expect(svg).not.toMatch(/var\(|currentColor|<script|\ufffe/);
    expect(svg).not.toContain(folder);
    expect(textsOf(parseHTML(svg).document).join(' ')).toMatch(
      /<script>&".*Apple M4 Pro.*Highest decode rate at every depth/,
    );
  });

  test('is refused under a name that is no chart, or in a file that is no picture', async () => {
    await expect(writeChart([folder], { chart: 'decode-by-dept' })).rejects.toMatchObject({
      remedy: expect.stringContaining('"decode-by-depth"'),
    });
    await expect(writeChart([folder], { out: 'extract.json' })).rejects.toThrow('not the name of a picture');
  });
});

test.each([
  [
    [
      'Meta-Llama-3.1-8B-Instruct-abliterated Q4_K_M · llama-server b9222',
      'Meta-Llama-3.1-70B-Instruct-abliterated Q4_K_M · llama-server b9222',
    ],
    ['8B', '70B'],
  ],
  [
    [`${'a'.repeat(40)}ONE${'b'.repeat(40)}`, `${'a'.repeat(40)}TWO${'b'.repeat(40)}`],
    ['ONE', 'TWO'],
  ],
  [
    ['native', 'ollama'],
    ['native', 'ollama'],
  ],
])('short labels keep what tells %j apart', (labels, kept) => {
  const short = shortened(labels, 24);
  expect(short).toEqual(kept.map((word) => expect.stringContaining(word)));
  expect(Math.max(...short.map(({ length }) => length))).toBeLessThanOrEqual(24);
});
