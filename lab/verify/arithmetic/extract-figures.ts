// The figures of an extract.json, of any harness, from its own requests and samples.

import type { Path } from '../../files/schema.ts';
import { measuredDecodeMs } from '../../record/decode-time.ts';
import type { Summary } from '../../record/generated/detail.ts';
import type { Extract, ExtractRepetition, ExtractRequest } from '../../record/generated/extract.ts';
import type { Problem } from '../answers.ts';
import { broken, problemAt, recomputed } from './differences.ts';
import { formulaFor, isMeasured, perSecond, type Repetition, requestsIn, succeeded } from './formulas.ts';
import { description, largest, median, ratio } from './statistics.ts';

type MetricId = keyof Extract['metrics'];
type Value = { repetition: number; value: number | null };

export function repetitionsOf(extract: Extract): Repetition[] {
  return extract.repetitions.map((own) => {
    const { rss = [], phys_footprint = [] } = extract.memory_samples[`${own.phase}-${own.index}`] ?? {};
    const outcomes = own.outcomes.map((outcome) => ({
      ...outcome,
      requests: outcome.requests.map((request) => ({ ...request, decode_ms: measuredDecodeMs(extract, request) })),
    }));
    return { ...own, outcomes, series: new Map(Object.entries({ rss, phys_footprint })) };
  });
}

/** Other harnesses write the same format, and choose for themselves where it leaves a choice. */
export function isOurs({ methodology_version }: Extract): boolean {
  return /aiglab\.\d+$/.test(methodology_version);
}

/** Checks one metric's summary against each measured repetition's value. Which of them count is a judgement, and is given. */
export function summaryProblems(
  stated: { status: string },
  { unit, values: given }: { unit?: string | undefined; values: Value[] },
  excluded: ReadonlySet<number>,
  at: Path,
): Problem[] {
  const values = given
    .filter((own): own is Value & { value: number } => own.value !== null)
    .map(({ repetition, value }) => ({ repetition, value, excluded: excluded.has(repetition) }));
  const head = { status: values.length > 0 ? 'measured' : 'unavailable', ...(unit && { unit }) };
  if (values.length === 0 || stated.status !== head.status) return recomputed(stated, head, at);
  const [all, included] = [values, values.filter((own) => !own.excluded)].map((some) =>
    description(some.map(({ value }) => value)),
  );
  return recomputed(stated, { ...head, values, all, included } satisfies Partial<Record<keyof Summary, unknown>>, at);
}

/** The format divides n, not n - 1. It has no time for the last token, so a rate by the client's clock is as stated. */
function requestRate({ ok, completion_tokens: tokens, decode_ms, decode_tokens_per_s }: ExtractRequest): number | null {
  if (!ok || (tokens ?? 0) < 2) return null;
  return decode_ms === null ? decode_tokens_per_s : perSecond(tokens, decode_ms);
}

function valueIn(id: MetricId, stated: ExtractRepetition, observed: Repetition): number | null {
  if (id === 'decode_tokens_per_s') return median(stated.outcomes.flatMap(({ requests }) => requests.map(requestRate)));
  // The format has no record of a tool step.
  if (id === 'tool_latency_ms') return stated.metrics.tool_latency_ms;
  return formulaFor(id)?.compute(observed) ?? null;
}

function countsOf(part: Pick<Repetition, 'outcomes'>) {
  const requests = requestsIn(part);
  return {
    requests: { requests_failed: requests.filter((own) => !succeeded(own)).length, requests_total: requests.length },
    tasks: {
      tasks_succeeded: part.outcomes.filter(({ failure_category }) => failure_category === null).length,
      tasks_total: part.outcomes.length,
    },
  };
}

function repetitionProblems(stated: ExtractRepetition, observed: Repetition, values: object, at: Path): Problem[] {
  const peakOf = (name: string): object => {
    const samples = observed.series.get(name) ?? [];
    const status = samples.length > 0 ? 'measured' : 'unavailable';
    return { samples: samples.length, status, value_bytes: largest(samples.map(([, bytes]) => bytes)) };
  };
  const { requests, tasks } = countsOf(stated);
  const timed = requestsIn(stated).filter((request) => succeeded(request) && request.ttft_ms !== null);
  const expected = {
    outcomes: stated.outcomes.map(({ failure_category, requests }) => ({
      success: failure_category === null,
      requests: requests.map((request) => ({ decode_tokens_per_s: requestRate(request) })),
    })),
    memory: { peak_rss: peakOf('rss'), peak_phys_footprint: peakOf('phys_footprint') },
    metrics: { ...values, ...requests, ...tasks, ttft_samples: timed.length },
  };
  const isTimed = stated.metrics.tool_latency_ms !== null;
  return [
    ...recomputed(stated, expected, at),
    ...broken(
      [...at, 'metrics'],
      [
        [stated.metrics.tool_calls > 0 && !isTimed, 'tool_calls', 'is not 0, but no call was timed'],
        [
          isTimed && 'tool_latency_ms_reason' in stated.metrics,
          'tool_latency_ms',
          'has a value, and a reason for having none',
        ],
      ],
    ),
  ];
}

/** The repetitions that most metrics leave out, so that the one flag that disagrees is the one that is named. */
export function excludedIn({ metrics: { success_rate, ...others } }: Extract): Set<number> {
  const votes = new Map<number, number>();
  for (const { repetition, excluded } of Object.values(others).flatMap((own) => ('values' in own ? own.values : [])))
    votes.set(repetition, (votes.get(repetition) ?? 0) + (excluded ? 1 : -1));
  return new Set([...votes].flatMap(([repetition, balance]) => (balance > 0 ? repetition : [])));
}

/** Which values are outliers is a judgement, but the file says it twice. */
function outlierProblems(metric: Extract['metrics'][MetricId], at: Path): Problem[] {
  if (metric.status !== 'measured') return [];
  const listed = new Set(metric.outliers);
  const values = metric.values.map(({ repetition }) => ({ outlier: listed.has(repetition) }));
  const outliers = metric.values.flatMap(({ repetition, outlier }) => (outlier ? repetition : []));
  return recomputed(metric, { values, outliers }, at);
}

function totalProblems(extract: Extract): Problem[] {
  const outcomes = extract.repetitions.filter(isMeasured).flatMap((own) => own.outcomes);
  const { requests, tasks } = countsOf({ outcomes });
  const failures = new Map<string, number>();
  for (const { failure_category: category } of outcomes)
    if (category !== null) failures.set(category, (failures.get(category) ?? 0) + 1);
  const { requests_failed: failed, requests_total: all } = requests;
  const { status } = extract.runtime_completion;
  const hasOwnWord = status === 'incomplete' || (failed > 0 && !isOurs(extract));
  const byCategory = <T extends { category: string }>(list: T[]): T[] =>
    list.toSorted((a, b) => (a.category < b.category ? -1 : 1));
  const expected = {
    task_success: { ...tasks, rate: ratio(tasks.tasks_succeeded, tasks.tasks_total) },
    runtime_completion: {
      ...requests,
      status: hasOwnWord ? status : failed === 0 ? 'completed' : failed < all ? 'partial' : 'failed',
    },
    failure_summary: byCategory([...failures].map(([category, count]) => ({ category, count }))),
  };
  return recomputed({ ...extract, failure_summary: byCategory(extract.failure_summary) }, expected, []);
}

/** Names the lowest level's faults first: requests, then repetitions, then the run. */
export function extractFigureProblems(extract: Extract): Problem[] {
  const ids = Object.keys(extract.metrics) as MetricId[];
  const rows = repetitionsOf(extract).map((observed, position) => {
    const stated = extract.repetitions[position] as ExtractRepetition;
    return { stated, observed, values: Object.fromEntries(ids.map((id) => [id, valueIn(id, stated, observed)])) };
  });
  const measured = rows.filter(({ stated }) => isMeasured(stated));
  const excluded = excludedIn(extract);
  const sampled = new Set(extract.repetitions.map(({ phase, index }) => `${phase}-${index}`));
  const strays = Object.keys(extract.memory_samples).filter((key) => !sampled.has(key));
  return [
    ...strays.map((key) => problemAt(['memory_samples', key], 'belongs to no repetition')),
    ...rows.flatMap(({ stated, observed, values }, at) =>
      repetitionProblems(stated, observed, values, ['repetitions', at]),
    ),
    ...ids.flatMap((id) => {
      const values = measured.map((row) => ({ repetition: row.stated.index, value: row.values[id] ?? null }));
      const [metric, at] = [extract.metrics[id], ['metrics', id]];
      const leftOut = id === 'success_rate' ? new Set<number>() : excluded;
      return [
        ...summaryProblems(metric, { unit: formulaFor(id)?.unit, values }, leftOut, at),
        ...outlierProblems(metric, at),
      ];
    }),
    ...totalProblems(extract),
  ];
}
