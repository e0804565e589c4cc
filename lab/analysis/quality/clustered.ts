// Means over tokens, with errors over documents: the tokens of one document err alike, and are no independent draws.
import { sumSimple as sum } from 'simple-statistics';
import type { Estimate, Interval } from '../../record/generated/quality.ts';
import { tCritical } from '../statistics/distributions.ts';

/** A figure, and how far each document moves it. Two such figures of the same documents can be subtracted. */
export interface Clustered {
  value: number;
  influences: number[];
}

/** The mean over all tokens, from each document's sum and its number of tokens. */
export function perToken(sums: readonly number[], tokens: readonly number[]): Clustered {
  const all = sum([...tokens]);
  const value = sum([...sums]) / all;
  return { value, influences: sums.map((own, at) => (own - value * (tokens[at] ?? 0)) / all) };
}

export function logOf({ value, influences }: Clustered): Clustered {
  return { value: Math.log(value), influences: influences.map((own) => own / value) };
}

export function minus(a: Clustered, b: Clustered): Clustered {
  return { value: a.value - b.value, influences: a.influences.map((own, at) => own - (b.influences[at] ?? 0)) };
}

function varianceOf({ influences }: Clustered): number {
  return (sum(influences.map((own) => own ** 2)) * influences.length) / (influences.length - 1);
}

/** Student's interval, with `transform` applied to the figure and both ends. One document gives none. */
export function estimate(figure: Clustered, level: number, transform = (value: number): number => value): Estimate {
  const { value, influences } = figure;
  const mean = transform(value);
  if (influences.length < 2) return { mean, low: null, high: null };
  const margin = tCritical(level, influences.length - 1) * Math.sqrt(varianceOf(figure));
  const [low, high] = [transform(value - margin), transform(value + margin)];
  return Number.isFinite(high) ? { mean, low, high } : { mean, low: null, high: null };
}

export function intervalOf({ low, high }: Estimate): Interval {
  return low === null || high === null ? null : { low, high };
}

/** Wilson's interval, for as many independent tokens as would give this variance, and never more than there are. */
export function shareInterval(share: Clustered, tokens: number, level: number): Interval {
  const { value, influences } = share;
  if (influences.length < 2) return null;
  const design = value > 0 && value < 1 ? varianceOf(share) / ((value * (1 - value)) / tokens) : 1;
  const trials = tokens / Math.max(1, design);
  const t = tCritical(level, influences.length - 1);
  const centre = (value + t ** 2 / (2 * trials)) / (1 + t ** 2 / trials);
  const margin = (t / (1 + t ** 2 / trials)) * Math.sqrt((value * (1 - value)) / trials + t ** 2 / (4 * trials ** 2));
  return { low: value === 0 ? 0 : centre - margin, high: value === 1 ? 1 : centre + margin };
}
