import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import type { GenerateRequest } from '../runtimes/runtime.ts';
import { fitCharacters } from '../workloads/filler/fit.ts';
import { typicalProse } from '../workloads/filler/typical.ts';
import type { Question, Task } from '../workloads/task.ts';
import { type Attempt, requestFor } from './prompts.ts';
import { usageCounter } from './usage-count.ts';

export type SizingSetup = Omit<Attempt, 'task' | 'lane'> & Observed;

/** Measures prompts in the runtime's own tokens. */
export interface Sizer {
  count(task: Task): Promise<number>;
  /** The characters of filler that bring the prompt to `target` tokens. Undefined if it is too long without any. */
  fit(target: number, filled: (characters: number) => Task): Promise<number | undefined>;
}

const FIRST_SAMPLE_CHARACTERS = 400;
const SAMPLE_TOKENS = 1024;
/** A longer prompt would cost a whole prefill to check, and the sample foretells it closely enough. */
const LONGEST_CHECKED_TOKENS = 2048;
/** Filler varies far less than this, so a count below this share of the foretold one is that of a cut prompt. */
const LEAST_SHARE = 0.85;

/** Has a fixed seed and no thinking switch, so that variants with one tokenizer get the same filler. */
function neutralRequest(
  { cell, repetition }: SizingSetup,
  task: Task,
  question = task.firstQuestion(),
): GenerateRequest {
  const neutral = { ...cell, config: { ...cell.config, think: null, sampling: { ...cell.config.sampling, seed: 0 } } };
  const runtime = { promptCache: 'switchable' } as const;
  const attempt = { cell: neutral, repetition: { ...repetition, index: 0 }, runtime, task, lane: 0, nonce: '' };
  return requestFor(attempt, question, 0);
}

/** Undefined for a prompt that the server refused or cut. The measured requests then show that it does not fit. */
async function wholeCount(counting: Promise<number>, foretold: number): Promise<number | undefined> {
  try {
    const tokens = await counting;
    return tokens >= foretold * LEAST_SHARE ? tokens : undefined;
  } catch (error) {
    if (error instanceof LabError && error.code === 'prompt_too_long') return undefined;
    throw error;
  }
}

/** Each count costs a request here, so filler is scaled from a sample and corrected once, with no search. */
async function sizerByUsage(setup: SizingSetup, first: Task, longest: number): Promise<Sizer | undefined> {
  const { cell, runtime, signal = new AbortController().signal, onProgress } = setup;
  function sampleOf(text: string): GenerateRequest {
    const messages: Question['messages'] = [{ role: 'user', content: `Notes: ${text}`.trim() }];
    return neutralRequest(setup, first, { messages, maxOutputTokens: 1, fixedLength: false });
  }
  onProgress?.({ step: "Sizing the prompts by the server's own counts" });
  const countRequest = await usageCounter(runtime, sampleOf(''), { timeoutSeconds: cell.config.timeout_s, signal });
  if (!countRequest) return undefined;

  const empty = await countRequest(sampleOf(''));
  const tokensIn = async (characters: number): Promise<number> =>
    (await countRequest(sampleOf(typicalProse(characters)))) - empty;
  const firstTokens = await tokensIn(FIRST_SAMPLE_CHARACTERS);
  // A count that hardly grows with the text is no count.
  if (firstTokens < FIRST_SAMPLE_CHARACTERS / 16) return undefined;
  const wanted = Math.max(firstTokens, Math.min(SAMPLE_TOKENS, longest - empty));
  const sampleCharacters = Math.round((wanted * FIRST_SAMPLE_CHARACTERS) / firstTokens);
  const perToken = sampleCharacters / ((await wholeCount(tokensIn(sampleCharacters), wanted)) ?? wanted);

  const count = (task: Task): Promise<number> => countRequest(neutralRequest(setup, task));
  return {
    count,
    async fit(target, filled) {
      const room = target - (await count(filled(0)));
      if (room < 0) return undefined;
      const characters = Math.round(room * perToken);
      const tokens = target > LONGEST_CHECKED_TOKENS ? undefined : await wholeCount(count(filled(characters)), target);
      return Math.max(0, characters + Math.round((target - (tokens ?? target)) * perToken));
    },
  };
}

/** Undefined if the cell has nothing to size, or the runtime gives no count in any way. */
export async function sizerOf(setup: SizingSetup): Promise<Sizer | undefined> {
  const { cell, runtime } = setup;
  const countTokens = runtime.countTokens?.bind(runtime);
  if (countTokens) {
    const count = (task: Task): Promise<number> => countTokens(neutralRequest(setup, task));
    return { count, fit: (target, filled) => fitCharacters(target, (characters) => count(filled(characters))) };
  }
  const [first] = cell.tasks;
  const longest = cell.tasks.reduce((most, { size }) => Math.max(most, size?.tokens ?? 0), cell.config.depth ?? 0);
  // An engine CLI, which has no cache, is told the length, and would load its model for every count.
  return first && longest > 0 && runtime.promptCache !== 'none' ? sizerByUsage(setup, first, longest) : undefined;
}
