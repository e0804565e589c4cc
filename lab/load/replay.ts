// Replays a trace: text of each row's length, in which equal hash ids are equal blocks.
import { LabError } from '../base/errors.ts';
import { sha256 } from '../files/sha256.ts';
import { requestFor } from '../measure/prompts.ts';
import type { SizingSetup } from '../measure/sizer.ts';
import { usageCounter } from '../measure/usage-count.ts';
import type { LoadPlan } from '../record/generated/load.ts';
import type { GenerateRequest } from '../runtimes/runtime.ts';
import { roundedContext } from '../workloads/context.ts';
import { estimateCharacters } from '../workloads/filler/fit.ts';
import { prose } from '../workloads/filler/prose.ts';
import { typicalProse } from '../workloads/filler/typical.ts';
import type { InlinedDefinition } from '../workloads/referenced-files.ts';
import type { Question, Task } from '../workloads/task.ts';
import { feedAtTimes } from './open-loop.ts';
import type { TraceRow } from './trace.ts';
import type { Traffic } from './traffic.ts';

type TracePlan = NonNullable<LoadPlan['trace']>;

/** Blocks are cut from one text, since writing a long prompt afresh would make its request late. */
const POOL_CHARACTERS = 2 ** 20;
const SAMPLE_TOKENS = { least: 128, most: 1024 };
/** A prompt's length is known to about this share. */
const LENGTH_SLACK = 1.03;
const TEMPLATE_TOKENS = 64;

export const longestOf = (rows: readonly TraceRow[], length: (row: TraceRow) => number): number =>
  rows.reduce((most, row) => Math.max(most, length(row)), 0);
const contextFor = (rows: readonly TraceRow[]): number =>
  longestOf(rows, (row) => row.input_length + row.output_length);

/** Stands for the trace where a workload is needed. Its one task primes the runtime. */
export function traceWorkload(rows: readonly TraceRow[]): InlinedDefinition {
  return {
    id: 'trace',
    version: '1.0.0',
    cache: 'warm',
    context: roundedContext(contextFor(rows) * LENGTH_SLACK + TEMPLATE_TOKENS),
    tasks: [{ id: 'primer', prompt: 'Count to ten.', max_output_tokens: 8 }],
  };
}

const questionOf = (content: string, maxOutputTokens: number): Question => ({
  messages: [{ role: 'user', content }],
  maxOutputTokens,
  fixedLength: true,
});

/** How the runtime counts this text: the tokens of the bare template with `opening`, and the characters in a token. */
async function scaleOf(
  setup: SizingSetup,
  opening: string,
  tokens: number,
): Promise<{ bare: number; characters: number }> {
  const { cell, runtime, signal = new AbortController().signal } = setup;
  const requestWith = (text: string): GenerateRequest =>
    requestFor({ ...setup, task: cell.tasks[0] as Task, lane: 0 }, questionOf(opening + text, 1), 0);
  const count =
    runtime.countTokens?.bind(runtime) ??
    (await usageCounter(runtime, requestWith(''), { timeoutSeconds: cell.config.timeout_s, signal }));
  const sample = typicalProse(estimateCharacters(tokens));
  const [bare = 0, filled = 0] = count ? [await count(requestWith('')), await count(requestWith(sample))] : [];
  // A count that hardly grows with the text is no count.
  if (filled - bare < tokens / 4) return { bare: 0, characters: sample.length / tokens };
  return { bare, characters: sample.length / (filled - bare) };
}

function requireRoom(rows: readonly TraceRow[], context: number | null): void {
  const over = rows.filter((row) => row.input_length + row.output_length > (context ?? Infinity)).length;
  if (over === 0) return;
  throw new LabError(
    'prompt_too_long',
    `${over} of the trace's ${rows.length} rows do not fit the context of ${context}, and the longest needs ${contextFor(rows)}.`,
    'Give the runtime a larger context for each slot, or take those rows out.',
  );
}

export async function replay(rows: readonly TraceRow[], plan: TracePlan, setup: SizingSetup): Promise<Traffic> {
  requireRoom(rows, setup.runtime.identity.runtime.context);
  // All prompts open alike, and unlike those of any earlier replay, which the runtime may still have cached.
  const opening = `[${Number.parseInt(setup.nonce.slice(0, 8), 16) % 1e6}] `;
  const longest = longestOf(rows, (row) => row.input_length);
  const scale = await scaleOf(setup, opening, Math.max(SAMPLE_TOKENS.least, Math.min(SAMPLE_TOKENS.most, longest / 2)));
  const blockCharacters = Math.round(plan.block_tokens * scale.characters);
  const pool = prose('trace', POOL_CHARACTERS + blockCharacters);

  function blockOf(name: string): string {
    const start = pool.indexOf(' ', Number.parseInt(sha256(name).slice(0, 8), 16) % (POOL_CHARACTERS - 100));
    return pool.slice(start, start + blockCharacters);
  }
  function taskAt(position: number): Task {
    const { input_length, output_length, hash_ids } = rows[position] as TraceRow;
    const characters = Math.max(1, Math.round((input_length - scale.bare) * scale.characters));
    const blocks = Array.from({ length: Math.ceil(characters / blockCharacters) }, (_, at) =>
      blockOf(at < hash_ids.length ? `id ${hash_ids[at]}` : `row ${position} block ${at}`),
    );
    const question = questionOf(opening + blocks.join('').slice(0, characters), output_length);
    return {
      id: `row-${position}`,
      case: null,
      checked: false,
      maxOutputTokens: output_length,
      firstQuestion: () => question,
      perform: ({ ask }) => ask(question).then(() => undefined),
    };
  }

  const times = rows.map(({ timestamp }) => Math.round(timestamp * plan.time_scale * 1000) / 1e6);
  const to = (times.at(-1) ?? 0) + 1e-6;
  return {
    feed: (sessions) => feedAtTimes(sessions, times, taskAt),
    window: (sessions) => sessions.until(to).then(() => ({ from: 0, to })),
    seconds: to,
    coolDownSeconds: 0,
    endsWithAnswers: true,
  };
}
