import type { OutcomeRecord } from '../format/generated/journal.ts';
import { RequestFailure } from '../runtimes/runtime.ts';
import type { Judgement, Question, Reply } from '../workloads/task.ts';
import { type Attempt, requestFor } from './prompts.ts';
import { elapsedMs, type TimedRequest, timeRequest } from './request.ts';

export interface Performed {
  record: OutcomeRecord;
  failure: RequestFailure | undefined;
}

/** Lets a task hold its conversation, and times all of it. `trialStart` is on the clock of `performance.now()`. */
export async function performTask(attempt: Attempt, trialStart: number, signal: AbortSignal): Promise<Performed> {
  const { cell, slot, runtime, task, lane } = attempt;
  const turns: TimedRequest[] = [];
  async function ask(question: Question): Promise<Reply> {
    const request = requestFor(attempt, question, turns.length);
    const turn = await timeRequest(runtime, request, { timeoutSeconds: cell.config.timeout_s, signal });
    turns.push(turn);
    if (turn.failure) throw turn.failure;
    return { text: turn.transcript.text, wasCut: turn.request.done_reason === 'length' };
  }

  const started = performance.now();
  let judgement: Judgement | undefined;
  let failure: RequestFailure | undefined;
  try {
    judgement = await task.perform({ ask });
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    failure = error;
  }
  const outcome = {
    task_id: task.id,
    case: task.case,
    lane,
    started_s: elapsedMs(trialStart, started) / 1000,
    wall_ms: elapsedMs(started),
    check_ms: elapsedMs(0, judgement?.checkMs ?? 0),
    checked: task.checked,
    failure_category: failure?.category ?? judgement?.objection?.category ?? null,
    tool_ms: [],
    search_ms: [],
    requests: turns.map(({ request }) => request),
  };
  const objection = judgement?.objection?.explanation ?? null;
  const transcripts = turns.map(({ transcript }) => transcript);
  return { record: { type: 'outcome', slot: slot.number, outcome, objection, transcripts }, failure };
}
