import { expect, test } from 'vitest';
import { gapPercentiles } from '../../lab/record/observations.ts';

test('the percentiles of gaps are of the values in numeric order, and unknown without any', () => {
  const downwards = Array.from({ length: 101 }, (_, at) => 100 - at);
  expect(gapPercentiles(downwards)).toEqual({ p50: 50, p90: 90, p99: 99 });
  expect(gapPercentiles([])).toBeNull();
});
