// What each metric's id means, written a second time from docs/methodology.md. A released formula never changes.
import type { ExtractOutcome, ExtractRequest } from '../../record/generated/extract.ts';
import type * as Stored from '../../record/generated/trial.ts';
import { largest, mean, median, ratio, total } from './statistics.ts';

/** The keys that both formats have, and perhaps those that only a record has. */
type Either<InExtract, InRecord> = Pick<InExtract, keyof InExtract & keyof InRecord> &
  Partial<Omit<InRecord, keyof InExtract>>;

export type Request = Either<ExtractRequest, Stored.Request> & { ok?: boolean };
export type Outcome = Omit<Either<ExtractOutcome, Stored.Outcome>, 'requests'> & { requests: Request[] };

/** The observations of one repetition, from an extract.json or from a record. */
export interface Repetition extends Pick<Stored.Repetition, 'index' | 'phase' | 'wall_s' | 'server_counters'> {
  outcomes: Outcome[];
  series: Map<string, number[][]>;
  swapped?: number | null;
  sensor?: Stored.Power['sensor'];
}

export function ofRecord({ samples, ...repetition }: Stored.Repetition): Repetition {
  const { rss, phys_footprint, gpu_memory, power, series } = samples;
  const named = Object.entries({ ...series, rss, phys_footprint, gpu_memory, ...(power && { power }) });
  const swapped = samples.swap_growth_bytes.value;
  return {
    ...repetition,
    swapped,
    sensor: power?.sensor,
    series: new Map(named.map(([name, own]) => [name, own.samples])),
  };
}

export const succeeded = (request: Request): boolean => request.ok ?? request.failure === null;
/** Every formula asks for this, and `flatMap` takes several times as long as the loops. */
export function requestsIn({ outcomes }: Pick<Repetition, 'outcomes'>): Request[] {
  const all: Request[] = [];
  for (const outcome of outcomes) for (const request of outcome.requests) all.push(request);
  return all;
}
export const isMeasured = ({ phase }: { phase: string }): boolean => phase === 'measured';

type Compute = (repetition: Repetition) => number | null;
type Read = (request: Request) => number | null | undefined;

const each = (read: Read, repetition: Repetition): ReturnType<Read>[] =>
  requestsIn(repetition).filter(succeeded).map(read);
export const middle =
  (read: Read): Compute =>
  (own) =>
    median(each(read, own));
const share =
  (above: Read, below: Read): Compute =>
  (own) =>
    ratio(total(each(above, own)), total(each(below, own)));
const turns =
  (isWanted: (turn: number) => boolean): Compute =>
  (own) => {
    const conversations = own.outcomes.filter(({ requests }) => requests.length > 1);
    const wanted = conversations.flatMap(({ requests }) => requests.filter((_, turn) => isWanted(turn)));
    return median(wanted.filter(succeeded).map(({ ttft_ms }) => ttft_ms));
  };

export const perSecond = (tokens: number | null, ms: number | null): number | null =>
  ratio(tokens && tokens * 1000, ms);
/** The first token comes from the prefill. */
const steps = ({ completion_tokens: tokens }: Request): number | null => tokens && tokens - 1;

export function streamRate(request: Request): number | null {
  const { stream, ttft_ms: first, last_token_ms: last = null } = request;
  if (stream) return typeof stream === 'string' || !steps(request) ? null : perSecond(stream.tokens, stream.ms);
  return first === null || last === null ? null : perSecond(steps(request) || null, last - first);
}

function prefilled({ prompt_tokens: all, prompt_cached_tokens: cached, cold }: Request): number | null {
  if (!all || (cached === null && !cold)) return null;
  return !cached ? all : all - cached >= 16 ? all - cached : null;
}

function rounds(request: Request): number | null {
  const count = steps(request);
  return request.draft?.rounds ?? (count === null ? null : count - (request.draft?.accepted ?? 0));
}

/** Each sample's watts hold since the sample before, and the last sample must be at the repetition's end. */
function joules({ series, wall_s }: Repetition): number | null {
  let [until, energy] = [0, 0];
  for (const [seconds = 0, watts = 0] of series.get('power') ?? []) {
    energy += watts * (seconds - until);
    until = seconds;
  }
  return series.get('power')?.length && Math.abs(until - wall_s) <= 0.001 ? energy : null;
}

const joulesPer =
  (work: Compute): Compute =>
  (own) =>
    requestsIn(own).every(succeeded) ? ratio(joules(own), work(own)) : null;
const rightAnswers: Compute = ({ outcomes }) =>
  total(outcomes.map(({ checked, failure_category }) => (checked ? Number(failure_category === null) : null)));

function peakMemory({ series }: Repetition): number | null {
  const own = series.get('memory') ?? series.get('rss') ?? [];
  return own.length > 0 ? largest([...own, ...(series.get('phys_footprint') ?? [])].map(([, bytes]) => bytes)) : null;
}

/** The metrics that come from a power sensor, and so have its scope. */
export const OF_SENSOR = new Set(['mean_power_w', 'energy_j_per_token', 'energy_j_per_right_answer', 'idle_power_w']);

export interface Formula {
  /** Undefined where the id does not settle it. */
  unit?: string;
  compute: Compute;
}

// biome-ignore format: a table reads best with one row to a line
const FORMULAS = new Map<string, [unit: string, compute: Compute]>(Object.entries({
  decode_tokens_per_s: ['tokens/s', middle((r) => (r.decode_ms === null ? streamRate(r) : perSecond(steps(r) || null, r.decode_ms)))],
  stream_tokens_per_s: ['tokens/s', middle(streamRate)],
  request_tokens_per_s: ['tokens/s', middle((r) => perSecond(r.completion_tokens, r.wall_ms))],
  prefill_tokens_per_s: ['tokens/s', middle((r) => perSecond(prefilled(r), r.prompt_eval_ms))],
  stream_prefill_tokens_per_s: ['tokens/s', middle((r) => perSecond(prefilled(r), r.ttft_ms))],
  aggregate_output_tokens_per_s: ['tokens/s', (own) => ratio(total(each((r) => r.completion_tokens, own)), own.wall_s)],
  ttft_ms: ['ms', middle((r) => r.ttft_ms)],
  first_answer_ms: ['ms', middle((r) => r.first_answer_ms)],
  first_turn_ttft_ms: ['ms', turns((turn) => turn === 0)],
  later_turn_ttft_ms: ['ms', turns((turn) => turn > 0)],
  prompt_eval_ms: ['ms', middle((r) => r.prompt_eval_ms)],
  startup_ms: ['ms', middle((r) => r.process?.startup_ms)],
  chunk_gap_p50_ms: ['ms', middle((r) => r.chunk_gap_ms?.p50)],
  chunk_gap_p90_ms: ['ms', middle((r) => r.chunk_gap_ms?.p90)],
  chunk_gap_p99_ms: ['ms', middle((r) => r.chunk_gap_ms?.p99)],
  prompt_tokens_max: ['tokens', (own) => largest(each((r) => r.prompt_tokens, own))],
  prompt_cached_tokens_total: ['tokens', (own) => total(each((r) => r.prompt_cached_tokens, own))],
  cached_share: ['fraction', share((r) => r.prompt_cached_tokens, (r) => r.prompt_tokens)],
  completion_tokens: ['tokens', middle((r) => r.completion_tokens)],
  draft_acceptance: ['fraction', share((r) => r.draft?.accepted ?? 0, (r) => r.draft?.drafted ?? 0)],
  tokens_per_round: ['tokens', (own) => (each((r) => r.draft && 1, own).some(Boolean) ? share(steps, rounds)(own) : null)],
  server_cached_share: ['fraction', ({ server_counters: c }) => ratio(c?.cached_tokens ?? null, c?.prompt_tokens ?? null)],
  server_queue_ms: ['ms', ({ server_counters: c }) => ratio(c?.queue_s ?? null, c ? c.requests / 1000 : null)],
  server_preemptions: ['requests', ({ server_counters: c }) => c?.preemptions ?? null],
  server_draft_acceptance: ['fraction', ({ server_counters: c }) => ratio(c?.accepted ?? null, c?.drafted ?? null)],
  task_completion_s: ['s', (own) => median(own.outcomes.map(({ wall_ms }) => wall_ms / 1000))],
  tool_latency_ms: ['ms', (own) => median(own.outcomes.flatMap(({ tool_ms = [], search_ms = [] }) => [...tool_ms, ...search_ms]))],
  success_rate: ['fraction', (own) => mean(own.outcomes.map(({ failure_category }) => Number(failure_category === null)))],
  rep_wall_s: ['s', (own) => own.wall_s],
  swap_growth_bytes: ['bytes', (own) => own.swapped ?? null],
  peak_memory_bytes: ['bytes', peakMemory],
  mean_power_w: ['W', (own) => ratio(joules(own), own.wall_s)],
  energy_j_per_token: ['J/token', joulesPer((own) => total(each((r) => r.completion_tokens, own)))],
  energy_j_per_right_answer: ['J', joulesPer(rightAnswers)],
  idle_power_w: ['W', (own) => own.sensor?.idle_w.value ?? null],
} satisfies Record<string, [string, Compute]>));

/** The id of a sampled metric says what it is, as `peak_rss_bytes` does, so it needs no row. */
export function formulaFor(id: string): Formula | undefined {
  const [unit, compute] = FORMULAS.get(id) ?? [];
  if (compute) return { unit, compute };
  const [, statistic, name, suffix] = /^(peak|mean)_(\w+)_([a-z]+)$/.exec(id) ?? [];
  if (!name) return undefined;
  const valuesIn = ({ series }: Repetition): number[] => (series.get(name) ?? []).map(([, value = 0]) => value);
  return {
    ...(suffix === 'bytes' && { unit: suffix }),
    compute: (own) => (statistic === 'peak' ? largest : mean)(valuesIn(own)),
  };
}
