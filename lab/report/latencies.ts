// How percentiles of latency are marked, in the terminal and on pages.
import { PERCENTILE_NAMES } from '../analysis/statistics/percentiles.ts';
import type { Percentile, Percentiles } from '../record/generated/detail.ts';
import { formatNumber } from './numbers.ts';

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
