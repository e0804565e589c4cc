// Prompts are not stored. Each task is run again on its recorded answers, and what it asks must have the recorded digest.
import { promptDigest, withOpening } from '../measure/prompts.ts';
import { depthsOf } from '../measure/sizing.ts';
import type { Config } from '../record/generated/config.ts';
import type { PublishedTask, PublishedTranscript } from '../record/generated/detail.ts';
import type { Request } from '../record/generated/trial.ts';
import type { WorkloadDefinition } from '../record/generated/workload.ts';
import { uncheckedTasksOf } from '../workloads/load.ts';
import type { Question, Reply } from '../workloads/task.ts';

export interface Prompt {
  /** As it was sent. */
  question: Question;
  /** Equal for prompts that differ only in the opening that made them cold. */
  key: string;
}

/** The prompts of an attempt's requests, as far as they can be rebuilt. */
export type Replay = (attempt: PublishedTask, requests: readonly Request[]) => Promise<Prompt[]>;

class EndOfRecord extends Error {}

function promptOf(
  question: Question,
  { opening = '', prompt_sha256 }: PublishedTranscript,
  workload: WorkloadDefinition,
): Prompt | undefined {
  const sent = { ...question, messages: withOpening(question.messages, opening, workload) };
  return promptDigest(sent) === prompt_sha256 ? { question: sent, key: promptDigest(question) } : undefined;
}

export async function replayOf(definition: WorkloadDefinition, config: Config): Promise<Replay> {
  const tasks = await uncheckedTasksOf(definition);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const depthOf = depthsOf({ tasks, config, workload: { definition } });

  return async ({ task_id, turns }, requests) => {
    const prompts: Prompt[] = [];
    async function ask(question: Question): Promise<Reply> {
      const [turn, request] = [turns[prompts.length], requests[prompts.length]];
      const prompt = turn && promptOf(question, turn, definition);
      if (!prompt) throw new EndOfRecord();
      prompts.push(prompt);
      return { text: turn.text, toolCalls: turn.tool_calls ?? [], wasCut: request?.done_reason === 'length' };
    }
    const { task: filler, depth } = turns[0]?.filler ?? {};
    let task = byId.get(task_id);
    if (task?.size && filler !== undefined) task = task.size.withFiller(filler);
    if (task && depth !== undefined) task = depthOf(depth).apply(task);
    try {
      await task?.perform({ ask, timed: (_, work) => work() });
    } catch (error) {
      if (!(error instanceof EndOfRecord)) throw error;
    }
    return prompts;
  };
}
