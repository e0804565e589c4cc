import { expect, test } from 'vitest';
import { describe, totalOf } from '../../../lab/analysis/statistics/describe.ts';

test('agrees with NumPy, with the sample standard deviation', () => {
  expect(describe([2, 4, 4, 4, 5, 5, 7, 9])).toEqual({
    ...{ n: 8, min: 2, max: 9, mean: 5, median: 4.5 },
    stdev: expect.closeTo(2.138089935299395, 12),
    cv: expect.closeTo(2.138089935299395 / 5, 12),
  });
});

test('an undefined statistic is null', () => {
  expect(describe([])).toEqual({ n: 0, min: null, max: null, mean: null, median: null, stdev: null, cv: null });
  expect(describe([3])).toMatchObject({ median: 3, stdev: null, cv: null });
  expect(describe([-1, 1]).cv).toBeNull();
});

test('equal values have no spread, though their sum rounds', () => {
  expect(describe(Array(7).fill(0.1))).toMatchObject({ mean: 0.1, stdev: 0, cv: 0 });
});

test('a total with an unknown part is unknown', () => {
  expect([totalOf([1, 2]), totalOf([1, null]), totalOf([])]).toEqual([3, null, null]);
});

test('two values have a spread, and equal values have none', () => {
  expect(describe([1, 3]).stdev).toBe(Math.SQRT2);
  expect(describe(Array(7).fill(0.1))).toMatchObject({ mean: 0.1, stdev: 0 });
});
