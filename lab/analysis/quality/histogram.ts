// Single divergences are never published: with the model at hand, they would spell out a private text token by token.
import { sumSimple as sum } from 'simple-statistics';

const BINS_PER_DECADE = 10;
/** Rounding alone gives divergences below this. They share bin 0. */
const FLOOR = 1e-7;

export function binOf(kl: number): number {
  return kl < FLOOR ? 0 : 1 + Math.floor(BINS_PER_DECADE * Math.log10(kl / FLOOR));
}

export function histogramOf(divergences: Iterable<number>): number[] {
  const counts: number[] = [];
  for (const bin of Array.from(divergences, binOf)) counts[bin] = (counts[bin] ?? 0) + 1;
  return Array.from(counts, (count) => count ?? 0);
}

/** The bin that holds the quantile, and how far through its tokens the quantile lies. */
export function locate(histogram: readonly number[], share: number): { bin: number; fraction: number } {
  let left = share * sum([...histogram]);
  for (const [bin, count] of histogram.entries()) {
    if (count > 0 && left <= count) return { bin, fraction: left / count };
    left -= count;
  }
  return { bin: histogram.length - 1, fraction: 1 };
}

/** Takes the tokens of a bin to be spread evenly on a logarithmic scale. */
export function quantileOf(histogram: readonly number[], share: number, max: number): number {
  const { bin, fraction } = locate(histogram, share);
  return Math.min(max, bin === 0 ? FLOOR * fraction : FLOOR * 10 ** ((bin - 1 + fraction) / BINS_PER_DECADE));
}
