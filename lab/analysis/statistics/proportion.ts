import jStat from 'jstat';
import { fairCoinTail } from './distributions.ts';

const Z_95 = 1.959963984540054;

/** The Wilson 95% interval of a proportion. */
export function wilsonInterval(successes: number, trials: number): { low: number; high: number } | null {
  if (trials === 0) return null;
  const centre = (successes + Z_95 ** 2 / 2) / (trials + Z_95 ** 2);
  const margin = (Z_95 / (trials + Z_95 ** 2)) * Math.sqrt((successes * (trials - successes)) / trials + Z_95 ** 2 / 4);
  return { low: successes === 0 ? 0 : centre - margin, high: successes === trials ? 1 : centre + margin };
}

/** The exact two-sided p-value for paired outcomes, from the pairs that differ (McNemar's exact test). */
export function exactPairedTest(gained: number, lost: number): number {
  return Math.min(1, 2 * fairCoinTail(Math.min(gained, lost), gained + lost));
}

/** Clopper and Pearson's exact bounds of a proportion. Each holds by itself at 95% confidence. */
export function exactBounds(successes: number, trials: number): { low: number; high: number } | null {
  if (trials === 0) return null;
  const least = (count: number): number => (count === 0 ? 0 : jStat.ibetainv(0.05, count, trials - count + 1));
  return { low: least(successes), high: 1 - least(trials - successes) };
}
