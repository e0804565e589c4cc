// Misses come in bursts, since requests that share a queue share their fate. A burst is not many separate pieces of
// evidence, so the bounds of an attainment rest on fewer requests than there were.
import { sum } from 'simple-statistics';
import { exactBounds } from '../statistics/proportion.ts';

const BLOCKS = 10;

/** How many times the misses vary more between tenths of a step than independent ones would. At least 1. */
export function burstinessOf(met: readonly boolean[]): number {
  const share = met.filter(Boolean).length / met.length;
  if (met.length < BLOCKS || share === 0 || share === 1) return 1;
  const deviations = Array.from({ length: BLOCKS }, (_, at) => {
    const block = met.slice(Math.floor((at * met.length) / BLOCKS), Math.floor(((at + 1) * met.length) / BLOCKS));
    return (block.filter(Boolean).length - share * block.length) ** 2 / block.length;
  });
  return Math.max(1, sum(deviations) / (BLOCKS - 1) / (share * (1 - share)));
}

/** The exact bounds for a sample that is so many times smaller. It is rounded towards wider bounds. */
export function attainmentBounds(
  met: number,
  requests: number,
  burstiness: number,
): { low: number; high: number } | null {
  // The small amount keeps the last bit of a quotient from adding a trial.
  const trials = Math.ceil(requests / burstiness - 1e-6);
  if (requests === 0) return null;
  const successes = (met * trials) / requests;
  const [least, most] = [Math.floor(successes), Math.ceil(successes)].map((count) => exactBounds(count, trials));
  return least && most ? { low: least.low, high: most.high } : null;
}
