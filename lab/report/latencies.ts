// How percentiles of latency are named and marked, in the terminal and on pages.
import { PERCENTILES } from '../analysis/statistics/percentiles.ts';
import type { Percentile, Percentiles } from '../record/generated/detail.ts';
import { formatNumber } from './numbers.ts';

export const PERCENTILE_NAMES = Object.keys(PERCENTILES) as Percentile[];

/** `objective` is the name that `--slo` takes. */
export const LATENCIES = [
  { key: 'ttft_ms', objective: 'ttft', label: 'First token' },
  { key: 'tpot_ms', objective: 'tpot', label: 'Time per token' },
  { key: 'e2e_ms', objective: 'e2e', label: 'Whole request' },
] as const;

export function percentileText(percentiles: Percentiles, name: Percentile): string {
  const value = percentiles[name];
  if (value === null) return 'unknown';
  const [before, after] = [
    percentiles.at_least.includes(name) ? '>' : '',
    percentiles.unsupported.includes(name) ? '~' : '',
  ];
  return `${after}${before}${formatNumber(value)}`;
}

/** Explains the marks that these percentiles have. */
export function marksLegend(all: readonly Percentiles[], names: readonly Percentile[] = PERCENTILE_NAMES): string[] {
  const has = (mark: 'unsupported' | 'at_least'): boolean =>
    all.some((own) => own.n > 0 && own[mark].some((name) => names.includes(name)));
  return [
    ...(has('unsupported') ? ['~ too few requests for this percentile (p90 needs 29, p95 59, p99 299)'] : []),
    ...(has('at_least') ? ['> at least this, since some requests never ended'] : []),
  ];
}
