import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../lab/base/random.ts';
import { isClearlyBetter, welchInterval } from '../../lab/report/compare/clear-lead.ts';
import { compare } from '../../lab/report/compare/compare.ts';
import { headlinesOf } from '../../lab/report/headlines/headlines.ts';
import { scratchFolder } from '../support/scratch.ts';
import { benchOfFour, suiteRun } from './suite-results.ts';

async function findings(runs, options = {}) {
  const folder = scratchFolder();
  for (const run of runs) await suiteRun(folder, run);
  return headlinesOf(await compare([folder], options));
}

describe('a headline', () => {
  test('answers for all axes, then for each, and then for depth', async () => {
    const folder = await benchOfFour(scratchFolder());
    expect(headlinesOf(await compare([folder])).map(({ claim }) => claim)).toEqual(
      expect.arrayContaining([
        'Highest decode rate at every depth: Q4_0 · native',
        'In decode rate, Q4_0 is ahead of Q8_0 in all 4 comparisons',
        'Decode falls by 40% from 0 to 4,096 tokens of context',
      ]),
    );
    expect(headlinesOf(await compare([folder], { vary: 'runtime' }))[0]).toMatchObject({
      claim: 'In decode rate, native is ahead of llama-server in all 4 comparisons',
      support: expect.stringContaining('2.00× to 2.50×'),
    });
  });

  test('calls nothing the highest above a row with a higher figure', async () => {
    const edit = (made) => Object.assign(made.config.sampling, { temperature: 1 });
    const all = await findings([
      { decode: 164 },
      { decode: 80, runtime: 'ollama' },
      { decode: 220, runtime: 'openai', edit },
    ]);
    expect(all.filter(({ claim }) => /highest/i.test(claim))).toEqual([]);
    expect(all[0]).toMatchObject({
      claim: 'In decode rate, native is ahead of ollama',
      support: expect.stringContaining('The 220 tokens/s of openai cannot be set against these'),
    });
  });

  test('states no change from two repetitions that lie far apart', async () => {
    const noise = [0.63, 1.37];
    const [first, ...rest] = await findings([
      { decode: 100, noise },
      { decode: 56, depth: 2048, noise },
    ]);
    expect(first.claim).toBe('Nothing stands out in decode from 0 to 2,048 tokens of context');
    expect(rest.filter(({ claim }) => /%/.test(claim))).toEqual([]);
  });

  test('is about depth only if nothing else was varied', async () => {
    const deep = [{ decode: 100 }, { decode: 56, depth: 2048 }];
    expect((await findings(deep))[0].claim).toBe('Decode falls by 44% from 0 to 2,048 tokens of context');
    const [{ claim }] = await findings([...deep, ...deep.map((run) => ({ ...run, runtime: 'ollama' }))]);
    expect(claim).toMatch(/^No clear lead in decode rate \(depth 0\) between/);
  });

  test.each([
    [
      'one repetition',
      [
        { decode: 200, noise: [1] },
        { decode: 100, noise: [1], runtime: 'ollama' },
      ],
    ],
    [
      'a third that reaches it',
      [{ decode: 200 }, { decode: 150, runtime: 'ollama' }, { decode: 120, noise: [0.5, 1, 1.8], runtime: 'openai' }],
    ],
    ['its own second run behind', [{ decode: 200 }, { decode: 90 }, { decode: 100, runtime: 'ollama' }]],
  ])('names no leader with %s', async (_, runs) => {
    expect((await findings(runs))[0].claim).toMatch(/^No clear lead in decode/);
  });
});

test("the interval of a ratio is Welch's", () => {
  // scipy.stats.ttest_ind(log(a), log(b), equal_var=False).confidence_interval(), raised to e.
  const [low, high] = welchInterval([200, 250, 400], [90, 100, 125]);
  expect([low, high]).toEqual([expect.closeTo(1.2446, 3), expect.closeTo(5.4728, 3)]);
});

test.each([2, 3, 6])('equal runs of %i repetitions are called different at most one time in twenty', (n) => {
  const random = seededRandom(n);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  function run() {
    const sorted = Array.from({ length: n }, () => 100 * Math.exp(0.2 * normal())).sort((a, b) => a - b);
    const value = (sorted[(n - 1) >> 1] + sorted[n >> 1]) / 2;
    const rate = {
      value,
      n,
      min: sorted[0],
      max: sorted.at(-1),
      supported: true,
      direction: 'higher',
      values: sorted.map((own) => ({ value: own })),
    };
    return { cautions: [], figures: { rate } };
  }
  const pairs = Array.from({ length: 2000 }, () => [run(), run()]);
  const claims = pairs.filter(([a, b]) => isClearlyBetter(a, b, 'rate') || isClearlyBetter(b, a, 'rate'));
  expect(claims.length / pairs.length).toBeLessThan(0.05);
});
