import { expect, test } from 'vitest';
import { capacityOf } from '../../lab/analysis/load/capacity.ts';
import { nextStepOfSearch } from '../../lab/load/search.ts';
import { exponential, highest, shareWithin, simulatedSearch } from '../support/queue-simulation.js';

/** Searches a server whose verdict on each load, and each try of it, is `judge`'s. */
function search(kind: string, judge, state = {}) {
  const claim = { kind, arrivals: kind === 'rate' ? 'constant' : null, attainment: 0.95 };
  const steps = [];
  const next = () => nextStepOfSearch({ steps, firstLoad: 1, missesAlone: false, ...state }, claim);
  for (let own = next(); own; own = next()) {
    const { load, leastRequests: requests } = own;
    const verdict = judge(load, steps.filter((step) => step[kind] === load).length);
    const met = verdict === 'missed' ? 0 : verdict === 'one miss' ? requests - 1 : requests;
    steps.push({
      ...{ rate: null, concurrency: null, [kind]: load, requests, met, burstiness: 1, mean_open_requests: 1 },
      verdict: verdict === 'one miss' ? 'missed' : verdict,
    });
  }
  return { steps, ...capacityOf(steps, claim) };
}

test.each([0.03, 0.9, 1, 7.3, 640])('a rate of %f is found to within 5%, from any start', (limit) => {
  const { rate, above, steps } = search('rate', (load) => (load <= limit ? 'met' : 'saturated'));
  expect(rate).toBeLessThanOrEqual(limit);
  expect(above.load).toBeGreaterThan(limit);
  expect(above.load / rate).toBeLessThanOrEqual(1.05);
  expect(steps.length).toBeLessThan(20);
});

test.each([1, 2, 3, 13, 20])('a concurrency of %i is found exactly', (limit) => {
  const found = search('concurrency', (load) => (load <= limit ? 'met' : 'missed'));
  expect(found).toMatchObject({ concurrency: limit, above: { load: limit + 1, verdict: 'missed' } });
});

test('one miss in a short step does not end the search there', () => {
  const judge = (load, tries) => (load === 2 && tries === 0 ? 'one miss' : load <= 13 ? 'met' : 'missed');
  expect(search('concurrency', judge).concurrency).toBe(13);
});

test('a step at which the lab was late is made once more, and then bounds the search', () => {
  const judge = (load, tries) => (load > 10 || (load === 4 && tries === 0) ? 'lab_limited' : 'met');
  expect(search('concurrency', judge)).toMatchObject({ concurrency: 10, above: { verdict: 'lab_limited' } });
});

test('it ends at the limits of the lab, at once if lone requests miss, and if checks keep failing', () => {
  expect(search('rate', () => 'met')).toMatchObject({ rate: 5000, above: null });
  expect(search('rate', () => 'missed').rate).toBe(null);
  expect(search('rate', () => 'missed', { missesAlone: true }).steps).toHaveLength(1);
  expect(search('rate', () => 'invalid').steps).toHaveLength(2);
});

test("the capacity of an M/M/8 queue is, at the median, within 5% of Erlang's formula", () => {
  const plan = { kind: 'rate', arrivals: 'poisson', slo: { ttft: 500 }, attainment: 0.95, duration_s: 5 };
  const truth = highest((rate) => shareWithin(0.5, rate, 8, 1) >= 0.95, 8);
  const queue = { slots: 8, meanSeconds: 1, serviceSeconds: exponential(1) };
  const found = Array.from({ length: 11 }, (_, seed) => simulatedSearch(queue, plan, seed).capacity.rate / truth);
  expect(Math.abs(found.sort((a, b) => a - b)[5] - 1)).toBeLessThan(0.05);
});
