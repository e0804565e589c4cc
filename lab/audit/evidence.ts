import { mean } from 'simple-statistics';
import { noiseOfRounding, noiseOfTokens } from './noise.ts';
import type { Evidence, Tally } from './result.ts';
import type { Sample } from './sample.ts';
import type { Scores, TokenChoice } from './score.ts';

/**
 * The engine computes unquantised weights almost exactly, and an honest server need not: it may round its KV cache to
 * 8 bits, or its logits to BF16.
 */
const LEAST_EXPECTED_NOISE = 0.1;

function tallyOf(choices: readonly TokenChoice[]): Tally {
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
