import { PROCESS_SCOPE } from '../analysis/memory.ts';
import { builtInMetric, MOST_DECLARED_SHOWN } from '../analysis/metrics.ts';
import { percent } from '../base/phrases.ts';
import { LOAD_METRICS } from '../interop/importers/load/terms.ts';
import type { RatioAxis } from './compare/along.ts';
import { fieldTitle, fieldValue } from './compare/fields.ts';
import { COMPARED_METRICS, metricIn, metricName } from './compare/figures.ts';
import type { ComparedRow } from './compare/ratios.ts';
import { AXES, CONDITION_NAMES, type Figure, groupByWork, type Row, workOf } from './compare/row.ts';
import { shownAxes } from './labels.ts';
import { shortDigests } from './names.ts';
import { bareValue, formatBytes, timesText } from './numbers.ts';
import { formatDivergence } from './quality.ts';
import { remarksOn } from './remarks.ts';
import type { Rows } from './tables.ts';

/** A column of the comparison, as the terminal, Markdown and the report all show it. */
export interface Column {
  heading: string;
  unit?: string;
  text(row: ComparedRow): string;
  /** Only for a column of figures. */
  value?(row: ComparedRow): number | null | undefined;
}

export const UNKNOWN = '–';
const LONGEST_BASELINE_NAME = 16;

/** A rate that the runtime did not time is marked, and a figure that is not of the runtime's process has its scope. */
export function figureText({ figures }: Row, id: string): string {
  const figure = figures[id];
  const scope = figure?.scope && figure.scope !== PROCESS_SCOPE ? ` ${figure.scope}` : '';
  return figure
    ? `${figure.clock && figure.clock !== 'runtime' ? '~' : ''}${bareValue(figure.value, figure.unit)}${scope}`
    : UNKNOWN;
}

function figureColumn(id: string, unit: string): Column {
  return {
    heading: id === 'aggregate_output_tokens_per_s' ? 'all lanes' : metricName(id),
    ...(!['bytes', 'fraction', 'tokens'].includes(unit) && { unit }),
    text: (row) => figureText(row, id),
    value: (row) => row.figures[id]?.value,
  };
}

const leadOf = (row: ComparedRow): Figure | undefined => (row.metric ? row.figures[row.metric] : undefined);

function spreadText(row: ComparedRow): string {
  const { min = null, max = null, stdev = null, n = 0, unit = '' } = leadOf(row) ?? {};
  const shown = (value: number): string => bareValue(value, unit);
  if (min !== null && max !== null && n !== 1) return `${shown(min)} to ${shown(max)}`;
  return stdev === null ? UNKNOWN : `± ${shown(stdev)}`;
}

const OF_LEADING_METRIC: Column[] = [
  {
    heading: 'spread',
    text: spreadText,
    value: (row) => (leadOf(row)?.stdev ?? Number.NaN) / (leadOf(row)?.value ?? 1),
  },
  {
    heading: 'n',
    text: (row) =>
      String(leadOf(row)?.n ?? (leadOf(row)?.statistic === 'mean' ? 'mean' : leadOf(row) ? 'stated' : UNKNOWN)),
    value: (row) => leadOf(row)?.n,
  },
];

function ratioColumn(
  heading: string,
  read: (row: ComparedRow) => Pick<ComparedRow, 'baseline' | 'ratio'> | undefined,
): Column {
  const isBaseline = (row: ComparedRow): boolean => read(row)?.baseline === row.id;
  const value = (row: ComparedRow): number | null => (isBaseline(row) ? 1 : (read(row)?.ratio ?? null));
  const text = (row: ComparedRow): string => {
    const ratio = value(row);
    return isBaseline(row) ? 'baseline' : ratio === null ? UNKNOWN : timesText(ratio);
  };
  return { heading, text, value };
}

/** One for each axis along which there are ratios, named for its baseline where that is short. */
export function ratioColumns(axes: readonly RatioAxis[]): Column[] {
  if (axes.length === 0) return [ratioColumn('ratio', (row) => row)];
  return axes.map(({ name, baseline }) => {
    const value = name === 'variant' || AXES.some((axis) => axis === name) ? baseline : `${name}=${baseline}`;
    return ratioColumn(value.length > LONGEST_BASELINE_NAME ? `by ${name}` : `vs ${value}`, ({ along }) => along[name]);
  });
}

export const SIZE_COLUMN: Column = {
  heading: 'size',
  text: ({ size_bytes }) => (size_bytes === null ? UNKNOWN : formatBytes(size_bytes)),
  value: ({ size_bytes }) => size_bytes,
};

export const QUALITY_COLUMNS: Column[] = [
  {
    heading: 'KL',
    text: ({ quality }) =>
      !quality ? UNKNOWN : quality.is_reference ? 'reference' : formatDivergence(quality.kl.mean),
    value: ({ quality }) => quality?.kl.mean,
  },
  {
    heading: 'same top',
    text: ({ quality }) => (quality && !quality.is_reference ? percent(quality.same_top) : UNKNOWN),
    value: ({ quality }) => quality?.same_top,
  },
];

/** The built-in metrics that are always compared, and then any that the user named or declared. */
function metricsOf(rows: readonly ComparedRow[]): string[] {
  return [...new Set([...COMPARED_METRICS, ...rows.flatMap(({ figures }) => Object.keys(figures))])];
}

/** The columns that say something about these rows. */
export function columnsFor(rows: readonly ComparedRow[], axes: readonly RatioAxis[] = []): Column[] {
  const leading = [...new Set(rows.flatMap(({ metric }) => metric ?? []))];
  const hasLanes = rows.some(
    ({ conditions, figures }) => conditions.concurrency !== '1' && figures.aggregate_output_tokens_per_s,
  );
  const declared = metricsOf(rows).filter((id) => !builtInMetric(id) && !LOAD_METRICS.some((own) => own.id === id));
  const isMac = rows.some(({ settings }) => settings.os?.startsWith('macOS'));
  const redundant = [
    ...leading,
    ...(hasLanes ? [] : ['aggregate_output_tokens_per_s']),
    ...(!isMac && rows.every(({ figures }) => figures.peak_rss_bytes) ? ['peak_phys_footprint_bytes'] : []),
    ...(isMac ? [] : ['peak_memory_bytes']),
    // Percentiles, and the requests that they are over, have a table of their own.
    ...LOAD_METRICS.filter(
      ({ id, unit }) => unit !== 'requests/s' && rows.every((row) => row.imported || !row.figures[id]),
    ).map(({ id }) => id),
    ...(declared.length > MOST_DECLARED_SHOWN ? declared : []),
  ];
  const columnOf = (id: string): Column => figureColumn(id, metricIn(rows, id).unit);
  const workloadText = (row: ComparedRow): string => row.conditions.workload?.replace(/ sha256:\w+$/, '') ?? 'unknown';
  const mixesWorkloads = groupByWork(rows).some((own) => new Set(own.map(workloadText)).size > 1);
  const columns: Column[] = [
    { heading: 'case', text: (row) => workOf(row) ?? UNKNOWN },
    ...shownAxes(rows).map((axis) => ({
      heading: axis,
      text: (row: ComparedRow) => fieldValue(row, axis) ?? 'unknown',
    })),
    ...(mixesWorkloads ? [{ heading: 'workload', text: workloadText }] : []),
    { heading: 'variant', text: ({ variant }) => variant ?? UNKNOWN },
    ...Object.keys(rows[0]?.shown ?? {}).map((name) => ({
      heading: fieldTitle(name),
      text: ({ shown }: ComparedRow) => shortDigests(shown?.[name] ?? 'unknown'),
    })),
    ...(new Set(rows.map(({ size_bytes }) => size_bytes)).size > 1 ? [SIZE_COLUMN] : []),
    ...leading.map(columnOf),
    ...OF_LEADING_METRIC,
    ...ratioColumns(axes),
    ...metricsOf(rows)
      .filter((id) => !redundant.includes(id))
      .map(columnOf),
    ...QUALITY_COLUMNS,
    {
      heading: 'tasks right',
      text: ({ tasks }) => (tasks ? `${Number(tasks.right.toFixed(1))} of ${tasks.tasks}` : UNKNOWN),
      value: ({ tasks }) => tasks?.rate,
    },
    { heading: 'confidence', text: ({ confidence }) => confidence ?? UNKNOWN },
    { heading: 'remarks', text: remarksOn },
  ];
  return columns.filter(({ text }) => rows.some((row) => ![UNKNOWN, ''].includes(text(row))));
}

export function headingOf({ heading, unit }: Column): string {
  return unit ? `${heading}, ${unit}` : heading;
}

/** Every field at full precision, with a column for each built-in metric that is always compared, known or not. */
export function dataRows(rows: readonly ComparedRow[], axes: readonly RatioAxis[] = []): Rows {
  const metrics = metricsOf(rows);
  const names = [
    'id',
    'source',
    'imported',
    'status',
    ...AXES,
    'runtime_version',
    'experiment',
    'variant',
    'point',
    'case',
    'depth',
  ] as const;
  const results = ['metric', 'baseline', 'ratio', 'confidence'] as const;
  const parts = ['statistic', 'n', 'min', 'max', 'stdev', 'clock'] as const;
  const fixed: string[] = [...names, ...CONDITION_NAMES, ...results];
  const added = Object.keys(rows[0]?.shown ?? {}).filter((name) => !fixed.includes(name));
  return [
    [
      ...names,
      ...CONDITION_NAMES,
      ...metrics,
      'tasks_right',
      'tasks',
      ...results,
      ...parts,
      'remarks',
      'power_scope',
      'size_bytes',
      'kl_mean',
      'same_top',
      ...axes.map(({ name }) => `ratio_${name}`),
      ...added,
    ],
    ...rows.map((row) => [
      ...names.map((name) => row[name]),
      ...CONDITION_NAMES.map((name) => row.conditions[name]),
      ...metrics.map((id) => row.figures[id]?.value ?? null),
      row.tasks?.right ?? null,
      row.tasks?.tasks ?? null,
      ...results.map((name) => row[name]),
      ...parts.map((part) => leadOf(row)?.[part] ?? null),
      remarksOn(row),
      row.figures.mean_power_w?.scope ?? null,
      row.size_bytes,
      row.quality?.kl.mean ?? null,
      row.quality?.same_top ?? null,
      ...axes.map(({ name }) => row.along[name]?.ratio ?? null),
      ...added.map((name) => row.shown?.[name] ?? null),
    ]),
  ];
}
