import { count } from '../base/phrases.ts';
import type { Judgement, Reason } from './reasons.ts';
import type { Evidence, Skip } from './result.ts';
import type { Sample } from './sample.ts';

/**
 * In multiples of the expected noise. A verdict needs its estimate past its own threshold, and the whole interval on its
 * side of `divide`. They were fixed on one model before another was tried: see docs/benchmarks.md before changing any.
 */
export const THRESHOLDS = { consistent: 2, divide: 3, inconsistent: 4 } as const;
export const FEWEST_TOKENS = 300;
/** A model so noisy that more of its tokens stray would be consistent with any of its relatives. */
const MOST_NOT_TOP = 0.1;

const MOST_UNREAD = 0.2;

const SKIPS: Record<Skip, string> = {
  failed: 'failed',
  prompt_not_rebuilt: 'had a prompt that could not be rebuilt to its recorded digest',
  prompt_differs:
    'had more or fewer prompt tokens than this file gives: the runtime used another template or tokenizer',
  tokens_not_recovered: 'had an answer whose tokens could not be recovered',
  too_long: "did not fit in this model's context",
};

const MORE_TOKENS = 'Audit a run with more prompts or longer answers: 1,000 distinct tokens usually decide.';

export function skipReasons(skipped: Sample['skipped']): Reason[] {
  return (Object.keys(SKIPS) as Skip[]).flatMap((code) =>
    skipped[code] ? { code, message: `${count(skipped[code], 'request')} ${SKIPS[code]}.` } : [],
  );
}

function inconclusive(...reasons: Reason[]): Judgement {
  return { verdict: 'inconclusive', reasons };
}

/** The tokens that were scored fit. That confirms nothing if other weights could hide among the rest. */
function confirmation({ tokens, not_top: notTop, drawn, skipped }: Evidence): Judgement {
  if (notTop > MOST_NOT_TOP * tokens) {
    const message = 'Rounding alone changes so many of the tokens of this model that they confirm nothing.';
    return inconclusive({ code: 'noisy_model', message });
  }
  const message = 'The tokens are those that these weights choose, but for near-ties that rounding decides.';
  const unread = (skipped.prompt_differs ?? 0) + (skipped.tokens_not_recovered ?? 0) + (skipped.too_long ?? 0);
  if (!skipped.prompt_not_rebuilt && unread <= MOST_UNREAD * drawn) {
    return { verdict: 'consistent', reasons: [{ code: 'within_noise', message }] };
  }
  const partly = `What could be scored fits these weights, but too much of the ${count(drawn, 'request')} could not.`;
  return inconclusive({ code: 'partly_scored', message: partly }, ...skipReasons(skipped));
}

function byTokens(evidence: Evidence | null, skipped: Sample['skipped'], doubts: Reason[]): Judgement {
  const tooFew = (message: string): Judgement => {
    const skips = skipReasons(skipped);
    return inconclusive(...skips, {
      code: 'too_few_tokens',
      message: skips.length > 0 ? message : `${message} ${MORE_TOKENS}`,
    });
  };
  if (!evidence || evidence.tokens < FEWEST_TOKENS) {
    return tooFew(
      `${count(evidence?.tokens ?? 0, 'distinct token')} could be scored, and a verdict needs ${FEWEST_TOKENS}.`,
    );
  }
  const { noise, expected_noise: expected, rounding_noise: rounding } = evidence;
  const [estimate, low, high] = [noise.estimate / expected, noise.low / expected, (noise.high ?? Infinity) / expected];
  const strays = `The tokens stray from these weights' choices ${estimate.toFixed(1)} times as far as rounding explains`;
  if (estimate <= THRESHOLDS.consistent && high <= THRESHOLDS.divide) return confirmation(evidence);
  if (rounding === null || estimate <= THRESHOLDS.consistent) {
    return tooFew('Too few of the tokens were close choices, and any similar weights agree on the rest.');
  }
  if (estimate < THRESHOLDS.inconsistent || low < THRESHOLDS.divide) {
    const message = `${strays}: too far to confirm the weights, and not surely far enough to rule them out.`;
    return inconclusive({ code: 'between_thresholds', message }, ...doubts);
  }
  const beyond: Reason = { code: 'beyond_noise', message: `${strays}.` };
  return doubts.length > 0 ? inconclusive(beyond, ...doubts) : { verdict: 'inconsistent', reasons: [beyond] };
}

/** Doubts stand only in the way of an accusation. A false label is one by itself, whatever the tokens show. */
export function judge(
  evidence: Evidence | null,
  { skipped, doubts, labelFaults }: { skipped: Sample['skipped']; doubts: Reason[]; labelFaults: Reason[] },
): Judgement {
  const { verdict, reasons } = byTokens(evidence, skipped, doubts);
  if (labelFaults.length === 0) return { verdict, reasons };
  const isFalse = verdict === 'inconsistent' || labelFaults.some(({ code }) => code === 'mislabelled');
  return { verdict: isFalse ? 'inconsistent' : 'inconclusive', reasons: [...labelFaults, ...reasons] };
}
