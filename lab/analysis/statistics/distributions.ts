import jStat from 'jstat';

/** Each is found by iteration, and every metric of every run asks for the same few. */
const criticalValues = new Map<string, number>();

/** The multiple of a standard error that makes a two-sided interval at `level`. */
export function tCritical(level: number, degreesOfFreedom: number): number {
  const key = `${level} ${degreesOfFreedom}`;
  const value = criticalValues.get(key) ?? jStat.studentt.inv(1 - (1 - level) / 2, degreesOfFreedom);
  criticalValues.set(key, value);
  return value;
}

/** The chance of at most `heads` heads in `tosses` of a fair coin. */
export function fairCoinTail(heads: number, tosses: number): number {
  // Counting is exact while it fits a double; past that, the incomplete beta function is the same sum.
  if (tosses > 1000) return heads >= tosses ? 1 : jStat.ibeta(0.5, tosses - heads, heads + 1);
  let ways = 1;
  let total = 0;
  for (let count = 0; count <= heads; count++) {
    total += ways;
    ways = (ways * (tosses - count)) / (count + 1);
  }
  return total / 2 ** tosses;
}
