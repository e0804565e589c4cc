import { sum } from 'simple-statistics';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { canonicalDigest } from '../files/json.ts';
import { resolveCell } from '../measure/plan/cell.ts';
import { type Cell, numbered, type Plan } from '../measure/plan/plan.ts';
import { heldToSchema, repetitionsOf, usableSettings } from '../measure/plan/run-plan.ts';
import { DEFAULT_SEED } from '../measure/plan/sampling.ts';
import type { LoadPlan } from '../record/generated/load.ts';
import type { LoadSettings as OwnSettings } from '../record/generated/load-settings.ts';
import validateLoadSettings from '../record/generated/load-settings.validate.js';
import type { Settings } from '../record/generated/settings.ts';
import { adapterOf } from '../runtimes/registry.ts';
import { flagOf } from '../runtimes/settings.ts';
import type { CheckerPlugin } from '../workloads/checkers/plugin.ts';
import { derivedWorkload, loadWorkload, type Workload } from '../workloads/load.ts';
import { sampledWorkload } from '../workloads/sample.ts';
import { withLengths } from './lengths.ts';
import { longestOf, traceWorkload } from './replay.ts';
import { readTrace, type TraceRow } from './trace.ts';

/** The flags of `aiglab load`, in snake case. */
export interface LoadSettings
  extends Omit<Settings, 'concurrency' | 'warmups' | 'repetitions'>,
    Omit<OwnSettings, 'rate' | 'concurrency' | 'prompt_tokens' | 'output_tokens'> {
  rate?: number | readonly number[];
  concurrency?: number | readonly number[];
  prompt_tokens?: number | string;
  output_tokens?: number | string;
}

export interface LoadTestPlan extends Plan {
  cells: [Cell];
  load: LoadPlan;
  rows: TraceRow[];
}

const DEFAULTS = { durationSeconds: 30, attainment: 95, slots: 4, mostSlots: 64, blockTokens: 512 };
const MODES = ['rate', 'concurrency', 'trace', 'search'] as const;
/** With its warm-up and its cool-down, a step sends about this many times the requests of its window. */
const WITH_EDGES = 1.4;

function refuse(message: string, remedy: string): never {
  throw new LabError('bad_usage', message, remedy);
}

function split(given: LoadSettings): [OwnSettings, Settings] {
  const { rate, concurrency, trace, search, arrivals, duration, slo, attainment, ...others } = given;
  const { slots, prompt_tokens, output_tokens, time_scale, block_tokens, ...settings } = others;
  const listOf = (value: LoadSettings['rate']): unknown => (value === undefined ? value : [value].flat());
  const own = {
    ...{
      rate: listOf(rate),
      concurrency: listOf(concurrency),
      trace,
      search,
      arrivals,
      duration,
      slo,
      attainment,
      slots,
    },
    ...{ prompt_tokens: prompt_tokens?.toString(), output_tokens: output_tokens?.toString(), time_scale, block_tokens },
  };
  return [heldToSchema(own as OwnSettings, validateLoadSettings, 'load'), usableSettings(settings, 'load')];
}

function requireCoherent(own: OwnSettings, settings: Settings): void {
  const modes = MODES.filter((mode) => own[mode] !== undefined).map(flagOf);
  if (modes.length !== 1) {
    const problem = modes.length === 0 ? 'No load is given' : `${modes.join(' and ')} exclude each other`;
    refuse(
      `${problem}.`,
      'Give one of --rate, --concurrency, --trace and --search, such as --search rate --slo ttft=2000.',
    );
  }
  const given: Record<string, unknown> = { ...settings, ...own };
  function refuseAny(isIdle: unknown, keys: string[], where: string): void {
    const key = keys.find((name) => given[name] !== undefined);
    if (isIdle && key) refuse(`${flagOf(key)} has no effect ${where}.`, 'Leave it out.');
  }
  refuseAny(true, ['warmups', 'repetitions'], 'in a load test, whose steps have a --duration');
  refuseAny(!own.rate && own.search !== 'rate', ['arrivals'], 'without a rate');
  refuseAny(!own.trace, ['time_scale', 'block_tokens'], 'without --trace');
  refuseAny(own.trace, ['prompt_tokens', 'output_tokens', 'depth'], 'on a trace, which has its own lengths');
  refuseAny(own.output_tokens, ['max_output_tokens'], 'beside --output-tokens');
  refuseAny(
    settings.url && !settings.launch && !settings.command,
    ['slots'],
    'on a server that the lab does not start',
  );
  if (own.search && Object.keys(own.slo ?? {}).length === 0)
    refuse('A search needs an objective to meet.', 'Give one or more, such as --slo ttft=2000 --slo tpot=100.');
  if (settings.publish?.includes('tokens'))
    refuse('A load test keeps no tokens.', 'Leave --publish tokens out, or use aiglab run.');
  if (adapterOf(settings.runtime)?.startsPerRequest)
    refuse(
      `The ${settings.runtime} runtime starts a process for each request, so it cannot be put under load.`,
      'Use a server.',
    );
}

function requireWithinLimit(requests: number, remedy: string): void {
  if (requests > LIMITS.loadRequests)
    refuse(
      `This would send ${Math.round(requests)} requests, and the limit for one test is ${LIMITS.loadRequests}.`,
      remedy,
    );
}

async function replayedRows(
  path: string,
  own: OwnSettings,
  { limit }: Settings,
): Promise<Pick<LoadTestPlan, 'rows'> & Pick<LoadPlan, 'trace'>> {
  const { time_scale = 1, block_tokens = DEFAULTS.blockTokens, duration = Infinity } = own;
  const secondsOf = (row: TraceRow | undefined): number => ((row?.timestamp ?? 0) * time_scale) / 1000;
  const all = await readTrace(path, block_tokens);
  const rows = all.filter((row) => secondsOf(row) < duration).slice(0, limit);
  requireWithinLimit(rows.length + 1, 'Replay its beginning, with --limit or --duration.');
  if (secondsOf(rows.at(-1)) > LIMITS.traceHours * 3600) {
    const hours = (secondsOf(rows.at(-1)) / 3600).toFixed(1);
    const remedy = 'Timestamps are in ms. Speed it up with --time-scale, or replay its beginning with --duration.';
    refuse(`${path} would take ${hours} hours, and the limit is ${LIMITS.traceHours}.`, remedy);
  }
  return {
    rows,
    trace: { sha256: canonicalDigest(rows), rows: all.length, sessions: rows.length, time_scale, block_tokens },
  };
}

async function workloadOf(
  reference: string | undefined,
  plan: LoadPlan,
  settings: Settings,
  checkers?: readonly CheckerPlugin[],
): Promise<Workload> {
  if (reference === undefined) refuse('No workload is given.', 'Name one, such as quick, agent or ./prompts.jsonl.');
  const seed = settings.seed ?? DEFAULT_SEED;
  const written = sampledWorkload(await loadWorkload(reference, '.', checkers), settings.limit, seed);
  if (!plan.prompt_tokens && !plan.output_tokens) return written;
  return derivedWorkload(withLengths(written.definition, plan, seed), written, checkers);
}

/** Checks the settings of a load test, and resolves every default. A trace needs no workload. */
export async function planLoad(
  workload: string | undefined,
  given: LoadSettings,
  checkers?: readonly CheckerPlugin[],
): Promise<LoadTestPlan> {
  const [own, settings] = split(given);
  requireCoherent(own, settings);
  const kind = own.search ?? (own.rate ? 'rate' : own.concurrency ? 'concurrency' : 'trace');
  const { rows = [], trace } = own.trace ? await replayedRows(own.trace, own, settings) : {};
  const duration = own.duration ?? DEFAULTS.durationSeconds;
  requireWithinLimit(sum(own.rate ?? []) * duration * WITH_EDGES, 'Give a shorter --duration, or fewer rates.');
  const load: LoadPlan = {
    kind,
    loads: own.rate ?? own.concurrency ?? null,
    arrivals: kind === 'rate' ? (own.arrivals ?? 'poisson') : null,
    duration_s: trace ? (own.duration ?? null) : duration,
    slo: own.slo ?? {},
    attainment: Number(((own.attainment ?? DEFAULTS.attainment) / 100).toPrecision(12)),
    ...(own.prompt_tokens && { prompt_tokens: own.prompt_tokens }),
    ...(own.output_tokens && { output_tokens: own.output_tokens }),
    ...(trace && { trace }),
  };
  const tasks = trace
    ? await derivedWorkload(traceWorkload(rows))
    : await workloadOf(workload, load, settings, checkers);
  const { limit, ...unsampled } = settings;
  const cell = resolveCell('run', { ...unsampled, warmups: 0, repetitions: 1 }, tasks);
  if (trace) cell.config.max_output_tokens = settings.max_output_tokens ?? longestOf(rows, (row) => row.output_length);
  // A load test sends each prompt many times, and would otherwise measure the runtime's cache.
  if (tasks.isWarmByDefault) cell.cache = 'cold';
  // A runtime that the lab starts gets a slot for each lane of its cell.
  cell.config.concurrency =
    own.slots ?? Math.min(DEFAULTS.mostSlots, Math.max(...(own.concurrency ?? [DEFAULTS.slots])));
  return { seed: cell.config.sampling.seed, cells: [cell], slots: numbered(repetitionsOf(cell)), load, rows };
}
