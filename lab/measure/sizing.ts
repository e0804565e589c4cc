import { LabError } from '../base/errors.ts';
import { estimateCharacters } from '../workloads/filler/fit.ts';
import { prose } from '../workloads/filler/prose.ts';
import { type Message, type Question, type Task, withEachQuestion } from '../workloads/task.ts';
import type { Cell } from './plan/plan.ts';
import { requestFor } from './prompts.ts';
import type { Sizer, SizingSetup } from './sizer.ts';

/** Filler that stands before every prompt, and the tokens that it adds. */
export interface Depth {
  tokens: number;
  apply(task: Task): Task;
}

type DepthInputs = Pick<Cell, 'tasks' | 'config'> & { workload: Pick<Cell['workload'], 'definition'> };

const NO_DEPTH: Depth = { tokens: 0, apply: (task) => task };

function withPrefix(question: Question, prefix: string, role: Message['role']): Question {
  const [first, ...later] = question.messages;
  const messages =
    first?.role === role
      ? [{ ...first, content: `${prefix}\n\n${first.content}` }, ...later]
      : [{ role, content: prefix }, ...question.messages];
  return { ...question, messages };
}

/** The filler opens the same kind of message in every task, or they could not share it. */
function roleOfDepth(tasks: readonly Task[]): Message['role'] {
  return tasks.some((task) => task.firstQuestion().messages[0]?.role === 'system') ? 'system' : 'user';
}

/** Each depth has a text of its own: one that began with a shallower one would be found in the cache. */
export function depthsOf({ tasks, config, workload }: DepthInputs): (characters: number) => Depth {
  const { depth: tokens = 0 } = config;
  const role = roleOfDepth(tasks);
  return (characters) => {
    const prefix = prose(`${workload.definition.seed ?? 0} depth ${tokens}`, characters);
    const behind = (question: Question): Question => ({
      ...withPrefix(question, prefix, role),
      filler: { ...question.filler, depth: characters },
    });
    return { tokens, apply: (task) => withEachQuestion(task, behind) };
  };
}

export async function fitDepth({ cell }: SizingSetup, sizer: Sizer | undefined): Promise<Depth> {
  const { tasks, config } = cell;
  const { depth: tokens = 0 } = config;
  const [first] = tasks;
  if (tokens === 0 || !first) return NO_DEPTH;
  const ready = tasks.find((task) => task.firstQuestion().tokenIds);
  if (ready) {
    const message = `Task "${ready.id}" brings its own token ids, before which no depth can be put.`;
    throw new LabError('bad_usage', message, 'Leave depth out, or choose its length with prompt_tokens.');
  }
  const depthOf = depthsOf(cell);
  if (!sizer) return depthOf(estimateCharacters(tokens));
  const bare = first.size?.withFiller(0) ?? first;
  const target = (await sizer.count(roleOfDepth(tasks) === 'system' ? depthOf(0).apply(bare) : bare)) + tokens;
  return depthOf((await sizer.fit(target, (characters) => depthOf(characters).apply(bare))) ?? 0);
}

/** The task as it will be sent: behind the depth, and filled up to its size. */
export async function fitTask(setup: SizingSetup, sizer: Sizer | undefined, task: Task, depth: Depth): Promise<Task> {
  const { size, ...estimated } = task;
  if (!size) return depth.apply(task);
  const { runtime } = setup;
  const target = size.tokens + depth.tokens;
  const stating = (sized: Task, promptTokens: number): Task =>
    withEachQuestion(sized, (question) => (question.promptTokens ? { ...question, promptTokens } : question));
  // Where a count costs a request, the depth is not sent again with each task.
  const counted = runtime.countTokens ? depth : NO_DEPTH;
  const filled = (characters: number): Task => counted.apply(size.withFiller(characters));
  const characters = await sizer?.fit(size.tokens + counted.tokens, filled);
  if (characters !== undefined) {
    const fitted = depth.apply(size.withFiller(characters));
    const sent = requestFor({ ...setup, task: fitted, lane: 0 }, fitted.firstQuestion(), 0);
    return stating(fitted, (await runtime.countTokens?.(sent)) ?? target);
  }
  // An engine CLI, which has no cache, is told the length and can do without a template.
  if (!sizer || runtime.promptCache === 'none') return stating(depth.apply(estimated), target);
  const least = (await sizer.count(filled(0))) - counted.tokens;
  throw new LabError(
    'bad_workload',
    `Its prompt has ${least} tokens with the chat template and no filler, and prompt_tokens is ${size.tokens}.`,
    `Ask for ${least} or more.`,
  );
}
