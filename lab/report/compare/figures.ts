import {
  builtInMetric,
  isSupported,
  METRICS,
  type Metric,
  type MetricId,
  metricsWith,
} from '../../analysis/metrics.ts';
import { includedOf, type Repetition } from '../../analysis/repetition.ts';
import { summarise } from '../../analysis/summary.ts';
import { signedPercent } from '../../base/phrases.ts';
import { LOAD_METRICS } from '../../interop/importers/load/terms.ts';
import type { CustomMetric } from '../../record/generated/identity.ts';
import type { Clock, Figure, Row } from './row.ts';

export const RATES: readonly MetricId[] = ['decode_tokens_per_s', 'prefill_tokens_per_s'];
export const REQUEST_SPEEDS: readonly MetricId[] = [...RATES, 'ttft_ms'];

/** What the row of a configuration shows of each test. */
export const CONFIGURATION_METRICS = [
  'decode_tokens_per_s',
  'prefill_tokens_per_s',
  'ttft_ms',
  'peak_memory_bytes',
  'peak_gpu_memory_bytes',
  'energy_j_per_token',
] as const satisfies MetricId[];

/** The first of these that rows have is the one that their ratio shows. */
export const SPEEDS: readonly string[] = [...REQUEST_SPEEDS, 'aggregate_output_tokens_per_s'];

const compared = Object.values(METRICS).flatMap(({ id, compared }) => (compared ? id : []));
export const COMPARED_METRICS: readonly string[] = [...new Set([...SPEEDS, ...compared])];

/** Those that are always compared, and those that the user `named`. */
export function comparedMetrics(named: readonly string[], declared?: readonly CustomMetric[]): Metric[] {
  return metricsWith(declared).filter(({ id, compared }) => compared || named.includes(id));
}

const labelOf = (id: string): string => (builtInMetric(id) ?? LOAD_METRICS.find((own) => own.id === id))?.label ?? id;

/** Rows describe their own metrics, since a user may have declared them. */
export function metricIn(rows: readonly Row[], id: string): Pick<Metric, 'label' | 'unit' | 'direction'> {
  const { unit = '', direction = null } = rows.find(({ figures }) => figures[id])?.figures[id] ?? {};
  const builtIn = builtInMetric(id);
  return builtIn && (unit === '' || !builtIn.mayBeDeclared) ? builtIn : { label: labelOf(id), unit, direction };
}

export function figureOf(
  metric: Metric,
  repetitions: readonly Repetition[],
  excluded: ReadonlySet<number>,
): Figure | undefined {
  const summary = summarise(metric, repetitions, excluded);
  if (summary.status !== 'measured' || summary.included.median === null) return undefined;
  const { unit, direction, drift, included, scope } = summary;
  const { n, min, max, stdev } = included;
  const value = summary.included.median;
  const slots = new Map(repetitions.map(({ index, slot }) => [index, slot]));
  const values = summary.values.map((point) => ({ ...point, slot: slots.get(point.repetition) ?? point.repetition }));
  const supported = isSupported(metric, includedOf(repetitions, excluded));
  const spread = { n, min, max, stdev };
  return {
    value,
    unit,
    direction,
    supported,
    statistic: 'median',
    ...spread,
    clock: null,
    ...(scope && { scope }),
    drift,
    values,
  };
}

/** Gives each rate its clock. Where the runtime did not time the prefill, the client's figure stands in. */
export function collectFigures(
  metrics: readonly Metric[],
  read: (metric: Metric) => Figure | undefined,
  decodeClock: Clock | null,
): Row['figures'] {
  const timedBy = (clock: Clock | null, figure: Figure | undefined): Figure | undefined =>
    figure && { ...figure, clock };
  const figure = (metric: Metric): Figure | undefined => {
    if (metric === METRICS.decode_tokens_per_s) return timedBy(decodeClock, read(metric));
    if (metric !== METRICS.prefill_tokens_per_s) return read(metric);
    return timedBy('runtime', read(metric)) ?? timedBy('client', read(METRICS.stream_prefill_tokens_per_s));
  };
  const figures = metrics.map((metric) => [metric.id, figure(metric)]).filter(([, value]) => value);
  // Without a prototype, a user's metric may be named `constructor`.
  return Object.assign(Object.create(null), Object.fromEntries(figures));
}

export function figureCautions(figures: Row['figures']): string[] {
  return Object.entries(figures).flatMap(([id, { supported, drift, values }]) => [
    ...(supported ? [] : [`${metricName(id)} contradicted by the lab's clock`]),
    ...(drift?.drifting && builtInMetric(id)?.watched
      ? [`${metricName(id)} drifts ${signedPercent(drift.change, 0)}`]
      : []),
    ...(id === METRICS.decode_tokens_per_s.id && values.some(({ outlier, excluded }) => outlier && !excluded)
      ? [`${metricName(id)} has an outlier`]
      : []),
  ]);
}

/** A metric's label inside a sentence. */
export function metricName(id: string): string {
  const label = labelOf(id);
  return label.charAt(0).toLowerCase() + label.slice(1);
}
