import { mean } from 'simple-statistics';
import { type Noise, noiseOfRounding, noiseOfTokens } from './noise.ts';
import type { Answer, Sample } from './sample.ts';
import type { Choice, Scores } from './score.ts';

interface Tally {
  /** Distinct tokens that were scored. */
  tokens: number;
  /** Those in whose place these weights would have written another. */
  not_top: number;
  /** A token's margin is the top logit less its own. */
  mean_margin: number;
  largest_margin: number;
}

export interface Evidence extends Tally {
  /** The noise in the logits that explains the tokens. */
  noise: Noise;
  /** How far rounding alone moves this model's logits. Null if too few choices were close. */
  rounding_noise: number | null;
  /** What `noise` is held against: `rounding_noise`, but no less than honest servers add to any model. */
  expected_noise: number;
  answers: (Pick<Answer, 'task_id' | 'slot' | 'lane' | 'turn' | 'source'> & Tally)[];
  /** The requests that were drawn, and those of them that could not be scored, by cause. */
  drawn: number;
  skipped: Sample['skipped'];
}

/**
 * The engine computes unquantised weights almost exactly, and an honest server need not: it may round its KV cache to
 * 8 bits, or its logits to BF16.
 */
const LEAST_EXPECTED_NOISE = 0.1;

function tallyOf(choices: readonly Choice[]): Tally {
  const margins = choices.map(({ lead }) => Math.max(0, -lead));
  return {
    tokens: margins.length,
    not_top: margins.filter((margin) => margin > 0).length,
    mean_margin: mean(margins),
    largest_margin: margins.reduce((most, margin) => Math.max(most, margin)),
  };
}

/** Null if no token was scored. */
export function evidenceOf(scored: Sample & Scores): Evidence | null {
  const all = scored.choices.flat();
  if (all.length === 0) return null;
  const rounding = noiseOfRounding(scored);
  return {
    ...tallyOf(all),
    noise: noiseOfTokens(scored),
    rounding_noise: rounding,
    expected_noise: Math.max(rounding ?? 0, LEAST_EXPECTED_NOISE),
    answers: scored.answers.flatMap(({ task_id, slot, lane, turn, source }, at) => {
      const choices = scored.choices[at] ?? [];
      return choices.length > 0 ? { task_id, slot, lane, turn, source, ...tallyOf(choices) } : [];
    }),
    drawn: scored.drawn,
    skipped: scored.skipped,
  };
}
