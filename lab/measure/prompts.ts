import { sha256 } from '../files/sha256.ts';
import { cacheOf } from '../record/cache.ts';
import type { PlannedRepetition } from '../record/generated/plan.ts';
import type { WorkloadDefinition } from '../record/generated/workload.ts';
import type { GenerateRequest, Runtime } from '../runtimes/runtime.ts';
import type { Message, Question, Task } from '../workloads/task.ts';
import type { Cell } from './plan/plan.ts';

const OPENING_DIGITS = 8;

/** One task, in one lane of one repetition. */
export interface Attempt {
  cell: Cell;
  repetition: PlannedRepetition;
  runtime: Runtime;
  task: Task;
  lane: number;
  /** Random, and new each time that the lab starts. */
  nonce: string;
}

/** All that a request's text depends on. */
type PromptInputs = Omit<Attempt, 'runtime'> & { runtime: Pick<Runtime, 'promptCache'> };

/**
 * The prefix that makes a prompt cold. It is seeded, so a rerun and the other arm of a pair send the same prompts.
 * If the runtime's cache cannot be switched off, it includes the nonce, so no earlier run has sent it.
 */
function openingOf({ cell, repetition, task, lane, nonce }: PromptInputs, staysOn: boolean): string {
  const unseen = staysOn ? [nonce, cell.id] : [];
  const digest = sha256(JSON.stringify([cell.config.sampling.seed, repetition.index, task.id, lane, ...unseen]));
  const number = Number.parseInt(digest.slice(0, 12), 16) % 10 ** OPENING_DIGITS;
  return `[${String(number).padStart(OPENING_DIGITS, '0')}] `;
}

/** The opening goes before the first message, or behind the system prompt where that is to be shared. */
export function withOpening(messages: Message[], opening: string, workload: WorkloadDefinition): Message[] {
  const opened = workload.shared_prefix_tokens ? messages.findIndex(({ role }) => role !== 'system') : 0;
  return messages.map((message, at) => (at === opened ? { ...message, content: opening + message.content } : message));
}

/** In a cold workload, a task's first request finds at most a shared prefix in the cache. Its later turns build on it. */
export function requestFor(attempt: PromptInputs, question: Question, turn: number): GenerateRequest {
  const { settings, config } = attempt.cell;
  const isCold = cacheOf(attempt.cell) === 'cold';
  const hasCache = attempt.runtime.promptCache !== 'none';
  const { definition } = attempt.cell.workload;
  const isShared = definition.shared_prefix_tokens !== undefined;
  const staysOn = isShared || attempt.runtime.promptCache === 'always';
  // A sized prompt has its opening on every runtime, so that the same filler brings it to the same length.
  const isOpened = attempt.cell.keepsText ? hasCache && staysOn : hasCache || question.promptTokens !== undefined;
  const opening = isCold && isOpened ? openingOf(attempt, staysOn) : '';
  return {
    ...question,
    messages: withOpening(question.messages, opening, definition),
    opening,
    maxOutputTokens: settings.max_output_tokens ?? question.maxOutputTokens,
    sampling: { ...config.sampling, seed: attempt.repetition.seed },
    think: config.think,
    reusePrefix: hasCache && (!isCold || isShared || turn > 0),
  };
}

/** What a transcript keeps of its prompt, and what an audit must arrive at when it rebuilds that prompt. */
export function promptDigest({ tokenIds, messages }: Question): string {
  return sha256(JSON.stringify(tokenIds ?? messages));
}
