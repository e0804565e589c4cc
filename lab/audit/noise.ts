// Greedy decoding writes the top token, unless noise in the logits lifts another above it. So the tokens that are not
// the top one, and the near-ties that went the right way, together say how large the writer's noise was.

import { chunk, rootMeanSquare, sum } from 'simple-statistics';
import type { Noise } from './result.ts';
import type { Scores } from './score.ts';

/** The candidates, 2% apart, from 0.002 to about 15. */
const GRID = Array.from({ length: 452 }, (_, step) => 0.002 * 1.02 ** step);
/** Noise is taken to be logistic, whose tails are heavier than a normal's. This is its scale for a deviation of 1. */
const LOGISTIC_SCALE = Math.sqrt(3) / Math.PI;
/** The share of tokens that may be wrong for reasons other than noise, so that no single token weighs much. */
const STRAY_SHARE = 0.002;
/** Half of chi-squared's 99% quantile: the drop in log-likelihood at the ends of the interval. */
const INTERVAL_DROP = 3.317;
const STRETCH_TOKENS = 128;
/** Rounding moves a wide gap further than a narrow one, and only narrow ones decide anything. */
const NARROW_GAP = 2;
const FEWEST_SHIFTS = 30;

function logLikelihoods(leads: readonly number[]): number[] {
  const chance = (lead: number, noise: number): number => 1 / (1 + Math.exp(-lead / (noise * LOGISTIC_SCALE)));
  return GRID.map((noise) => sum(leads.map((lead) => Math.log(STRAY_SHARE + (1 - STRAY_SHARE) * chance(lead, noise)))));
}

function noiseAt(curve: number[]): Noise {
  const best = Math.max(...curve);
  const isInside = (value: number): boolean => value >= best - INTERVAL_DROP;
  const at = (step: number): number => (step === 0 ? 0 : (GRID[step] as number));
  const last = curve.findLastIndex(isInside);
  return {
    estimate: at(curve.indexOf(best)),
    low: at(curve.findIndex(isInside)),
    high: last === GRID.length - 1 ? null : (GRID[last + 1] as number),
  };
}

/**
 * The noise that best explains the tokens, with its 99% interval. `low` is the least that remains when any one stretch
 * of an answer is left out, so that one odd answer accuses nobody.
 */
export function noiseOfTokens({ choices }: Pick<Scores, 'choices'>): Noise {
  const stretches = choices.flatMap((own) =>
    chunk(
      own.map(({ lead }) => lead),
      STRETCH_TOKENS,
    ),
  );
  const curves = stretches.map(logLikelihoods);
  const total = GRID.map((_, step) => sum(curves.map((curve) => curve[step] as number)));
  const noise = noiseAt(total);
  const lows = curves.map((curve) => noiseAt(total.map((value, step) => value - (curve[step] as number))).low);
  return { ...noise, low: lows.reduce((least, low) => Math.min(least, low), noise.low) };
}

/** How far two honest computations of this model differ. Null if its answers hold too few close choices to tell. */
export function noiseOfRounding({ shifts }: Pick<Scores, 'shifts'>): number | null {
  const narrow = shifts.filter(({ gap }) => gap < NARROW_GAP).map(({ shift }) => shift);
  return narrow.length < FEWEST_SHIFTS ? null : rootMeanSquare(narrow);
}
