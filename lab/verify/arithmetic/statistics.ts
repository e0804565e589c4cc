// The verifier's own statistics. They share no code with the analysis, so that a mistake in one shows against the other.
import jStat from 'jstat';

type Maybe = number | null | undefined;

const known = (values: readonly Maybe[]): number[] => values.filter((value) => typeof value === 'number');
export const ascending = (values: readonly Maybe[]): number[] => known(values).sort((a, b) => a - b);
export const sum = (values: readonly number[]): number => values.reduce((all, value) => all + value, 0);

export function ratio(above: Maybe, below: Maybe): number | null {
  return typeof above === 'number' && typeof below === 'number' && below > 0 ? above / below : null;
}

/** Unknown if any part is. */
export function total(values: readonly Maybe[]): number | null {
  return values.length > 0 && known(values).length === values.length ? sum(known(values)) : null;
}

export function mean(values: readonly number[]): number | null {
  return ratio(sum(values), values.length);
}

export function largest(values: readonly Maybe[]): number | null {
  const present = known(values);
  return present.length > 0 ? present.reduce((most, value) => Math.max(most, value)) : null;
}

export function median(values: readonly Maybe[]): number | null {
  const sorted = ascending(values);
  return mean(sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1));
}

/** By nearest rank. `lowerBounds` are values that may in truth be any larger. */
export function percentiles(values: readonly Maybe[], lowerBounds: readonly number[] = []): object {
  const [exact, all] = [ascending(values), ascending([...values, ...lowerBounds])];
  const ranks = Object.entries({ p50: 50, p90: 90, p95: 95, p99: 99 }).map(([name, percent]) => ({
    name,
    at: Math.floor((percent * all.length - 1) / 100),
    isSupported: (percent / 100) ** all.length <= 0.05,
  }));
  return {
    n: all.length,
    ...Object.fromEntries(ranks.map(({ name, at }) => [name, all[at] ?? null])),
    unsupported: ranks.filter(({ isSupported }) => !isSupported).map(({ name }) => name),
    at_least: ranks.filter(({ at }) => all[at] !== exact[at]).map(({ name }) => name),
  };
}

/** The smallest chance of success under which at least so many successes have a probability of 5%, found by bisection. */
export function exactLowerBound(successes: number, trials: number): number {
  if (successes === 0) return 0;
  const logFactorials = [0];
  for (let count = 1; count <= trials; count++) logFactorials.push((logFactorials[count - 1] ?? 0) + Math.log(count));
  const logFactorial = (count: number): number => logFactorials[count] ?? 0;
  let [low, high] = [0, successes / trials];
  for (let round = 0; round < 45; round++) {
    const chance = (low + high) / 2;
    let tail = 0;
    // Below the observed share, each further term is smaller than the last.
    for (let count = successes, term = 1; count <= trials && term > 1e-16; count++) {
      const ways = logFactorial(trials) - logFactorial(count) - logFactorial(trials - count);
      term = Math.exp(ways + count * Math.log(chance) + (trials - count) * Math.log1p(-chance));
      tail += term;
    }
    if (tail < 0.05) low = chance;
    else high = chance;
  }
  return low;
}

function squaredDeviations(values: readonly number[]): number {
  const centre = mean(values) ?? 0;
  return sum(values.map((value) => (value - centre) ** 2));
}

export function description(values: readonly number[]): object {
  const [n, average, sorted] = [values.length, mean(values), ascending(values)];
  const stdev = n < 2 ? null : Math.sqrt(squaredDeviations(values) / (n - 1));
  const [min = null, max = null] = [sorted[0], sorted.at(-1)];
  return { n, min, max, mean: average, median: median(values), stdev, cv: ratio(stdev, Math.abs(average ?? 0)) };
}

/** The chances of at most 0, 1, 2 … heads in so many tosses of a fair coin. Logarithms keep 2 ** -tosses from vanishing. */
export function fairCoinTails(tosses: number): number[] {
  let [logChance, tail] = [-tosses * Math.LN2, 0];
  return Array.from({ length: tosses + 1 }, (_, heads) => {
    tail += Math.exp(logChance);
    logChance += Math.log((tosses - heads) / (heads + 1));
    return tail;
  });
}

/** The Wilson 95% interval, as the roots of its quadratic. */
export function wilson(right: number, tasks: number): { low: number; high: number } {
  const z2 = 1.959963984540054 ** 2;
  const root = Math.sqrt(z2 * (z2 + (4 * right * (tasks - right)) / tasks));
  return { low: (2 * right + z2 - root) / (2 * (tasks + z2)), high: (2 * right + z2 + root) / (2 * (tasks + z2)) };
}

/** The least-squares line of log(value) on order, as a change for each step and over all of them. */
export function trend(points: readonly { order: number; value: number }[]): { per_step: number; change: number } {
  const orders = ascending(points.map(({ order }) => order));
  const [middle, base] = [mean(orders) ?? 0, points[0]?.value ?? 1];
  const slope =
    sum(points.map(({ order, value }) => (order - middle) * Math.log(value / base))) / squaredDeviations(orders);
  return { per_step: Math.expm1(slope), change: Math.expm1(slope * ((orders.at(-1) ?? 0) - (orders[0] ?? 0))) };
}

/** How many times the variance of a mean grows where neighbouring pairs err alike. `logs` are in the order of running. */
export function varianceInflation(logs: readonly { log: number; isBaselineFirst: boolean }[]): number {
  const centres = [false, true].map((order) =>
    mean(logs.filter((own) => own.isBaselineFirst === order).map(({ log }) => log)),
  );
  let [squares, products, previous] = [0, 0, 0];
  for (const { log, isBaselineFirst } of logs) {
    const residual = log - (centres[Number(isBaselineFirst)] ?? 0);
    [squares, products, previous] = [squares + residual * residual, products + residual * previous, residual];
  }
  const correlation = median([0, (ratio(products, squares) ?? 0) + 2 / logs.length, 0.8]) ?? 0;
  return 2 / (1 - correlation) - 1;
}

/** The ratio and its interval, from the log differences of the pairs of each order. `sizes` projects other numbers of pairs. */
export function crossover(
  orders: [number[], number[]],
  level: number,
  inflation = 1,
  [n1, n2] = orders.map(({ length }) => length) as [number, number],
): { ratio: number | null; interval: [number, number] | null } {
  const [first = null, second = null] = orders.map(mean);
  if (first === null || second === null) return { ratio: null, interval: null };
  const effect = (first + second) / 2;
  const variance = ratio(inflation * sum(orders.map(squaredDeviations)), orders.flat().length - 2);
  if (variance === null) return { ratio: Math.exp(effect), interval: null };
  const reach = (jStat.studentt.inv(1 - (1 - level) / 2, n1 + n2 - 2) * Math.sqrt(variance / n1 + variance / n2)) / 2;
  const [low, high] = [Math.exp(effect - reach), Math.exp(effect + reach)];
  return { ratio: Math.exp(effect), interval: Number.isFinite(high) ? [low, high] : null };
}
