import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { attainmentBounds, burstinessOf } from '../../lab/analysis/load/attainment.ts';
import { capacityOf } from '../../lab/analysis/load/capacity.ts';
import { figuresOfStep } from '../../lab/analysis/load/step.ts';
import { percentilesOf } from '../../lab/analysis/statistics/percentiles.ts';
import { exactBounds } from '../../lab/analysis/statistics/proportion.ts';
import { seededRandom } from '../../lab/base/random.ts';
import { exactLowerBound, percentiles } from '../../lab/verify/arithmetic/statistics.ts';
import { exponential, highest, request, shareWithin, simulatedStep, step } from '../support/queue-simulation.js';

const PLAN = { kind: 'rate', arrivals: 'constant', slo: {}, attainment: 0.95 };
const figures = (own, slo = {}) => figuresOfStep(own, { ...PLAN, slo });
const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1);
const steady = (count: number, change = (_at: number) => ({})) =>
  upTo(count).map((_, at) => ({ ...request(at, at, 100), ...change(at) }));

describe('percentiles', () => {
  test('are by nearest rank', () => {
    expect(percentilesOf(upTo(100))).toMatchObject({ n: 100, p50: 50, p90: 90, p95: 95, p99: 99 });
    expect(percentilesOf([30, 10, 20])).toMatchObject({ p50: 20, p90: 30, p99: 30 });
    expect(percentilesOf([])).toMatchObject({ n: 0, p50: null, p99: null });
  });

  test.each([
    [4, ['p50', 'p90', 'p95', 'p99']],
    [58, ['p95', 'p99']],
    [59, ['p99']],
    [298, ['p99']],
    [299, []],
  ])('of %i values do not support %j', (count, names) => {
    expect(percentilesOf(upTo(count)).unsupported).toEqual(names);
  });

  test('that rest on a request that never ended are lower bounds', () => {
    expect(percentilesOf(upTo(92), Array(8).fill(500))).toMatchObject({ p90: 90, p95: 500, at_least: ['p95', 'p99'] });
  });

  test('are the same by the verifier', () => {
    const values = fc.array(fc.nat(20), { maxLength: 320, size: 'max' });
    fc.assert(fc.property(values, values, (a, b) => void expect(percentiles(a, b)).toEqual(percentilesOf(a, b))));
  });
});

describe('the bounds of an attainment', () => {
  // From scipy.stats.beta.ppf(0.05, k, n - k + 1).
  test.each([
    [59, 59, 0.95049239],
    [92, 93, 0.95000602],
    [1, 10, 0.0051162],
    [290, 300, 0.94411526],
    [3, 100000, 8.18e-6],
    [190000, 200000, 0.94919107],
    [199999, 200000, 0.99997628],
    [100000, 200000, 0.49815851],
  ])('of %i in %i begin at %f', (met, requests, low) => {
    expect(exactBounds(met, requests).low).toBeCloseTo(low, 6);
    expect(exactLowerBound(met, requests)).toBeCloseTo(low, 6);
  });

  test('take a burst of misses for less evidence than as many scattered ones', () => {
    const [scattered, burst] = [(at) => at % 30 > 0, (at) => at > 10].map((isMet) =>
      burstinessOf(upTo(300).map(isMet)),
    );
    expect(scattered).toBe(1);
    // One tenth misses 10 where 1 is expected, and nine miss none: (81 + 9) / 9 / (1 - 1 / 30).
    expect(burst).toBeCloseTo(10.345, 3);
    expect(attainmentBounds(290, 300, 1)).toEqual(exactBounds(290, 300));
    expect(attainmentBounds(290, 300, burst).low).toBe(exactBounds(28, 29).low);
  });
});

describe('a step', () => {
  test('counts the requests that were due in its window, and one that hangs from the warm-up', () => {
    const hung = { failure: 'unfinished', ttft_ms: null, e2e_ms: 30_000, stream: undefined };
    const requests = steady(14, (at) => (at === 1 ? hung : at === 0 || at > 11 ? { ttft_ms: 150 } : {}));
    expect(figures(step(requests, { from_s: 2, to_s: 12 }))).toMatchObject({
      ...{ requests: 11, failed: 1, unfinished: 1, met: 10, requests_per_s: 1, verdict: 'missed' },
      ttft_ms: { n: 11, p90: 100, p95: 30_000, at_least: ['p95', 'p99'] },
    });
  });

  test.each([
    ['a request within all', {}, 1],
    ['a late first token', { ttft_ms: 101 }, 0],
    ['slow tokens', { stream: { tokens: 8, ms: 90 } }, 0],
    ['a long answer', { e2e_ms: 201 }, 0],
    ['a quick failure', { failure: 'server_error' }, 0],
    ['one token, which has no time per token', { chunks: 1, completion_tokens: 1, stream: 'one_piece' }, 1],
    ['uncounted tokens whose chunks came fast enough', { completion_tokens: null, stream: 'uncounted' }, 1],
    ['uncounted tokens whose chunks did not', { chunks: 5, completion_tokens: null, stream: 'uncounted' }, 0],
    ['one piece of uncounted tokens', { chunks: 1, completion_tokens: null, stream: 'uncounted' }, 0],
    ['one piece, whose tokens may have been slow', { chunks: 1, stream: 'one_piece' }, 0],
  ])('judges %s', (_, change, met) => {
    expect(figures(step(steady(1, () => change)), { ttft: 100, tpot: 10, e2e: 200 }).met).toBe(met);
  });

  test('credits a saturated server with what it served, not with what it was offered', () => {
    const requests = upTo(200).map((_, at) => request(at, at / 20, at * 50, { e2e_ms: at * 50 + 100 }));
    const own = figures(step(requests, { rate: 20, to_s: 10 }));
    expect(own.requests_per_s).toBeCloseTo(10, 9);
    expect(own.output_tokens_per_s).toBeCloseTo(100, 9);
    expect(own).toMatchObject({ attainment: 1, verdict: 'saturated', queue_growth: 100 });
  });

  test.each([
    ['late requests', steady(40, (at) => (at < 3 ? { late_ms: 60 } : {})), {}, 'lab_limited'],
    ['one late request', steady(40, (at) => (at < 1 ? { late_ms: 60 } : {})), {}, 'met'],
    ['late timers', steady(40), { timer_late_ms: 30 }, 'lab_limited'],
    ['a suspended lab', steady(40), { paused_s: 1 }, 'lab_limited'],
    ['no sockets', steady(40), { stopped: 'sockets' }, 'lab_limited'],
    ['a lost runtime', steady(40), { stopped: 'runtime_lost' }, 'invalid'],
    ['cut prompts', steady(40), { checks: { ...step([]).checks, effective_context: 'prompt_cut' } }, 'invalid'],
    ['a busy host', steady(40), { checks: { ...step([]).checks, no_contention_during_run: 'busy_process' } }, 'met'],
  ])('with %s', (_, requests, rest, verdict) => {
    expect(figures(step(requests, rest)).verdict).toBe(verdict);
  });

  test('has the energy of its window over the tokens of its window, unless some went uncounted', () => {
    const power = {
      sensor: { scope: 'wall' },
      samples: [
        [4, 100],
        [10, 200],
      ],
    };
    const powered = (requests) => figures(step(requests, { samples: { ...step([]).samples, power } }));
    expect(powered(steady(10))).toMatchObject({ mean_power_w: 160, energy_j_per_token: 16, power_scope: 'wall' });
    const failed = powered(steady(10, (at) => (at === 3 ? { failure: 'stream_cut' } : {})));
    expect(failed).toMatchObject({ mean_power_w: 160, energy_j_per_token: null });
    expect(failed.unknown.energy_j_per_token).toMatch(/failed/);
  });

  test("of an M/M/4 queue has the waits of Erlang's formula, and is not taken for saturated", () => {
    const size = { warmupSeconds: 1, leastSeconds: 1, leastSessions: 60_000 };
    const own = figures(simulatedStep(2, { slots: 4, serviceSeconds: exponential(1) }, size, seededRandom(1)));
    for (const [name, share] of [
      ['p95', 0.95],
      ['p99', 0.99],
    ]) {
      const seconds = highest((wait) => shareWithin(wait, 2, 4, 1) < share, 10);
      expect(Math.abs(own.ttft_ms[name] / 1000 / seconds - 1)).toBeLessThan(0.05);
    }
    expect(own.verdict).toBe('met');
  });
});

describe('the capacity', () => {
  const at = (rate, requests, met = requests, verdict = met / requests < 0.95 ? 'missed' : 'met', open = 1) => ({
    ...{ rate, concurrency: null, requests, met, verdict, burstiness: 1, mean_open_requests: open },
  });
  test.each([
    ['needs 59 requests without a miss', [at(1, 59), at(2, 58)], 1, 'unconfirmed'],
    ['needs more once one missed', [at(1, 93, 92), at(2, 92, 91)], 1, 'unconfirmed'],
    ['pools the steps at a load', [at(1, 59), at(2, 59, 40), at(2, 59)], 1, 'missed'],
    ['is no load whose queue grows', [at(1, 59), at(2, 500, 500, 'saturated')], 1, 'saturated'],
    ['is no load that the lab could not offer', [at(1, 59), at(2, 500, 500, 'lab_limited')], 1, 'lab_limited'],
    [
      'is no load that was held for less than six requests last',
      [at(1, 59), at(2, 100, 100, 'met', 20)],
      1,
      'unconfirmed',
    ],
    ['is unknown if nothing is confirmed', [at(2, 59, 3)], null, 'missed'],
  ])('%s', (_, steps, rate, verdict) => {
    expect(capacityOf(steps, PLAN)).toMatchObject({ rate, above: { load: 2, verdict } });
  });

  test('needs five times the requests under Poisson arrivals', () => {
    expect(capacityOf([at(1, 295), at(2, 294)], { ...PLAN, arrivals: 'poisson' }).rate).toBe(1);
  });
});
