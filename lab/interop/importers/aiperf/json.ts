import { isObject, type JsonObject, objectOf } from '../../../files/json-object.ts';
import type { ImportedResult } from '../../../record/generated/import.ts';
import { countOf, dayOf, flattened, keyOf, listOf, numberOf, statedIn, textOf } from '../fields.ts';
import { resultOfLoad } from '../load/result.ts';
import { caseOfLoad, type Latency, objectiveSettings } from '../load/terms.ts';
import { checkResultCount, cutOffResults, flagIf, type SourceFile } from '../result.ts';

/**
 * AIPerf's name for each of the lab's latencies. Its ITL is a request's mean time for a token after the first chunk.
 * It leaves all of that chunk's tokens out where it can count them, which is right: they were made before the clock started.
 */
const LATENCY_NAMES: Record<Latency, string> = {
  ttft: 'time_to_first_token',
  tpot: 'inter_token_latency',
  e2e: 'request_latency',
};
const MS_PER_UNIT = new Map(Object.entries({ sec: 1000, s: 1000, ms: 1, us: 1e-3, ns: 1e-6 }));
export const STATED = [
  ...Object.values(LATENCY_NAMES),
  ...['request_count', 'error_request_count', 'benchmark_duration', 'request_throughput', 'goodput'],
  ...['output_token_throughput', 'input_sequence_length', 'usage_prompt_tokens', 'output_sequence_length'],
];

/** What `input_config` says of the run, in the first releases' layout or in today's. */
function configured(config: JsonObject): Partial<ImportedResult> {
  const [endpoint, early] = [objectOf(config.endpoint), objectOf(config.loadgen)];
  const phases = listOf(config.phases)
    .map(objectOf)
    .filter(({ kind, name, exclude_from_results }) => !exclude_from_results && (kind ?? name) !== 'warmup');
  // The figures of several phases are pooled, so no one phase's load describes them.
  const load = phases.length === 1 ? objectOf(phases[0]) : early;
  const [rate, concurrency] = [numberOf(load.rate ?? load.request_rate), countOf(load.concurrency)];
  const arrivals = rate === null ? null : textOf(load.type ?? load.arrival_pattern ?? load.request_rate_mode);
  const models = [
    ...listOf(objectOf(config.models).items).map((own) => objectOf(own).name),
    ...listOf(endpoint.model_names),
  ];
  const limits = Object.entries(objectOf(config.slos ?? objectOf(config.input).goodput));
  const ours = (name: string): string => Object.entries(LATENCY_NAMES).find(([, own]) => own === name)?.[0] ?? name;
  return {
    model: models.length === 1 ? textOf(models[0]) : null,
    case: caseOfLoad(rate, concurrency),
    concurrency,
    settings: {
      ...(arrivals && { arrivals }),
      ...objectiveSettings(Object.fromEntries(limits.map(([name, limit]) => [ours(name), limit]))),
    },
  };
}

/** Each metric is `{ unit, avg, p50, ... }`. The first release kept them under `records`, with a shorter name for one. */
export function resultOfReport(report: JsonObject): ImportedResult {
  const records = objectOf(report.records);
  const metrics: JsonObject = { time_to_first_token: records.ttft, ...records, ...report };
  const mean = (name: string): number | null => numberOf(objectOf(metrics[name]).avg);
  const latency = (name: Latency, percentile: number): number | null => {
    const { unit, [`p${percentile}`]: stated } = objectOf(metrics[LATENCY_NAMES[name]]);
    const [time, perUnit] = [numberOf(stated), MS_PER_UNIT.get(keyOf(String(unit)))];
    return time === null || perUnit === undefined ? null : time * perUnit;
  };
  const test = {
    completed: mean('request_count'),
    sent: (mean('request_count') ?? 0) + (mean('error_request_count') ?? 0),
    latency,
    requestsPerS: mean('request_throughput'),
    goodputPerS: mean('goodput'),
    outputTokensPerS: mean('output_token_throughput'),
  };
  return resultOfLoad('aiperf', test, {
    ...configured(objectOf(report.input_config)),
    // The server's count includes the chat template, as the lab's does, and AIPerf's own does not.
    prompt_tokens: Math.round(mean('usage_prompt_tokens') ?? mean('input_sequence_length') ?? 0) || null,
    output_tokens: Math.round(mean('output_sequence_length') ?? 0) || null,
    tested_at: dayOf(report.start_time),
    stated: statedIn(flattened(Object.fromEntries(STATED.map((name) => [name, metrics[name]])))),
    flags: flagIf(report.was_cancelled === true, 'cut_off', 'The benchmark was cancelled before its end.'),
  });
}

export const hasCounts = (metrics: JsonObject): boolean =>
  isObject(metrics.request_count) || isObject(metrics.error_request_count);

/** `profile_export_aiperf.json`. */
export function importAiperfJson({ objects, text, path }: SourceFile): ImportedResult[] {
  const reports = objects.filter((report) => hasCounts(report) || hasCounts(objectOf(report.records)));
  checkResultCount(reports.length, path);
  const lost = cutOffResults('aiperf', text, /"request_throughput"\s*:\s*\{/g, reports.length);
  return [...reports.map(resultOfReport), ...lost];
}
