import { mean, sampleVariance } from 'simple-statistics';
import { tCritical } from '../../analysis/statistics/distributions.ts';
import { DEFAULT_MARGIN } from '../../analysis/verdict.ts';
import { BUSY_HOST, type Figure, type Row } from './row.ts';

const LEVEL = 0.95;
/** An import may state a figure with no spread at all, and separate runs often differ by this much. */
const UNSPREAD_MARGIN = 0.05;

function rangeOf({ value, n, min, max, stdev }: Figure): [low: number, high: number] {
  const reach = n !== null ? 0 : stdev === null ? UNSPREAD_MARGIN * value : 2 * stdev;
  return [Math.min(min ?? value, value - reach), Math.max(max ?? value, value + reach)];
}

/** Welch's 95% interval for the ratio of two geometric means. Null with fewer than two values on a side. */
export function welchInterval(own: readonly number[], other: readonly number[]): [low: number, high: number] | null {
  if ([own, other].some((values) => values.length < 2 || values.some((value) => value <= 0))) return null;
  const [a, b] = [own, other].map((values) => {
    const logs = values.map(Math.log);
    return { centre: mean(logs), variance: sampleVariance(logs) / logs.length, freedom: logs.length - 1 };
  });
  if (!a || !b) return null;
  const variance = a.variance + b.variance;
  const freedom = variance ** 2 / (a.variance ** 2 / a.freedom + b.variance ** 2 / b.freedom);
  const reach = variance === 0 ? 0 : tCritical(LEVEL, freedom) * Math.sqrt(variance);
  return [Math.exp(a.centre - b.centre - reach), Math.exp(a.centre - b.centre + reach)];
}

const includedValues = ({ values }: Figure): number[] =>
  values.flatMap(({ value, excluded }) => (excluded ? [] : value));

/** Every repetition of one lies above every one of the other, the interval of their ratio agrees, and the gap is worth a word. */
function isClearlyAbove(high: Figure, low: Figure): boolean {
  if (rangeOf(high)[0] <= rangeOf(low)[1] || high.value <= low.value * (1 + DEFAULT_MARGIN)) return false;
  if (high.n === null || low.n === null) return high.n !== 1 && low.n !== 1;
  return (welchInterval(includedValues(high), includedValues(low))?.[0] ?? 0) > 1;
}

export const isBusy = ({ cautions }: Row): boolean => cautions.includes(BUSY_HOST);

/** Whether the repetitions show that `row` is better than `other`. Other work on a host spoils times and energy, but no size. */
export function isClearlyBetter(row: Row, other: Row, metric: string): boolean {
  const [own, theirs] = [row.figures[metric], other.figures[metric]];
  if (!own?.supported || !theirs?.supported || (own.unit !== 'bytes' && (isBusy(row) || isBusy(other)))) return false;
  return own.direction === 'lower' ? isClearlyAbove(theirs, own) : isClearlyAbove(own, theirs);
}

/** Why a difference between these rows is not clear, to end the words "It may be". */
export function doubtAbout(rows: readonly Row[], metric: string): string {
  if (rows.some(isBusy)) return 'the work of a busy host';
  const least = Math.min(...rows.map(({ figures }) => figures[metric]?.n ?? Infinity));
  return least === 1 ? 'noise: one repetition has no spread' : least === 2 ? 'noise, with two repetitions' : 'noise';
}
