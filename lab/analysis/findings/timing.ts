import { groupBy } from '../../base/group.ts';
import { count, countedFromOne, percent, signedPercent } from '../../base/phrases.ts';
import { excludedIndices } from '../exclusions.ts';
import { builtInMetric, METRICS } from '../metrics.ts';
import { COLD_CACHED_SHARE, decodeRate, type Repetition, requestsOf, successfulRequestsOf } from '../repetition.ts';
import { medianOf, quotient, totalOf } from '../statistics/describe.ts';
import { measuredSummary, unsupportedMetrics } from '../summary.ts';
import { counted, type Rules, rule } from './rule.ts';

const WATCHED = Object.values(METRICS).filter(({ watched }) => watched);
const LEAST_CHUNKS_TO_OVERLAP = 4;

/** The most lanes whose first answers were streaming at one moment. */
function mostStreaming({ outcomes }: Repetition): number {
  const spans = outcomes.flatMap(({ started_s: started, requests: [first] }) =>
    first?.ttft_ms && first.last_token_ms
      ? [{ from: started * 1000 + first.ttft_ms, to: started * 1000 + first.last_token_ms }]
      : [],
  );
  const edges = spans.flatMap(({ from, to }) => [
    { at: from, change: 1 },
    { at: to, change: -1 },
  ]);
  let [now, most] = [0, 0];
  for (const { change } of edges.sort((a, b) => a.at - b.at || b.change - a.change)) {
    now += change;
    most = Math.max(most, now);
  }
  return most;
}

const MOST_LISTED = 8;

/** A long run has outliers by the dozen, and the finding's parameters keep them all. */
function firstFew(numbers: readonly number[]): string {
  const rest = numbers.length - MOST_LISTED;
  return numbers.slice(0, MOST_LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

const labelOf = (id: string): string => builtInMetric(id)?.label ?? id;

/** How far the figures can be taken at their word. */
export const TIMING_RULES: Rules = {
  figures_set_aside: rule(
    ({ record }) => {
      const requests = record.trials.flatMap(requestsOf).filter(({ set_aside }) => set_aside);
      const figures = [...new Set(requests.flatMap(({ set_aside = {} }) => Object.keys(set_aside)))];
      return requests.length > 0 && { requests: requests.length, figures };
    },
    ({ requests, figures }) =>
      `In ${count(requests, 'request')}, the runtime stated figures that contradict each other, a limit or the lab's clock. They are set aside, and enter no metric: ${figures.join(', ')}.`,
    'impossible figures set aside',
  ),
  unsupported_by_clock: rule(
    ({ measured, exclusions }) =>
      unsupportedMetrics(WATCHED, measured, excludedIndices(exclusions)).map(({ id }) => ({ metric: id })),
    ({ metric }) =>
      `${labelOf(metric)} rests on timings of the runtime that the lab's clock contradicts. It earns no ratio and no verdict.`,
    null,
  ),
  restarted_midway: rule(
    ({ measured }) =>
      measured.flatMap((repetition) => {
        const parts = groupBy(repetition.outcomes, ({ restarts = 0 }) => String(restarts));
        const rates = parts.map((outcomes) =>
          medianOf(successfulRequestsOf({ ...repetition, outcomes }).map(decodeRate)),
        );
        const decode = rates.map((rate) => (rate === null ? 'unknown' : String(Number(rate.toPrecision(3)))));
        return parts.length > 1
          ? { repetition: repetition.index, tasks: parts.map(({ length }) => length), decode }
          : [];
      }),
    ({ repetition, tasks, decode }) =>
      `No rate pools the server processes of repetition ${countedFromOne(repetition)}. Each by itself decoded at ${tasks.map((own, at) => `${decode[at]} tokens/s over ${count(own, 'task')}`).join(', then ')}.`,
    null,
  ),
  stated_rates_disagree: rule(
    ({ requests }) => counted(requests.filter(({ process }) => process?.rates_agree === false)),
    (off) =>
      `In ${count(off.count, 'request')}, the engine stated a rate that does not follow from its own count and time. The lab uses the count and the time.`,
    'stated rates disagree',
  ),
  drift: rule(
    ({ metrics }) =>
      WATCHED.flatMap(({ id }) => {
        const drift = measuredSummary(metrics, id)?.drift;
        return drift?.drifting ? { metric: id, per_step: drift.per_step, change: drift.change } : [];
      }),
    ({ metric, per_step, change }) =>
      `${labelOf(metric)} drifts by ${signedPercent(per_step)} a repetition, ${signedPercent(change)} over the run.`,
    null,
  ),
  outliers: rule(
    ({ metrics }) =>
      WATCHED.flatMap(({ id }) => {
        const far = measuredSummary(metrics, id)?.values.filter(({ outlier, excluded }) => outlier && !excluded) ?? [];
        return far.length > 0 ? { metric: id, repetitions: far.map(({ repetition }) => repetition) } : [];
      }),
    ({ metric, repetitions }) =>
      `${labelOf(metric)} is far from its median in repetition ${firstFew(repetitions.map(countedFromOne))}, which still counts.`,
    null,
  ),
  cached_prompts: rule(
    ({ requests }) => {
      const cold = requests.filter((request) => request.cold);
      const share = quotient(
        totalOf(cold.map((r) => r.prompt_cached_tokens)),
        totalOf(cold.map((r) => r.prompt_tokens)),
      );
      return share !== null && share > COLD_CACHED_SHARE && { share };
    },
    ({ share }) => `${percent(share, 0)} of the prompt tokens came from a cache, though the workload is cold.`,
    'cached prompts',
  ),
  cache_unreported: rule(
    ({ requests }) =>
      requests.some((r) => r.prompt_cached_tokens === null && r.prompt_tokens !== null && !r.process && !r.cold),
    'The runtime does not count cached tokens, so a prompt that it may have seen before has no prefill rate.',
    'cache unknown',
  ),
  lanes_took_turns: rule(
    ({ record: { identity, config }, measured, requests }) => {
      if (identity.runtime.slots !== null || config.concurrency === 1) return false;
      // Answers that come in one piece overlap only by chance.
      if ((medianOf(requests.map(({ chunks }) => chunks)) ?? 0) < LEAST_CHUNKS_TO_OVERLAP) return false;
      const most = measured.reduce((peak, repetition) => Math.max(peak, mostStreaming(repetition)), 0);
      return most < config.concurrency && { most, lanes: config.concurrency };
    },
    ({ most, lanes }) =>
      `At most ${most} of ${lanes} lanes streamed at once. The server does not state its slots, and may have fewer slots than lanes: first-token times then include the wait.`,
    'requests may have queued',
  ),
};
