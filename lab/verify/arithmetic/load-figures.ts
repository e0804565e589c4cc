// The figures, verdicts and capacity of aiglab.load/1, written a second time from docs/load.md.
import { CHECK_MEANINGS } from '../../record/checks.ts';
import type {
  LoadPlan,
  LoadRequest,
  LoadTest,
  Objectives,
  Step,
  StepFigures,
  StepVerdict,
} from '../../record/generated/load.ts';
import type { Problem } from '../answers.ts';
import { checksOf } from './detail-figures.ts';
import { differences, problemAt, recomputed } from './differences.ts';
import { endOf } from './load-record.ts';
import { exactLowerBound, largest, median, percentiles, ratio, sum, total } from './statistics.ts';

/** The exact bounds are found by iteration, which libraries end at different points. */
const OF_BOUNDS = { because: 'recomputing gives', tolerance: 1e-5 };

const isOk = ({ failure }: LoadRequest): boolean => failure === null;
const wasGivenUp = ({ failure }: LoadRequest): boolean => ['unfinished', 'timeout', 'stalled'].includes(failure ?? '');
const tpot = ({ stream }: LoadRequest): number | null =>
  typeof stream === 'object' ? stream.ms / stream.tokens : null;

function isGood(request: LoadRequest, slo: Objectives): boolean {
  const { ttft_ms, e2e_ms, chunks, completion_tokens: tokens } = request;
  const ofOnePiece = tokens === null ? e2e_ms : tokens >= 2 ? e2e_ms / (tokens - 1) : 0;
  const mostTpot = chunks >= 2 ? (e2e_ms - (ttft_ms ?? 0)) / (chunks - 1) : ofOnePiece;
  const times = { ttft: ttft_ms ?? e2e_ms, tpot: tpot(request) ?? mostTpot, e2e: e2e_ms };
  return isOk(request) && Object.entries(slo).every(([key, limit]) => times[key as keyof Objectives] <= limit);
}

function firstTokens(requests: LoadRequest[]): object {
  const waits = requests.filter((own) => isOk(own) || wasGivenUp(own)).map(({ ttft_ms }) => ttft_ms);
  return percentiles(
    waits,
    requests.filter((own) => wasGivenUp(own) && own.ttft_ms === null).map(({ e2e_ms }) => e2e_ms),
  );
}

const tokensIn = (requests: LoadRequest[], key: 'prompt_tokens' | 'prompt_cached_tokens'): number | null =>
  total(requests.filter(isOk).map((own) => own[key]));
const cachedShare = (requests: LoadRequest[]): number | null =>
  ratio(tokensIn(requests, 'prompt_cached_tokens'), tokensIn(requests, 'prompt_tokens'));

function turnsOf(counted: LoadRequest[]): object[] {
  const byTurn = new Map<number, LoadRequest[]>();
  for (const own of counted) if (!byTurn.get(own.turn)?.push(own)) byTurn.set(own.turn, [own]);
  if (!counted.some(({ turn }) => turn > 0)) return [];
  return [...byTurn]
    .sort(([a], [b]) => a - b)
    .map(([turn, own]) => ({
      turn,
      requests: own.length,
      ttft_ms: firstTokens(own),
      prompt_tokens: ratio(tokensIn(own, 'prompt_tokens'), own.filter(isOk).length),
      cached_share: cachedShare(own),
    }));
}

/** `growth` is the queue's, scaled to what it would be under constant arrivals. */
function verdict(step: Step, counted: LoadRequest[], growth: number, isAttained: boolean): StepVerdict {
  const { no_contention_during_run, ...ofIdentity } = step.checks;
  const isWrong = Object.values(ofIdentity).some((code) => CHECK_MEANINGS[code].status === 'failed');
  const n = counted.length;
  if (isWrong || n === 0 || step.stopped === 'runtime_lost') return 'invalid';
  const allowedMs = Math.max(25, 0.1 * (median(counted.map((own) => own.ttft_ms && own.ttft_ms - own.late_ms)) ?? 0));
  const late = counted.filter(({ late_ms }) => late_ms > allowedMs).length;
  if ('paused_s' in step || step.timer_late_ms > allowedMs || (late > 2 && late > 0.05 * n)) return 'lab_limited';
  const [early = 0, later = 0] = [0, n - Math.ceil(n / 3)].map(
    (from) => median(counted.slice(from, from + Math.ceil(n / 3)).map(({ e2e_ms }) => e2e_ms)) ?? 0,
  );
  const hasSlowed = later > 1.2 * early || counted.some(({ failure }) => failure === 'unfinished');
  if (step.concurrency === null && growth > 4 && growth > 0.75 * Math.sqrt(n) && hasSlowed) return 'saturated';
  return step.stopped ? 'lab_limited' : isAttained ? 'met' : 'missed';
}

function sampledFigures({ samples }: Step): Record<string, number | string | null> & { mean_power_w: number | null } {
  const { rss, phys_footprint, gpu_memory, series, power } = samples;
  const memory = (series?.memory ?? rss).samples;
  const peak = (pairs: number[][]): number | null => largest(pairs.map(([, bytes]) => bytes));
  const joules = sum(
    power?.samples.map(([to = 0, watts = 0], at, all) => watts * (to - (all[at - 1]?.[0] ?? 0))) ?? [],
  );
  const watts = ratio(joules, power?.samples.at(-1)?.[0]);
  return {
    peak_memory_bytes: memory.length > 0 ? peak([...memory, ...phys_footprint.samples]) : null,
    peak_gpu_memory_bytes: peak(gpu_memory.samples),
    mean_power_w: watts,
    power_scope: watts === null ? null : (power?.sensor?.scope ?? null),
  };
}

/** Pearson's statistic over tenths of the step, for each degree of freedom. */
function burstiness(good: boolean[]): number {
  const share = good.filter(Boolean).length / good.length;
  if (good.length < 10 || Number.isInteger(share)) return 1;
  let statistic = 0;
  for (let tenth = 0; tenth < 10; tenth++) {
    const own = good.slice(Math.floor((good.length * tenth) / 10), Math.floor((good.length * (tenth + 1)) / 10));
    const [seen, expected] = [own.filter(Boolean).length, own.length * share];
    statistic += (seen - expected) ** 2 / expected + (seen - expected) ** 2 / (own.length - expected);
  }
  return Math.max(1, statistic / 9);
}

function lowerBound(successes: number, requests: number, shrinking: number): number {
  const trials = Math.ceil(requests / shrinking - 1e-6);
  return exactLowerBound(Math.floor((successes * trials) / requests), trials);
}

type Figures = Record<string, unknown> &
  Pick<StepFigures, 'requests' | 'met' | 'burstiness' | 'mean_open_requests' | 'verdict'> & { load: number | null };

function figuresOf(step: Step, { slo, arrivals, attainment: target }: LoadPlan): Figures {
  const { requests: all, from_s: from, to_s: to, server_counters: counters } = step;
  const counted = all
    .filter(({ due_s, failure }) => (due_s >= from || failure === 'unfinished') && due_s < to)
    .sort((a, b) => a.due_s - b.due_s);
  const met = counted.filter((own) => isGood(own, slo)).length;
  const inside = (start: number, end: number): number => Math.max(0, Math.min(end, to) - Math.max(start, from));
  const answers = all.filter(isOk).flatMap((request) => {
    const [start, end] = [request.due_s + (request.ttft_ms ?? request.e2e_ms) / 1000, endOf(request)];
    const share = ratio(inside(start, end), end - start) ?? (from <= end && end <= to ? 1 : 0);
    return share > 0 ? { request, share } : [];
  });
  const perSecond = (amount: (request: LoadRequest) => number | null): number | null =>
    answers.some(({ request }) => amount(request) === null)
      ? null
      : ratio(sum(answers.map(({ request, share }) => share * (amount(request) ?? 0))), to - from);
  const [openAtFirst = 0, openAtLast = 0] = [counted[0], counted.at(-1)].map(
    (mark) => all.filter((own) => mark && own.due_s < mark.due_s && mark.due_s < endOf(own)).length,
  );
  const sampled = sampledFigures(step);
  const output = perSecond(({ completion_tokens }) => completion_tokens);
  const isAllCounted = all.every((own) => isOk(own) || inside(own.due_s, endOf(own)) === 0);
  return {
    load: step.rate ?? step.concurrency,
    rate: step.rate,
    concurrency: step.concurrency,
    duration_s: to - from,
    requests: counted.length,
    failed: counted.filter((own) => !isOk(own)).length,
    unfinished: counted.filter(({ failure }) => failure === 'unfinished').length,
    met,
    attainment: ratio(met, counted.length),
    burstiness: burstiness(counted.map((own) => isGood(own, slo))),
    requests_per_s: perSecond(() => 1),
    goodput_per_s: perSecond((own) => (isGood(own, slo) ? 1 : 0)),
    output_tokens_per_s: output,
    prompt_tokens_per_s: perSecond(({ prompt_tokens }) => prompt_tokens),
    ttft_ms: firstTokens(counted),
    tpot_ms: percentiles(counted.filter(isOk).map(tpot)),
    e2e_ms: percentiles(
      counted.filter(isOk).map(({ e2e_ms }) => e2e_ms),
      counted.filter(wasGivenUp).map(({ e2e_ms }) => e2e_ms),
    ),
    late_ms: percentiles(counted.map(({ late_ms }) => late_ms)),
    mean_open_requests: ratio(sum(all.map((own) => inside(own.due_s, endOf(own)))), to - from),
    queue_growth: openAtLast - openAtFirst,
    cached_share: cachedShare(counted) ?? ratio(counters?.cached_tokens, counters?.prompt_tokens),
    server_queue_ms: ratio(counters?.queue_s, counters && counters.requests / 1000),
    ...sampled,
    energy_j_per_token: isAllCounted ? ratio(sampled.mean_power_w, output) : null,
    turns: turnsOf(counted),
    verdict: verdict(
      step,
      counted,
      (openAtLast - openAtFirst) / (arrivals === 'constant' ? 1 : 1.75),
      met / counted.length >= target,
    ),
  };
}

function capacityOf(steps: Figures[], { kind, arrivals, attainment: target }: LoadPlan): object {
  const loads = [...new Set(steps.map(({ load }) => load ?? 0))].sort((a, b) => b - a);
  let above: object | null = null;
  for (const load of loads) {
    const tried = steps.filter((own) => own.load === load);
    const sound = tried.filter((own) => ['met', 'missed', 'saturated'].includes(own.verdict));
    const [requests, met] = [sum(sound.map((own) => own.requests)), sum(sound.map((own) => own.met))];
    const last = sound.at(-1);
    const low = last ? lowerBound(met, requests, sum(sound.map((own) => own.requests * own.burstiness)) / requests) : 0;
    const perFactor = (last?.requests ?? 0) / (arrivals === 'poisson' ? 5 : 1);
    const isLong = target ** Math.floor(perFactor) <= 0.05 && perFactor >= 6 * (last?.mean_open_requests ?? 0);
    const isSaturated = last?.verdict === 'saturated';
    if (!isSaturated && isLong && low >= target) return { [kind]: load, requests, met, attainment_low: low, above };
    const wasLab = sound.length === 0 && tried.some((own) => own.verdict === 'lab_limited');
    const verdict = isSaturated
      ? 'saturated'
      : met / requests < target
        ? 'missed'
        : wasLab
          ? 'lab_limited'
          : 'unconfirmed';
    above = { load, verdict };
  }
  return { [kind]: null, requests: 0, met: 0, attainment_low: null, above };
}

export function loadFigureProblems({ record, analysis }: LoadTest): Problem[] {
  const { plan } = record;
  const figures = record.steps.map((step) => figuresOf(step, plan));
  const intervals = figures.map(({ requests: n, met, burstiness: by }) => ({
    attainment_interval: n === 0 ? null : { low: lowerBound(met, n, by), high: 1 - lowerBound(n - met, n, by) },
  }));
  const isSearch = plan.loads === null && plan.kind !== 'trace';
  const otherKind = plan.kind === 'rate' ? 'concurrency' : 'rate';
  const capacity = isSearch ? { ...capacityOf(figures, plan), [otherKind]: undefined } : undefined;
  if (analysis.steps.length !== figures.length)
    return [problemAt(['analysis', 'steps'], 'are not one for each step on record')];
  return [
    ...recomputed(analysis, { checks: checksOf(record.steps), steps: figures.map(({ load, ...own }) => own) }, [
      'analysis',
    ]),
    ...differences(analysis, { steps: intervals, capacity }, OF_BOUNDS, ['analysis']),
  ];
}
