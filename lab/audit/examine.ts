import type { Observed } from '../base/progress.ts';
import { loadChatCodec } from '../models/chat.ts';
import type { ModelInfo } from '../models/inspect.ts';
import { openNativeScorer } from '../runtimes/native/scorer.ts';
import type { Scorer } from '../runtimes/scorer.ts';
import type { Replay } from './prompts.ts';
import type { Recording } from './recording.ts';
import { drawSample, type Sample } from './sample.ts';
import { type Scores, scoreAnswers } from './score.ts';

export interface ExamineOptions extends Observed {
  /** The most distinct tokens to score. */
  tokens: number;
  threads?: number;
}

export interface Examined extends Sample, Scores {
  /** Null if there was nothing to score. */
  scorer: Scorer['runtime'] | null;
}

/** Draws a sample of the recorded answers and scores it with a GGUF. It judges nothing. */
export async function examine(
  { recording, replay, model }: { recording: Recording; replay: Replay; model: ModelInfo },
  { tokens, threads, signal, onProgress }: ExamineOptions,
): Promise<Examined> {
  const path = model.files[0] as string;
  onProgress?.({ step: 'Rebuilding the prompts' });
  const codec = await loadChatCodec(path);
  const sample = await drawSample({ recording, replay, codec, model, signal }, tokens);
  if (sample.answers.length === 0) return { ...sample, choices: [], shifts: [], scorer: null };
  const context = sample.answers.reduce((most, answer) => Math.max(most, answer.tokens.length), 0);
  const scorer = await openNativeScorer({ model: path, context, threads, signal, onProgress });
  try {
    const scores = await scoreAnswers(scorer, sample.answers, { stopTokens: codec.stopTokens, signal, onProgress });
    return { ...sample, ...scores, scorer: scorer.runtime };
  } finally {
    await scorer.close();
  }
}
