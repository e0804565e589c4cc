import type { Percentile, Percentiles } from '../../record/generated/detail.ts';

export const PERCENTILES: Record<Percentile, number> = { p50: 50, p90: 90, p95: 95, p99: 99 };
export const PERCENTILE_NAMES = Object.keys(PERCENTILES) as Percentile[];

/** With fewer values, even the largest is not above that share of all, at 95% confidence: 59 for 0.95, 299 for 0.99. */
export function leastSampleFor(share: number): number {
  return Math.ceil(Math.log(0.05) / Math.log(share));
}

function nearestRank(sorted: Float64Array, name: Percentile): number | null {
  return sorted[Math.ceil((PERCENTILES[name] * sorted.length) / 100) - 1] ?? null;
}

/** `lowerBounds` are the waits of requests that never ended. Leaving those out would flatter the server. */
export function percentilesOf(values: readonly number[], lowerBounds: readonly number[] = []): Percentiles {
  const least = Float64Array.from([...values, ...lowerBounds]).sort();
  const most = Float64Array.from([...values, ...lowerBounds.map(() => Infinity)]).sort();
  const n = least.length;
  return {
    n,
    p50: nearestRank(least, 'p50'),
    p90: nearestRank(least, 'p90'),
    p95: nearestRank(least, 'p95'),
    p99: nearestRank(least, 'p99'),
    unsupported: PERCENTILE_NAMES.filter((name) => n < leastSampleFor(PERCENTILES[name] / 100)),
    at_least: PERCENTILE_NAMES.filter((name) => nearestRank(least, name) !== nearestRank(most, name)),
  };
}
