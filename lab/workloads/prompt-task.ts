import type { TaskDefinition, WorkloadDefinition } from '../format/generated/workload.ts';
import type { Refuse } from './checkers/checker.ts';
import { createJudge } from './checkers/judge.ts';
import type { Message, Question, Task } from './task.ts';

const DEFAULT_OUTPUT_TOKENS = 256;

/** One prompt, one answer, one check. */
export async function promptTask(task: TaskDefinition, workload: WorkloadDefinition, refuse: Refuse): Promise<Task> {
  if (task.prompt === undefined) throw refuse(['prompt'], 'is missing', 'Give the task a prompt or a prompt_file.');
  const judge = task.check && (await createJudge(task.check, (path, ...rest) => refuse(['check', ...path], ...rest)));
  const system = task.system ?? workload.system;
  const preamble: Message[] = system === undefined ? [] : [{ role: 'system', content: system }];
  const question: Question = {
    messages: [...preamble, { role: 'user', content: task.prompt }],
    maxOutputTokens: task.max_output_tokens ?? workload.max_output_tokens ?? DEFAULT_OUTPUT_TOKENS,
    fixedLength: task.fixed_length ?? false,
  };
  return {
    id: task.id,
    case: task.case ?? null,
    checked: judge !== undefined,
    maxOutputTokens: question.maxOutputTokens,
    firstQuestion: () => question,
    async perform({ ask }) {
      const { text, wasCut } = await ask(question);
      const started = performance.now();
      const objection = judge?.(text, wasCut && !question.fixedLength);
      return { objection, checkMs: judge ? performance.now() - started : 0 };
    },
  };
}
