// Gives a workload's tasks prompt and output lengths from a distribution.
import jStat from 'jstat';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { seededRandom, shuffled } from '../base/random.ts';
import type { LoadPlan } from '../record/generated/load.ts';
import { DEFAULT_CONTEXT, roundedContext } from '../workloads/context.ts';
import type { InlinedDefinition } from '../workloads/referenced-files.ts';

/** Each is fitted to the runtime's tokenizer before the test, which may cost a request. */
const DISTINCT_LENGTHS = 32;
/** A chat template and a short instruction take about this many tokens, so a distribution's tail stops here. */
const SHORTEST = { prompt_tokens: 128, output_tokens: 1 };

type Key = keyof typeof SHORTEST;

/** The length at each share of the distribution `N`, `LOW-HIGH` or `MEAN~DEVIATION`. */
function quantileOf(key: Key, written: string): (share: number) => number {
  const [first = 0, second = first] = written.split(/[-~]/).map(Number);
  const flag = `--${key.replace('_', '-')} ${written}`;
  if (Math.max(first, second) > LIMITS.promptTokens)
    throw new LabError('bad_usage', `${flag} is over the limit of ${LIMITS.promptTokens}.`, 'Give fewer tokens.');
  if (!written.includes('~')) {
    if (second < first) throw new LabError('bad_usage', `${flag} ends before it begins.`, `Write ${second}-${first}.`);
    return (share) => Math.floor(first + share * (second - first + 1));
  }
  const shortest = Math.min(first, SHORTEST[key]);
  return (share) => Math.max(shortest, Math.round(jStat.normal.inv(share, first, second)));
}

/** Evenly spaced quantiles in a seeded order. Unlike random draws, so few of them still have the right mean. */
function lengthsOf(key: Key, written: string | undefined, count: number, random: () => number): number[] | undefined {
  if (written === undefined) return undefined;
  const quantile = quantileOf(key, written);
  return shuffled(
    Array.from({ length: count }, (_, at) => quantile((at + 0.5) / count)),
    random,
  );
}

/** The id changes, because a released id and version stand for the released lengths. Every prompt is new to the cache. */
export function withLengths(definition: InlinedDefinition, plan: Pick<LoadPlan, Key>, seed: number): InlinedDefinition {
  const { tasks } = definition;
  const varies = /[-~]/.test(`${plan.prompt_tokens}${plan.output_tokens}`);
  const count = Math.max(tasks.length, varies ? DISTINCT_LENGTHS : 1);
  const random = seededRandom(seed);
  const prompts = lengthsOf('prompt_tokens', plan.prompt_tokens, count, random);
  const outputs = lengthsOf('output_tokens', plan.output_tokens, count, random);
  const sized = Array.from({ length: count }, (_, at) => {
    const task = tasks[at % tasks.length] as InlinedDefinition['tasks'][number];
    const output = outputs && { max_output_tokens: outputs[at] as number };
    return {
      ...task,
      id: count === tasks.length ? task.id : `length-${at + 1}`,
      ...(prompts && { prompt_tokens: prompts[at] as number }),
      ...(output && { ...output, fixed_length: true }),
      ...(output && task.follow_ups && { follow_ups: task.follow_ups.map((turn) => ({ ...turn, ...output })) }),
    };
  });
  const { context, ...rest } = definition;
  const longest = (lengths: number[] = []): number => lengths.reduce((most, length) => Math.max(most, length), 0);
  const turns = 1 + longest(tasks.map(({ follow_ups = [] }) => follow_ups.length));
  // The workload's own context is for its own lengths, and these come on top of them at most.
  const needed = (context ?? 0) + longest(prompts) + turns * longest(outputs);
  return {
    ...rest,
    id: `${definition.id}-sized`,
    cache: 'cold',
    context: Math.max(context ?? DEFAULT_CONTEXT, roundedContext(needed)),
    tasks: sized as InlinedDefinition['tasks'],
  };
}
