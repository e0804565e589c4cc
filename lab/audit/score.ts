import { sum } from 'simple-statistics';
import type { Observed } from '../base/progress.ts';
import type { Scorer, TokenScore } from '../runtimes/scorer.ts';
import type { SampledAnswer } from './sample.ts';

/** What the weights make of one recorded token. All amounts are logits. */
export interface TokenChoice {
  /** The token's logit less the best other's. Negative where these weights would have written another. */
  lead: number;
  /** Where they would: whether the token, and the one that they prefer, stand among the words just before it. */
  repeats?: { token: boolean; top: boolean };
}

export interface Scores {
  /** For each answer of the sample. */
  choices: TokenChoice[][];
  /** At some positions: the gap between the two top logits, and how far other rounding errors moved it. */
  shifts: { gap: number; shift: number }[];
}

/** So many tokens are scored twice, which gives the model's own noise within about a tenth. */
const RESCORED_TOKENS = 400;
/** Picks other rounding errors for the second scoring. Any value would do but 0, which the first scoring has. */
const OTHER_ROUNDING = 97;
/** What llama.cpp's and Ollama's penalties look back on. */
const PENALTY_WINDOW = 64;

function choicesOf(
  { tokens, from, fixedLength }: SampledAnswer,
  scores: TokenScore[],
  stopTokens: number[],
): TokenChoice[] {
  return scores.flatMap(({ margin, gap, topToken }, at) => {
    // To reach a fixed length, a server forbids the tokens that end an answer.
    if (fixedLength && stopTokens.includes(topToken)) return [];
    if (margin === 0) return { lead: gap };
    const before = tokens.slice(Math.max(0, from + at - PENALTY_WINDOW), from + at);
    const repeats = { token: before.includes(tokens[from + at] as number), top: before.includes(topToken) };
    return { lead: -margin, repeats };
  });
}

function shiftsOf(first: TokenScore[], second: TokenScore[]): Scores['shifts'] {
  return second.map((again, at) => {
    const { gap, topToken } = first[at] as TokenScore;
    return { gap, shift: (again.topToken === topToken ? again.gap : -again.gap) - gap };
  });
}

/** Scores every answer, and the first few a second time with other rounding errors. */
export async function scoreAnswers(
  scorer: Scorer,
  answers: readonly SampledAnswer[],
  { stopTokens, signal, onProgress }: Observed & { stopTokens: number[] },
): Promise<Scores> {
  const scores: Scores = { choices: [], shifts: [] };
  const total = sum(answers.map(({ tokens }) => tokens.length));
  let done = 0;
  for (const answer of answers) {
    onProgress?.({ step: 'Scoring the recorded tokens', done, total });
    const { tokens, from } = answer;
    const first = await scorer.score({ tokens, from }, signal);
    scores.choices.push(choicesOf(answer, first, stopTokens));
    const lacking = RESCORED_TOKENS - scores.shifts.length;
    if (lacking > 0) {
      const again = { tokens: tokens.slice(0, from + lacking), from, rounding: OTHER_ROUNDING };
      scores.shifts.push(...shiftsOf(first, await scorer.score(again, signal)));
    }
    done += tokens.length;
  }
  return scores;
}
