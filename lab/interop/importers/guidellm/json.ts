import { known } from '../../../analysis/statistics/describe.ts';
import { isObject, type JsonObject, objectOf } from '../../../files/json-object.ts';
import type { ImportedResult } from '../../../record/generated/import.ts';
import { countOf, dayOf, flattened, listOf, millisecondsOf, numberOf, statedIn, textOf } from '../fields.ts';
import { resultOfLoad } from '../load/result.ts';
import { caseOfLoad, type Latency, objectiveSettings } from '../load/terms.ts';
import { checkResultCount, cutOffResults, flagIf, type SourceFile } from '../result.ts';

/** GuideLLM's name for each of the lab's latencies. What it calls TPOT includes the first token, so its ITL is ours. */
const LATENCY_NAMES: Record<Latency, string> = {
  ttft: 'time_to_first_token_ms',
  tpot: 'inter_token_latency_ms',
  e2e: 'request_latency',
};
const STATED = [
  ...Object.values(LATENCY_NAMES),
  ...['time_per_output_token_ms', 'requests_per_second', 'request_goodput', 'request_concurrency'],
  ...['output_tokens_per_second', 'prompt_token_count', 'output_token_count'],
];

const LEAST_COUNTED_SHARE = 0.98;

/** The load of a strategy. A sweep's rates are worked out, and have two decimals in GuideLLM's own tables. */
function loadOf({ type_, streams, rate, max_concurrency }: JsonObject, place: number): Partial<ImportedResult> {
  const [type, paced] = [textOf(type_) ?? 'serving', numberOf(rate)];
  const lanes: JsonObject = { synchronous: 1, concurrent: streams, throughput: max_concurrency };
  const concurrency = countOf(lanes[type]);
  if (concurrency !== null || type === 'throughput') return { case: caseOfLoad(Infinity, concurrency), concurrency };
  if (paced === null) return { case: `${type} benchmark ${place}` };
  return { case: caseOfLoad(Number(paced.toFixed(2)) || paced, null), settings: { arrivals: type } };
}

/** Each request's time for a token, in rising order, unless the file keeps only a sample of its requests. */
function tpotsOf({ requests }: JsonObject, completed: number | null): number[] | undefined {
  const listed = listOf(objectOf(requests).successful).map((own) => numberOf(objectOf(own).inter_token_latency_ms));
  return listed.length === completed ? known(listed).sort((a, b) => a - b) : undefined;
}

/** JSON has seconds since 1970, and CSV a date. A smaller number is a spreadsheet's count of days. */
function dayOfStart(start: unknown): string | null {
  const seconds = numberOf(start) ?? 0;
  return dayOf(seconds > 1e9 ? new Date(seconds * 1000).toJSON() : start);
}

/** Reads the layout of 2025, which has `args` and `worker`, and the later one, which has `config`. */
export function resultOfBenchmark(benchmark: JsonObject, at: number): ImportedResult {
  const [metrics, config] = [objectOf(benchmark.metrics), objectOf(benchmark.config ?? benchmark.args)];
  const totals = objectOf(metrics.request_totals ?? benchmark.request_totals);
  const distributions = STATED.map((name) => {
    const { mean, median, std_dev, min, max, percentiles } = objectOf(objectOf(metrics[name]).successful);
    const { p90, p95, p99 } = objectOf(percentiles);
    return [name, { mean, median, std_dev, min, max, p90, p95, p99 }];
  });
  const stated = statedIn(
    flattened({ duration: benchmark.duration, requests: totals, ...Object.fromEntries(distributions) }),
  );
  const figure = (key: string): number | null => numberOf(stated[key]);
  const completed = countOf(totals.successful);
  // GuideLLM weights each request's ITL by its tokens. That is the lab's percentile only if all answers are as long.
  const isWeighted = figure('output_token_count_min') !== figure('output_token_count_max');
  const tpots = isWeighted ? tpotsOf(benchmark, completed) : undefined;
  const latency = (name: Latency, percentile: number): number | null => {
    if (name === 'tpot' && tpots) return tpots[Math.ceil((tpots.length * percentile) / 100) - 1] ?? null;
    const time = figure(`${LATENCY_NAMES[name]}_${percentile === 50 ? 'median' : `p${percentile}`}`);
    return name === 'e2e' ? millisecondsOf(time) : time;
  };
  const test = {
    completed,
    // An incomplete request was still running when the time was up, and did not fail.
    sent: (completed ?? 0) + (countOf(totals.errored) ?? 0),
    latency,
    requestsPerS: figure('requests_per_second_mean'),
    goodputPerS: figure('request_goodput_mean'),
    outputTokensPerS: figure('output_tokens_per_second_mean'),
  };
  // A request that ends a moment after the window has closed is successful, and yet counts towards no rate.
  const counted = Math.round((test.requestsPerS ?? Number.NaN) * (figure('duration') ?? Number.NaN));
  const load = loadOf(objectOf(config.strategy), at + 1);
  const { ttft_ms: ttft, tpot_ms: tpot, e2el_ms: e2e } = objectOf(config.slo);
  return resultOfLoad('guidellm', test, {
    ...load,
    model: textOf(objectOf(config.backend).model ?? objectOf(benchmark.worker).backend_model),
    prompt_tokens: Math.round(figure('prompt_token_count_mean') ?? 0) || null,
    output_tokens: Math.round(figure('output_token_count_mean') ?? 0) || null,
    tested_at: dayOfStart(benchmark.start_time),
    settings: { ...load.settings, ...objectiveSettings({ ttft, tpot, e2e }) },
    stated,
    flags: [
      ...flagIf(
        isWeighted && !tpots,
        'weighted',
        'Its answers differ in length, and its TPOT and decode rate count each token once, where the lab counts each request.',
      ),
      ...flagIf(
        counted < LEAST_COUNTED_SHARE * (completed ?? 0),
        'outside_window',
        `Its request rate and goodput count only the ${counted} of ${completed} requests that ended inside GuideLLM's window.`,
      ),
    ],
  });
}

/** `benchmarks.json`. In a report that is cut short, the complete benchmarks are found as objects of their own. */
export function importGuidellmJson({ objects, text, path }: SourceFile): ImportedResult[] {
  const benchmarks = objects
    .flatMap((report) => (Array.isArray(report.benchmarks) ? report.benchmarks : [report]))
    .map(objectOf)
    .filter(({ type_, metrics }) => type_ === 'generative_benchmark' && isObject(metrics));
  checkResultCount(benchmarks.length, path);
  const results = benchmarks.map(resultOfBenchmark);
  return [...results, ...cutOffResults('guidellm', text, /"type_"\s*:\s*"generative_benchmark"/g, results.length)];
}
