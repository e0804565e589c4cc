import type { TaskDefinition, WorkloadDefinition } from '../format/generated/workload.ts';
import type { Refuse } from './checkers/checker.ts';
import { createJudge } from './checkers/judge.ts';
import { estimateCharacters, estimateTokens } from './filler/fit.ts';
import { prose } from './filler/prose.ts';
import type { Message, Question, Task } from './task.ts';

const DEFAULT_OUTPUT_TOKENS = 256;

function readyPrompt(task: TaskDefinition, refuse: Refuse): Pick<Question, 'messages' | 'tokenIds' | 'promptTokens'> {
  const { tokens = [], prompt_tokens: length = tokens.length } = task;
  for (const key of ['prompt', 'system'] as const) {
    if (task[key] !== undefined) throw refuse([key], 'stands beside token ids', 'They are the whole prompt. Keep one.');
  }
  if (length > tokens.length) {
    throw refuse(['prompt_tokens'], `is more than the ${tokens.length} token ids given`, 'Lower it, or leave it out.');
  }
  return { messages: [], tokenIds: tokens.slice(0, length), promptTokens: length };
}

/** One prompt, one answer, one check. */
export async function promptTask(task: TaskDefinition, workload: WorkloadDefinition, refuse: Refuse): Promise<Task> {
  const { prompt, prompt_tokens: promptTokens, tokens } = task;
  if (prompt === undefined && promptTokens === undefined && !tokens) {
    throw refuse(['prompt'], 'is missing', 'Give the task a prompt, a prompt_file, prompt_tokens or a tokens_file.');
  }
  const judge = task.check && (await createJudge(task.check, (path, ...rest) => refuse(['check', ...path], ...rest)));
  const system = task.system ?? workload.system;
  const preamble: Message[] = system === undefined ? [] : [{ role: 'system', content: system }];
  const limits = {
    maxOutputTokens: task.max_output_tokens ?? workload.max_output_tokens ?? DEFAULT_OUTPUT_TOKENS,
    fixedLength: task.fixed_length ?? false,
  };
  const asking = (question: Question): Task => ({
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
  });
  if (tokens) return asking({ ...limits, ...readyPrompt(task, refuse) });
  const withFiller = (characters: number): Task => {
    const content = [prose(`${workload.seed ?? 0} ${task.id}`, characters), prompt].filter(Boolean).join('\n\n');
    return asking({ ...limits, messages: [...preamble, { role: 'user', content }], promptTokens });
  };
  if (promptTokens === undefined) return withFiller(0);
  const estimate = estimateCharacters(promptTokens - estimateTokens(`${system ?? ''}${prompt ?? ''}`) - 32);
  return { ...withFiller(Math.max(1, estimate)), size: { tokens: promptTokens, withFiller } };
}
