import type { CustomMetric } from '../record/generated/identity.ts';
import type { Request } from '../record/generated/trial.ts';
import { decodeFitsClock, prefillFitsClock } from './clocks.ts';
import { energyPer, idlePower, outputTokens, rightAnswers } from './energy.ts';
import type { Lengths } from './lengths.ts';
import { peakGpuMemory, peakMemory, peakRss } from './memory.ts';
import {
  medianRequest,
  medianTurn,
  ofRepetition,
  ofRequests,
  ofTasks,
  type Reducer,
  ratioOfTotals,
  sampled,
  tokensPerRound,
} from './reducers.ts';
import {
  decodeRate,
  perSecond,
  type Repetition,
  streamRate,
  successfulRequestsOf,
  uncachedTokens,
} from './repetition.ts';
import { NO_COUNTER, serverCachedShare, serverQueueMs } from './server-counters.ts';
import { maximumOf, medianOf, quotient, totalOf } from './statistics/describe.ts';

/** Where a metric appears. With none of these it is in detail.json, and `--metric` can name it. */
interface Traits {
  /** In the summary of a run. `always` shows the reason where there is no value. */
  summary?: 'always' | 'if_known';
  /** In the tables, CSV and charts of a comparison. */
  compared?: boolean;
  /** Its drift and its outliers are reported. */
  watched?: boolean;
  /** A short name for `--metric` and `--sort`. */
  alias?: string;
  /** An earlier release let users declare this id, so a declared metric takes its place. */
  mayBeDeclared?: boolean;
  /** The lengths that it follows. Where they differ between two results, it has no ratio. */
  growsWith?: (keyof Lengths)[];
  /** For a figure that rests on the runtime's clock: whether the lab's clock bears it out. */
  fitsClock?(request: Request, mayQueue: boolean): boolean | null;
}

export interface Metric extends Reducer, Traits {
  id: string;
  label: string;
  unit: string;
  /** Which way is better; null for a figure that only describes. */
  direction: 'higher' | 'lower' | null;
  /** Why a repetition may have no value. */
  absence: string;
}

const NOT_REPORTED = 'the runtime reported it for no successful request';
const NO_RATE = 'no successful request shows when two or more of its tokens were made';
const NO_STREAM = 'no successful request streamed a token';
const NO_GAPS = 'no successful request streamed two chunks';
const NO_PREFILL = 'no timed prompt is known to have been uncached';
const NO_TASK = 'no task finished';
const NO_TURNS = 'not applicable: no task has several turns';
const NO_DRAFTS = 'the runtime reported no drafts';
const NO_SAMPLE = 'no sample could be taken';

const SHOWN: Traits = { summary: 'if_known', compared: true };
const MAIN: Traits = { summary: 'always', compared: true, watched: true };
const NEWER: Traits = { mayBeDeclared: true };
const OF_PROMPT: Traits = { growsWith: ['prompt'] };
const OF_BOTH: Traits = { growsWith: ['prompt', 'output'] };

type Row = [
  label: string,
  unit: string,
  direction: Metric['direction'],
  reducer: Reducer,
  absence: string,
  traits?: Traits,
];

// biome-ignore format: a table reads best with one row to a line
const TABLE = {
  decode_tokens_per_s: ['Decode', 'tokens/s', 'higher', medianRequest(decodeRate), NO_RATE, { ...MAIN, alias: 'decode', fitsClock: decodeFitsClock }],
  stream_tokens_per_s: ['Decode, by our clock', 'tokens/s', 'higher', medianRequest(streamRate), NO_RATE],
  request_tokens_per_s: ['Whole request', 'tokens/s', 'higher', medianRequest((r) => perSecond(r.completion_tokens, r.wall_ms)), NOT_REPORTED, { ...SHOWN, ...OF_BOTH }],
  prefill_tokens_per_s: ['Prefill', 'tokens/s', 'higher', medianRequest((r) => perSecond(uncachedTokens(r), r.prompt_eval_ms)), NO_PREFILL, { ...MAIN, alias: 'prefill', fitsClock: prefillFitsClock }],
  stream_prefill_tokens_per_s: ['Prefill, by our clock', 'tokens/s', 'higher', medianRequest((r) => perSecond(uncachedTokens(r), r.ttft_ms)), NO_PREFILL],
  aggregate_output_tokens_per_s: ['Output, all lanes', 'tokens/s', 'higher', ofRepetition((own) => quotient(totalOf(successfulRequestsOf(own).map((r) => r.completion_tokens)), own.wall_s)), NOT_REPORTED, { compared: true }],
  ttft_ms: ['First token', 'ms', 'lower', medianRequest((r) => r.ttft_ms), NO_STREAM, { ...MAIN, ...OF_PROMPT, alias: 'ttft' }],
  first_answer_ms: ['First answer token', 'ms', 'lower', medianRequest((r) => r.first_answer_ms), 'no successful request streamed an answer', OF_PROMPT],
  first_turn_ttft_ms: ['First token, first turn', 'ms', 'lower', medianTurn(0, 1), NO_TURNS, { ...OF_PROMPT, summary: 'if_known' }],
  later_turn_ttft_ms: ['First token, later turns', 'ms', 'lower', medianTurn(1), NO_TURNS, { ...OF_PROMPT, summary: 'if_known' }],
  prompt_eval_ms: ['Prefill time', 'ms', 'lower', medianRequest((r) => r.prompt_eval_ms), NOT_REPORTED, { ...OF_PROMPT, fitsClock: prefillFitsClock }],
  startup_ms: ['Start-up', 'ms', 'lower', medianRequest((r) => r.process?.startup_ms), 'not applicable: no request started a process that stated its times'],
  chunk_gap_p50_ms: ['Chunk gap, p50', 'ms', 'lower', medianRequest((r) => r.chunk_gap_ms?.p50), NO_GAPS],
  chunk_gap_p90_ms: ['Chunk gap, p90', 'ms', 'lower', medianRequest((r) => r.chunk_gap_ms?.p90), NO_GAPS],
  chunk_gap_p99_ms: ['Chunk gap, p99', 'ms', 'lower', medianRequest((r) => r.chunk_gap_ms?.p99), NO_GAPS],
  prompt_tokens_max: ['Longest prompt', 'tokens', null, ofRequests((all) => maximumOf(all.map((r) => r.prompt_tokens))), NOT_REPORTED],
  prompt_cached_tokens_total: ['Cached prompt tokens', 'tokens', null, ofRequests((all) => totalOf(all.map((r) => r.prompt_cached_tokens))), NOT_REPORTED],
  cached_share: ['Cached share', 'fraction', null, ratioOfTotals((r) => r.prompt_cached_tokens, (r) => r.prompt_tokens), NOT_REPORTED, { compared: true }],
  completion_tokens: ['Output length', 'tokens', null, medianRequest((r) => r.completion_tokens), NOT_REPORTED],
  draft_acceptance: ['Drafts accepted', 'fraction', 'higher', ratioOfTotals((r) => r.draft?.accepted ?? 0, (r) => r.draft?.drafted ?? 0), NO_DRAFTS, SHOWN],
  tokens_per_round: ['Tokens per round', 'tokens', 'higher', ofRequests(tokensPerRound), NO_DRAFTS, SHOWN],
  server_cached_share: ['Cached share, by the server', 'fraction', null, ofRepetition(({ server_counters: c }) => serverCachedShare(c)), NO_COUNTER, { summary: 'if_known' }],
  server_queue_ms: ['Queue time, by the server', 'ms', 'lower', ofRepetition(({ server_counters: c }) => serverQueueMs(c)), NO_COUNTER, { summary: 'if_known' }],
  server_preemptions: ['Preemptions', 'requests', 'lower', ofRepetition(({ server_counters: c }) => c?.preemptions ?? null), NO_COUNTER, { summary: 'if_known' }],
  server_draft_acceptance: ['Drafts accepted, by the server', 'fraction', 'higher', ofRepetition(({ server_counters: c }) => quotient(c?.accepted ?? null, c?.drafted ?? null)), NO_COUNTER, { summary: 'if_known' }],
  task_completion_s: ['Task time', 's', 'lower', ofTasks((all) => quotient(medianOf(all.map((o) => o.wall_ms)), 1000)), NO_TASK, OF_BOTH],
  tool_latency_ms: ['Tool or search step', 'ms', 'lower', ofTasks((all) => medianOf(all.flatMap((o) => [...o.tool_ms, ...o.search_ms]))), 'not applicable: no tool or retrieval step ran', { summary: 'if_known' }],
  success_rate: ['Task success', 'fraction', 'higher', ofTasks((all) => quotient(all.filter((o) => o.failure_category === null).length, all.length)), NO_TASK],
  rep_wall_s: ['Repetition time', 's', 'lower', ofRepetition((own) => own.wall_s), 'no measured repetition finished', OF_BOTH],
  peak_memory_bytes: ['Peak memory', 'bytes', 'lower', peakMemory, NO_SAMPLE, { ...SHOWN, ...NEWER, alias: 'memory' }],
  peak_rss_bytes: ['Peak RSS', 'bytes', 'lower', peakRss, NO_SAMPLE, MAIN],
  peak_phys_footprint_bytes: ['Peak footprint', 'bytes', 'lower', sampled('peak', 'phys_footprint'), NO_SAMPLE, MAIN],
  peak_gpu_memory_bytes: ['Peak GPU memory', 'bytes', 'lower', peakGpuMemory, NO_SAMPLE, { ...SHOWN, watched: true }],
  swap_growth_bytes: ['Swap growth', 'bytes', 'lower', ofRepetition((own) => own.samples.swap_growth_bytes.value), 'swap could not be read'],
  mean_power_w: ['Mean power', 'W', 'lower', energyPer((own) => own.wall_s), 'the power samples do not cover the repetition', { ...SHOWN, ...NEWER, alias: 'power' }],
  energy_j_per_token: ['Energy', 'J/token', 'lower', energyPer(outputTokens), 'a request failed, or its tokens were not counted', { ...SHOWN, ...NEWER, ...OF_BOTH, alias: 'energy' }],
  energy_j_per_right_answer: ['Energy per right answer', 'J', 'lower', energyPer(rightAnswers), 'a task has no checker, a request failed, or no answer was right', { ...SHOWN, ...NEWER }],
  idle_power_w: ['Idle power', 'W', null, idlePower, 'power was not sampled', NEWER],
} satisfies Record<string, Row>;

export type MetricId = keyof typeof TABLE;

/** Every built-in metric, once. Summaries, comparisons, CSV and charts all follow from these rows. */
export const METRICS = Object.fromEntries(
  Object.entries<Row>(TABLE).map(([id, [label, unit, direction, reducer, absence, traits]]): [string, Metric] => [
    id,
    { id, label, unit, direction, absence, ...reducer, ...traits },
  ]),
) as Record<MetricId, Metric>;

export function builtInMetric(id: string): Metric | undefined {
  return Object.hasOwn(METRICS, id) ? METRICS[id as MetricId] : undefined;
}

export function isReservedId(id: string): boolean {
  const metric = builtInMetric(id);
  return metric !== undefined && !metric.mayBeDeclared;
}

/** An engine may declare dozens of counters, which would bury the figures that matter. */
export const MOST_DECLARED_SHOWN = 4;

/** The built-in metrics, and those that a runtime or a user declares, each as the median over a repetition's requests. */
export function metricsWith(declared: readonly CustomMetric[] = []): Metric[] {
  const traits = declared.length <= MOST_DECLARED_SHOWN ? SHOWN : { compared: true };
  const own = declared
    .filter(({ id }) => !isReservedId(id))
    .map(({ id, unit, direction }): Metric => {
      const reducer = medianRequest(({ custom = {} }) => (Object.hasOwn(custom, id) ? custom[id] : null));
      return { id, label: id, unit, direction, absence: NOT_REPORTED, ...reducer, ...traits };
    });
  return [...Object.values(METRICS).filter(({ id }) => !own.some((metric) => metric.id === id)), ...own];
}

export function metricValue(metric: Metric, repetition: Repetition): number | null {
  const { stated = {} } = repetition;
  return Object.hasOwn(stated, metric.id) ? (stated[metric.id] ?? null) : metric.reduce(repetition);
}

/** A quarter of the requests is enough to move a median of medians. */
const LEAST_UNSUPPORTED_SHARE = 0.25;

/** False if the lab's clock contradicts so many of the runtime's timings that the metric cannot be relied on. */
export function isSupported({ fitsClock }: Metric, repetitions: readonly Repetition[]): boolean {
  if (!fitsClock) return true;
  const verdicts = repetitions.flatMap((repetition) => {
    const mayQueue = repetition.outcomes.some(({ lane }) => lane > 0);
    return successfulRequestsOf(repetition).flatMap((request) => fitsClock(request, mayQueue) ?? []);
  });
  const unsupported = verdicts.filter((fits) => !fits).length;
  return unsupported === 0 || unsupported < verdicts.length * LEAST_UNSUPPORTED_SHARE;
}
