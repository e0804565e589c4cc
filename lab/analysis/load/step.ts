import { sum } from 'simple-statistics';
import { groupBy } from '../../base/group.ts';
import type { Percentiles } from '../../record/generated/detail.ts';
import type { LoadPlan, LoadRequest, Step, StepFigures, TurnFigures } from '../../record/generated/load.ts';
import { meanWatts } from '../energy.ts';
import { peakMemoryOf } from '../memory.ts';
import { NO_COUNTER, serverCachedShare, serverQueueMs } from '../server-counters.ts';
import { known, maximumOf, quotient, totalOf } from '../statistics/describe.ts';
import { percentilesOf } from '../statistics/percentiles.ts';
import { attainmentBounds, burstinessOf } from './attainment.ts';
import {
  endSeconds,
  measuredRequests,
  meets,
  neverEnded,
  secondsInWindow,
  shareInWindow,
  succeeded,
  tpotOf,
} from './requests.ts';
import { queueGrowthOf, verdictOf } from './verdict.ts';

const NOT_COUNTED = "the runtime did not count every request's tokens";

function ttftOf(requests: readonly LoadRequest[]): Percentiles {
  const waited = requests.filter((request) => succeeded(request) || neverEnded(request));
  const unanswered = waited.filter((request) => neverEnded(request) && request.ttft_ms === null);
  return percentilesOf(
    known(waited.map(({ ttft_ms }) => ttft_ms)),
    unanswered.map(({ e2e_ms }) => e2e_ms),
  );
}

function cachedShareOf(answered: readonly LoadRequest[]): number | null {
  const [cached, all] = [answered.map((own) => own.prompt_cached_tokens), answered.map((own) => own.prompt_tokens)];
  return quotient(totalOf(cached), totalOf(all));
}

function turnsOf(measured: readonly LoadRequest[]): TurnFigures[] {
  if (measured.every(({ turn }) => turn === 0)) return [];
  const turns = groupBy(measured, ({ turn }) => turn).map((requests) => {
    const answered = requests.filter(succeeded);
    return {
      turn: requests[0].turn,
      requests: requests.length,
      ttft_ms: ttftOf(requests),
      prompt_tokens: quotient(totalOf(answered.map(({ prompt_tokens }) => prompt_tokens)), answered.length),
      cached_share: cachedShareOf(answered),
    };
  });
  return turns.sort((a, b) => a.turn - b.turn);
}

/** An amount a second, over all that was answered inside the window, whenever it was due. */
function throughputOf(step: Step, amountIn: (request: LoadRequest) => number | null): number | null {
  const parts = step.requests.filter(succeeded).map((request) => {
    const [share, amount] = [shareInWindow(request, step), amountIn(request)];
    return share === 0 ? 0 : amount && amount * share;
  });
  return quotient(totalOf([0, ...parts]), step.to_s - step.from_s);
}

function whyUnknown(figures: Omit<StepFigures, 'unknown'>, { samples }: Step): StepFigures['unknown'] {
  const noPower = samples.power?.reason ?? 'power was not sampled';
  const reasons = {
    output_tokens_per_s: NOT_COUNTED,
    prompt_tokens_per_s: NOT_COUNTED,
    cached_share: 'the runtime did not count cached tokens',
    server_queue_ms: NO_COUNTER,
    peak_memory_bytes: (samples.series?.memory ?? samples.rss).reason ?? '',
    peak_gpu_memory_bytes: samples.gpu_memory.reason ?? '',
    mean_power_w: noPower,
    energy_j_per_token: figures.mean_power_w === null ? noPower : 'a request failed, or its tokens were not counted',
  };
  return Object.fromEntries(Object.entries(reasons).filter(([key]) => figures[key as keyof typeof reasons] === null));
}

export function figuresOfStep(step: Step, plan: LoadPlan): StepFigures {
  const { slo } = plan;
  const { requests: all, samples, server_counters: counters } = step;
  const seconds = step.to_s - step.from_s;
  const measured = measuredRequests(step);
  const answered = measured.filter(succeeded);
  const results = measured.map((request) => meets(request, slo));
  const [met, burstiness] = [results.filter(Boolean).length, burstinessOf(results)];
  const attainment = quotient(met, measured.length);
  const secondsOpen = (request: LoadRequest): number => secondsInWindow(request.due_s, endSeconds(request), step);
  const waits = (requests: LoadRequest[]): number[] => requests.map(({ e2e_ms }) => e2e_ms);
  const outputPerSecond = throughputOf(step, ({ completion_tokens }) => completion_tokens);
  const watts = meanWatts(samples.power?.samples ?? []);
  // A failed request used energy for tokens that nobody counted.
  const hadFailure = all.some((request) => !succeeded(request) && secondsOpen(request) > 0);
  const figures = {
    rate: step.rate,
    concurrency: step.concurrency,
    duration_s: seconds,
    requests: measured.length,
    failed: measured.length - answered.length,
    unfinished: measured.filter(({ failure }) => failure === 'unfinished').length,
    met,
    attainment,
    attainment_interval: attainmentBounds(met, measured.length, burstiness),
    burstiness,
    requests_per_s: throughputOf(step, () => 1),
    goodput_per_s: throughputOf(step, (request) => Number(meets(request, slo))),
    output_tokens_per_s: outputPerSecond,
    prompt_tokens_per_s: throughputOf(step, ({ prompt_tokens }) => prompt_tokens),
    ttft_ms: ttftOf(measured),
    tpot_ms: percentilesOf(known(answered.map(tpotOf))),
    e2e_ms: percentilesOf(waits(answered), waits(measured.filter(neverEnded))),
    late_ms: percentilesOf(measured.map(({ late_ms }) => late_ms)),
    mean_open_requests: quotient(sum(all.map(secondsOpen)), seconds),
    queue_growth: queueGrowthOf(step, measured),
    cached_share: cachedShareOf(answered) ?? serverCachedShare(counters),
    server_queue_ms: serverQueueMs(counters),
    peak_memory_bytes: peakMemoryOf(step),
    peak_gpu_memory_bytes: maximumOf(samples.gpu_memory.samples.map(([, bytes]) => bytes)),
    mean_power_w: watts,
    energy_j_per_token: hadFailure ? null : quotient(watts, outputPerSecond),
    power_scope: watts === null ? null : (samples.power?.sensor?.scope ?? null),
    turns: turnsOf(measured),
    verdict: verdictOf(step, measured, attainment, plan),
  };
  return { ...figures, unknown: whyUnknown(figures, step) };
}
