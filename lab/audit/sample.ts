import { LIMITS } from '../base/limits.ts';
import { seededRandom, shuffled } from '../base/random.ts';
import type { ChatCodec } from '../models/chat.ts';
import type { ModelInfo } from '../models/inspect.ts';
import type { PublishedTask, PublishedTranscript } from '../record/generated/detail.ts';
import type { Request } from '../record/generated/trial.ts';
import { promptTokens } from '../runtimes/native/stream.ts';
import { estimateCharacters } from '../workloads/filler/fit.ts';
import type { Prompt, Replay } from './prompts.ts';
import type { Recording } from './recording.ts';
import type { Skip, TokenSource } from './result.ts';
import { recoverer } from './tokens.ts';

export interface SampledAnswer {
  task_id: string;
  slot: number;
  lane: number;
  turn: number;
  /** The prompt, and then the answer. */
  tokens: number[];
  /** The first token that no earlier answer of the sample stands for. */
  from: number;
  source: TokenSource;
  /** The runtime counted both the prompt and the answer, so it is known to have had these tokens. */
  isCounted: boolean;
  hasTools: boolean;
  fixedLength: boolean;
}

export interface Sample {
  answers: SampledAnswer[];
  /** How many requests were looked at, repeated and skipped ones included. */
  drawn: number;
  skipped: Partial<Record<Skip, number>>;
}

interface Inputs {
  recording: Recording;
  replay: Replay;
  codec: ChatCodec;
  model: ModelInfo;
  signal?: AbortSignal;
}

/** From all over the run, since an endpoint may change its weights midway. The same result gives the same sample. */
const drawingOrder = <T>(items: readonly T[]): T[] => shuffled(items, seededRandom(items.length));

/**
 * Says how many of an answer's first tokens follow words that an earlier answer had too. A model makes the same choice
 * after the same words, so six repetitions of one answer are no more evidence than one.
 */
function repeatCounter(): (key: string, ids: number[]) => number {
  const earlier = new Map<string, number[][]>();
  return (key, ids) => {
    const others = earlier.get(key) ?? [];
    const shared = others.map((other) => other.findIndex((id, at) => id !== ids[at]) + 1 || other.length);
    const repeated = shared.reduce((most, own) => Math.max(most, own), 0);
    if (repeated < ids.length) earlier.set(key, [...others, ids]);
    return repeated;
  };
}

function requestsByAttempt({ trials }: Recording): (attempt: PublishedTask) => Request[] {
  const all = new Map(
    trials.flatMap(({ slot, outcomes }) => outcomes.map((own) => [`${slot} ${own.lane} ${own.task_id}`, own.requests])),
  );
  return ({ slot, lane, task_id }) => all.get(`${slot} ${lane} ${task_id}`) ?? [];
}

/** Answers that hold up to `wanted` distinct tokens, as the ids that the model read and wrote. */
export async function drawSample({ recording, replay, codec, model, signal }: Inputs, wanted: number): Promise<Sample> {
  const recover = recoverer(codec, model.vocabularySize ?? 0);
  const [repeatsOf, requestsOf] = [repeatCounter(), requestsByAttempt(recording)];
  const longest = Math.min(model.contextLength ?? Infinity, LIMITS.auditReadTokens);
  const sample: Sample = { answers: [], drawn: 0, skipped: {} };
  let [distinct, read] = [0, 0];

  function answerOf(turn: PublishedTranscript, request: Request, prompt: Prompt | undefined) {
    if (request.failure !== null) return 'failed';
    if (!prompt) return 'prompt_not_rebuilt';
    const asked = promptTokens(codec, { ...prompt.question, think: recording.config.think });
    read += asked.length;
    if ((request.prompt_tokens ?? asked.length) !== asked.length) return 'prompt_differs';
    if (asked.length >= longest) return 'too_long';
    const recovered = recover(turn, request, asked);
    if (!recovered) return 'tokens_not_recovered';
    const repeated = repeatsOf(prompt.key, recovered.ids);
    const ids = recovered.ids.slice(0, Math.min(repeated + wanted - distinct, longest - asked.length));
    return {
      tokens: [...asked, ...ids],
      from: asked.length + repeated,
      source: recovered.source,
      isCounted: request.prompt_tokens !== null && (request.completion_tokens !== null || recovered.source === 'ids'),
      hasTools: Boolean(prompt.question.tools),
      fixedLength: prompt.question.fixedLength,
    };
  }

  for (const attempt of drawingOrder(recording.transcripts)) {
    signal?.throwIfAborted();
    const { task_id, slot, lane, turns } = attempt;
    const requests = requestsOf(attempt);
    const filler = (turns[0]?.filler?.task ?? 0) + (turns[0]?.filler?.depth ?? 0);
    const isRebuilt = filler <= 2 * estimateCharacters(longest);
    const prompts = isRebuilt ? await replay(attempt, requests) : [];
    // Filler that led to no prompt was work too, and a stranger chooses how much.
    if (isRebuilt && prompts.length === 0) read += filler / estimateCharacters(1);
    for (const [turn, transcript] of turns.entries()) {
      sample.drawn++;
      const answer = answerOf(transcript, requests[turn] as Request, prompts[turn]);
      if (typeof answer === 'string') sample.skipped[answer] = (sample.skipped[answer] ?? 0) + 1;
      else if (answer.from < answer.tokens.length) {
        sample.answers.push({ task_id, slot, lane, turn, ...answer });
        distinct += answer.tokens.length - answer.from;
      }
      if (distinct >= wanted || read >= LIMITS.auditReadTokens) return sample;
    }
  }
  return sample;
}
