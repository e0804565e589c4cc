import type { CaseSummary, Summaries, Summary, UnavailableSummary } from '../record/generated/detail.ts';
import { latenciesOf } from './latencies.ts';
import { isSupported, METRICS, type Metric, metricValue } from './metrics.ts';
import { includedOf, measuredOf, type Repetition } from './repetition.ts';
import { scopeOf, scopesOf } from './scope.ts';
import { describe } from './statistics/describe.ts';
import { fitDrift } from './statistics/drift.ts';
import { medianInterval } from './statistics/median-interval.ts';
import { flagOutliers } from './statistics/outliers.ts';

/** One metric over the measured repetitions. `excluded` holds repetition indices. */
export function summarise(
  metric: Metric,
  repetitions: readonly Repetition[],
  excluded: ReadonlySet<number>,
): Summary | UnavailableSummary {
  const measured = measuredOf(repetitions);
  const points = measured
    .map((repetition) => ({ repetition: repetition.index, value: metricValue(metric, repetition) }))
    .filter((point): point is { repetition: number; value: number } => point.value !== null);
  if (points.length === 0) {
    const [first] = measured;
    const reason = first ? (metric.reason?.(first) ?? metric.absence) : 'no measured repetition finished';
    return { status: 'unavailable', unit: metric.unit, reason };
  }
  const scope = scopeOf(metric, measured);
  if (metric.needsOneScope && scopesOf(metric, measured).length > 1)
    return { status: 'unavailable', unit: metric.unit, reason: `the repetitions have different scopes, ${scope}` };
  const all = points.map(({ value }) => value);
  const outliers = flagOutliers(all);
  const values = points.map(({ repetition, value }, at) => ({
    // Leaving out the repetitions in which requests failed would flatter the success rate.
    excluded: metric !== METRICS.success_rate && excluded.has(repetition),
    outlier: outliers[at] === true,
    repetition,
    value,
  }));
  const included = values.filter((point) => !point.excluded);
  const includedValues = included.map(({ value }) => value);
  return {
    status: 'measured',
    unit: metric.unit,
    ...(scope && { scope }),
    direction: metric.direction,
    all: describe(all),
    included: describe(includedValues),
    interval: medianInterval(includedValues),
    drift: fitDrift(included.map(({ repetition, value }) => ({ order: repetition, value }))),
    values,
  };
}

export function summariseAll(
  metrics: readonly Metric[],
  repetitions: readonly Repetition[],
  excluded: ReadonlySet<number>,
): Summaries {
  return Object.fromEntries(metrics.map((metric) => [metric.id, summarise(metric, repetitions, excluded)]));
}

export function measuredSummary(summaries: Summaries, id: string): Summary | undefined {
  const summary = summaries[id];
  return summary?.status === 'measured' ? summary : undefined;
}

export interface Spread {
  median: number;
  min: number;
  max: number;
  n: number;
}

export function spreadIn(summaries: Summaries, id: string): Spread | null {
  const { median = null, min = null, max = null, n = 0 } = measuredSummary(summaries, id)?.included ?? {};
  return median === null || min === null || max === null ? null : { median, min, max, n };
}

/** The names of the cases, or none where all tasks are of one. Beside named cases, a task without one is its own. */
export function casesOf(repetitions: readonly Repetition[]): string[] {
  const outcomes = repetitions.flatMap((repetition) => repetition.outcomes);
  if (outcomes.every((outcome) => outcome.case === null)) return [];
  const names = new Set(outcomes.map((outcome) => outcome.case ?? outcome.task_id));
  return names.size > 1 ? [...names] : [];
}

export function narrowToCase(repetition: Repetition, name: string): Repetition {
  return {
    ...repetition,
    outcomes: repetition.outcomes.filter((outcome) => (outcome.case ?? outcome.task_id) === name),
  };
}

export function summariseCases(
  metrics: readonly Metric[],
  repetitions: readonly Repetition[],
  excluded: ReadonlySet<number>,
): CaseSummary[] {
  const byCase = metrics.filter((metric) => metric.byCase);
  return casesOf(repetitions).map((name) => {
    const narrowed = repetitions.map((repetition) => narrowToCase(repetition, name));
    const percentiles = latenciesOf(includedOf(narrowed, excluded));
    return { case: name, metrics: summariseAll(byCase, narrowed, excluded), percentiles };
  });
}

/** The metrics that the lab's clock does not bear out, over the whole run or in one of its cases. */
export function unsupportedMetrics(
  metrics: readonly Metric[],
  repetitions: readonly Repetition[],
  excluded: ReadonlySet<number>,
): Metric[] {
  const included = includedOf(repetitions, excluded);
  const parts = [included, ...casesOf(included).map((name) => included.map((own) => narrowToCase(own, name)))];
  return metrics.filter((metric) => parts.some((part) => !isSupported(metric, part)));
}
