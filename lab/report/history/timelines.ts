import { median } from 'simple-statistics';
import { builtInMetric, type Metric } from '../../analysis/metrics.ts';
import { changePoints } from '../../analysis/statistics/change-points.ts';
import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import { fieldTitle, fieldValue } from '../compare/fields.ts';
import { metricIn } from '../compare/figures.ts';
import { completedRows, knownTexts, type Row, workOf } from '../compare/row.ts';
import { shortDigests } from '../names.ts';

export interface Point {
  /** The label's value, or the run's id. */
  name: string;
  run_id: string;
  date: string;
  value: number;
  cautions: string[];
}

export interface Change {
  metric: string;
  /** The names of the last result at the old level, and of the first at the new one. */
  before: string;
  after: string;
  /** Of the medians of the two levels, new over old. */
  ratio: number;
  before_median: number;
  after_median: number;
  /** The place of `after` among the points of its timeline. */
  index: number;
  date: string;
  series: string;
  /** What else differs between those two results. Null is unknown. */
  also_changed: { field: string; before: string | null; after: string | null }[];
}

/** One metric of the same work on the same machine, by date. */
export interface Timeline extends Pick<Metric, 'unit' | 'direction'> {
  series: string;
  metric: string;
  points: Point[];
  changes: Change[];
}

/** Results that differ in these are not one series. Weights, context and offload may change unasked, and so stay in it. */
const SERIES_FIELDS = ['workload', 'concurrency', 'cache', 'sampling', 'output_limit'] as const;

function subjectOf(row: Row): string {
  const workload = row.conditions.workload?.split(' ', 1)[0];
  const parts = [
    row.hardware ?? 'unknown hardware',
    joined([row.model, row.quantization]),
    row.runtime,
    workload,
    workOf(row),
    row.variant,
  ];
  return joined(parts, ' · ') ?? '';
}

function seriesOf(rows: readonly Row[]): { series: string; rows: Row[] }[] {
  return groupBy(rows, subjectOf).flatMap((alike) => {
    const telling = SERIES_FIELDS.filter((name) => new Set(alike.map(({ conditions }) => conditions[name])).size > 1);
    const titleOf = (row: Row): string =>
      [subjectOf(row), ...telling.map((name) => `${fieldTitle(name)} ${row.conditions[name] ?? 'unknown'}`)].join(
        ' · ',
      );
    return groupBy(alike, titleOf).map((own) => ({ series: shortDigests(titleOf(own[0])), rows: own }));
  });
}

function alsoChanged(rows: [Row, Row], metric: string, by: string | undefined): Change['also_changed'] {
  const [before = {}, after = {}] = rows.map(({ runtime_version, software, conditions, settings, figures }) =>
    knownTexts({ runtime_version, ...software, ...conditions, ...settings, clock: figures[metric]?.clock }),
  );
  return Object.keys({ ...before, ...after })
    .filter((field) => field !== by && before[field] !== after[field])
    .map((field) => ({ field, before: before[field] ?? null, after: after[field] ?? null }));
}

/** Figures of different units or scopes have no ratio, so each kind has a timeline of its own. */
function timelinesOfMetric(series: string, rows: Row[], metric: string, by: string | undefined): Timeline[] {
  const kindOf = ({ figures }: Row): string => joined([figures[metric]?.scope, figures[metric]?.unit], ', ') ?? '';
  const kinds = groupBy(
    rows.filter(({ figures }) => figures[metric]?.supported),
    kindOf,
  );
  return kinds.map((own) => timelineOf(kinds.length > 1 ? `${series} · ${kindOf(own[0])}` : series, own, metric, by));
}

function timelineOf(series: string, rows: Row[], metric: string, by: string | undefined): Timeline {
  const { unit, direction } = metricIn(rows, metric);
  const points = rows.map(
    (row): Point => ({
      name: (by && fieldValue(row, by)) ?? row.source,
      run_id: row.source,
      date: row.date ?? '',
      value: row.figures[metric]?.value ?? 0,
      cautions: row.cautions,
    }),
  );
  const values = points.map(({ value }) => value);
  // A step is a ratio, and 0 has none.
  const steps = values.every((value) => value > 0) ? changePoints(values) : [];
  const changes = steps.map((index, at): Change => {
    const [before, after] = points.slice(index - 1, index + 1) as [Point, Point];
    const [before_median, after_median] = [
      median(values.slice(steps[at - 1] ?? 0, index)),
      median(values.slice(index, steps[at + 1])),
    ];
    return {
      ...{ metric, before: before.name, after: after.name, ratio: after_median / before_median },
      ...{ before_median, after_median, index, date: after.date, series },
      also_changed: alsoChanged(rows.slice(index - 1, index + 1) as [Row, Row], metric, by),
    };
  });
  return { series, metric, unit, direction, points, changes };
}

/** Imports have no date, and a run that failed an identity check measured something else. */
export function datedRows<T extends Row>(rows: readonly T[]): T[] {
  return completedRows(rows).filter(({ date, is_sound }) => date !== null && is_sound);
}

/** For each series: `metric`, or else the main metrics and those that the user declared. */
export function timelinesOf(rows: readonly Row[], by?: string, metric?: string): Timeline[] {
  const keyOf = ({ date, source }: Row): string => `${date} ${source}`;
  const dated = datedRows(rows).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const isFollowed = (id: string): boolean =>
    metric ? id === metric : !builtInMetric(id) || !!builtInMetric(id)?.watched;
  return seriesOf(dated).flatMap(({ series, rows: own }) =>
    [...new Set(own.flatMap(({ figures }) => Object.keys(figures)))]
      .filter(isFollowed)
      .flatMap((id) => timelinesOfMetric(series, own, id, by)),
  );
}
