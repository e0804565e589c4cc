import { CONFIGURATION_METRICS } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import type { Figure, Row } from '../compare/row.ts';
import { remarkList } from '../remarks.ts';
import { ranksOf } from './choices.ts';
import { type Group, groupOf, groupsOf, leadingTest, resultOf, testsOf } from './group.ts';

type MetricKey = Exclude<(typeof CONFIGURATION_METRICS)[number], 'ttft_ms'> | 'cold_ttft_ms';

/** One case at one depth. Each figure is a median, or null with its reason in `unknown`. */
export interface ConfigurationTest extends Pick<Row, 'case' | 'status'>, Record<MetricKey, number | null> {
  depth: number;
  /** The `id` of its row, which has every figure and repetition. */
  row: number;
  spread: Partial<Record<MetricKey, Pick<Figure, 'n' | 'min' | 'max'>>>;
  unknown: Partial<Record<MetricKey, string>>;
}

/** One way to run one model. */
export interface Configuration
  extends Pick<
    Row,
    | 'model'
    | 'quantization'
    | 'runtime'
    | 'runtime_version'
    | 'hardware'
    | 'variant'
    | 'point'
    | 'size_bytes'
    | 'imported'
  > {
  /** The shortest name that tells it from the others. */
  label: string;
  /** The digest of the weights. */
  weights: string | null;
  /** `partial` where some of its tests gave no result. */
  status: 'completed' | 'partial' | 'not_run';
  tests: ConfigurationTest[];
  /** Null unless a measurement of quality is among the inputs. */
  quality: NonNullable<Row['quality']> | null;
  /** By axis: its leading metric over that of the configuration which differs along that axis alone, in the first test. */
  ratios: Record<string, number | null>;
  /** Null where nothing in the table is an alternative to it. */
  unbeaten: boolean | null;
  /** The place in `configurations` of one that beats it. */
  beaten_by: number | null;
  /** Why it is unbeaten, or what the one that beats it does better. */
  why: string[];
  remarks: string[];
}

/** A configuration that nothing else beats. */
export interface Choice extends Pick<Configuration, 'label' | 'model' | 'quantization' | 'runtime' | 'why'> {
  /** Its place in `configurations`. */
  configuration: number;
}

export const metricKeyOf = (id: (typeof CONFIGURATION_METRICS)[number]): MetricKey =>
  id === 'ttft_ms' ? 'cold_ttft_ms' : id;

function testOf(row: ComparedRow): ConfigurationTest {
  const isDone = row.status === 'completed';
  const figures = CONFIGURATION_METRICS.map((id) => ({
    id,
    key: metricKeyOf(id),
    figure: isDone ? row.figures[id] : undefined,
  }));
  const reasonFor = (id: string): string => {
    if (!isDone) return row.cautions[0] ?? row.status;
    return id === 'ttft_ms' && row.cold
      ? 'no prompt is known to have been uncached'
      : (row.absences?.[id] ?? 'the result does not have it');
  };
  return {
    case: row.case,
    depth: row.depth ?? 0,
    status: row.status,
    row: row.id,
    ...(Object.fromEntries(figures.map(({ key, figure }) => [key, figure?.value ?? null])) as Record<
      MetricKey,
      number | null
    >),
    spread: Object.fromEntries(
      figures.flatMap(({ key, figure }) => (figure ? [[key, { n: figure.n, min: figure.min, max: figure.max }]] : [])),
    ),
    unknown: Object.fromEntries(figures.flatMap(({ id, key, figure }) => (figure ? [] : [[key, reasonFor(id)]]))),
  };
}

/** A baseline has 1. `axes` are those of `along`, and with none the row's one ratio is along `vary`. */
function ratiosOf(row: ComparedRow | undefined, axes: readonly string[], vary: string | null): Configuration['ratios'] {
  const valueIn = (own: Pick<ComparedRow, 'baseline' | 'ratio'> | undefined): number | null =>
    own && own.baseline === row?.id ? 1 : (own?.ratio ?? null);
  return axes.length > 0
    ? Object.fromEntries(axes.map((name) => [name, valueIn(row?.along[name])]))
    : { [vary ?? 'baseline']: valueIn(row) };
}

function remarksOfGroup({ tests }: Group): string[] {
  return [...new Set([...tests.values()].filter(({ status }) => status === 'completed').flatMap(remarkList))];
}

/** The groups that `configurations` were made from, in their order. */
export function groupsIn({
  rows,
  configurations,
}: {
  rows: readonly ComparedRow[];
  configurations: readonly Configuration[];
}): Group[] {
  const byId = new Map(rows.map((row) => [row.id, row]));
  return configurations.map(({ label, tests }) =>
    groupOf(label, tests.flatMap(({ row }) => byId.get(row) ?? []) as [ComparedRow]),
  );
}

/** The rows of a comparison, gathered into one entry for each configuration. */
export function configurationsOf(
  rows: readonly ComparedRow[],
  axes: readonly string[],
  vary: string | null,
): { configurations: Configuration[]; choices: Choice[] } {
  const groups = groupsOf(rows);
  const ranks = ranksOf(groups);
  const leading = leadingTest(groups, testsOf(groups));
  const configurations = groups.map((group): Configuration => {
    const {
      model,
      quantization,
      runtime,
      runtime_version,
      hardware,
      variant,
      point,
      size_bytes,
      imported,
      quality = null,
    } = group.first;
    const tests = [...group.tests.values()].sort((a, b) => (a.depth ?? 0) - (b.depth ?? 0)).map(testOf);
    const done = tests.filter(({ status }) => status === 'completed').length;
    const rank = ranks.get(group);
    return {
      ...{ model, quantization, runtime, runtime_version, hardware, variant, point, label: group.label },
      ...{ weights: group.first.conditions.weights, size_bytes, imported },
      status: done === tests.length ? 'completed' : done > 0 ? 'partial' : 'not_run',
      tests,
      quality,
      ratios: ratiosOf(leading && resultOf(group, leading), axes, vary),
      unbeaten: rank ? rank.beatenBy === null : null,
      beaten_by: rank?.beatenBy ? groups.indexOf(rank.beatenBy) : null,
      why: rank?.why ?? [],
      remarks: remarksOfGroup(group),
    };
  });
  const choices = configurations.flatMap(({ unbeaten, label, model, quantization, runtime, why }, configuration) =>
    unbeaten ? { configuration, label, model, quantization, runtime, why } : [],
  );
  return { configurations, choices };
}
