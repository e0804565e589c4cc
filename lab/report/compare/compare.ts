import { EXIT, type ExitCode, LabError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { count } from '../../base/phrases.ts';
import type { Observed } from '../../base/progress.ts';
import { suggest } from '../../base/suggest.ts';
import type { Auditor } from '../../review/audit-rule.ts';
import { type Choice, type Configuration, configurationsOf } from '../configurations/configurations.ts';
import { withLabels } from '../load/curves.ts';
import { addRatiosAlong, type RatioAxis } from './along.ts';
import { arranged, filtered, metricId, metricNamed } from './arrange.ts';
import { varyingAxes, withOneNamePerDigest } from './differences.ts';
import { fieldNamed, fieldNames, fieldValue } from './fields.ts';
import { metricName, RATES } from './figures.ts';
import { type Inputs, readInputs } from './inputs.ts';
import { withQuality } from './quality.ts';
import { type ComparedRow, withRatios } from './ratios.ts';
import { AXES, CONDITION_NAMES, type Row } from './row.ts';

export interface CompareOptions extends Observed {
  /** The field along which ratios are given. It is inferred where only one of hardware, runtime, model and quantization differs. */
  vary?: string;
  /** Fields that get a column of their own, such as date, runtime_version, a setting or a label. */
  show?: readonly string[];
  /** The label, or other field, that names each result in a history. Its run id by default. */
  by?: string;
  /** A value along that axis, a variant, a run's id or a path. The first result by default. */
  baseline?: string;
  /** The metric of each row's `ratio`: an id, built in or declared, or decode, prefill, ttft or memory. */
  metric?: string;
  /** Each is `FIELD=TEXT` or `FIELD!=TEXT`, and a row must pass all. */
  filter?: readonly string[];
  /** A policy file. What it refuses is left out, and listed in `rejected`. */
  policy?: string;
  auditor?: Auditor;
  group?: string;
  sort?: string;
  /** Keep sampled series in `sources`, as a report needs. */
  samples?: boolean;
}

export interface ComparisonTable extends Inputs {
  schema: 'aiglab.comparison/1';
  /** No input failed verification or was unreadable. */
  ok: boolean;
  vary: string | null;
  by?: string;
  /** Where several things vary and `vary` names none: the axes of each row's `along`. */
  axes: RatioAxis[];
  rows: ComparedRow[];
  /** The same rows, gathered into one entry for each way to run a model. */
  configurations: Configuration[];
  /** The configurations that nothing else beats, and why. */
  choices: Choice[];
  /** What holds for the table as a whole. */
  notes: string[];
}

const HAVE_COLUMNS: readonly string[] = [...AXES, 'case', 'variant', 'confidence'];

function notesOn(rows: readonly ComparedRow[], vary: string | null, along: readonly RatioAxis[]): string[] {
  const varied = [vary, ...along.map(({ name }) => name)];
  const distinct = (read: (row: Row) => unknown): number => new Set(rows.map(read).filter(Boolean)).size;
  const axes = varyingAxes(rows);
  const ours = rows.filter(({ imported }) => !imported);
  // A deeper prompt needs a larger context.
  const depths = groupBy(ours, ({ depth }) => String(depth ?? 0));
  const conditions = CONDITION_NAMES.filter(
    (name) =>
      !varied.includes(name) && (name !== 'weights' || !(varied.includes('model') || varied.includes('quantization'))),
  ).filter((name) =>
    (name === 'context' ? depths : [ours]).some(
      (own) => new Set(own.flatMap((row) => row.conditions[name] ?? [])).size > 1,
    ),
  );
  const mixed = RATES.filter(
    (id) => distinct((row) => row.figures[id]?.clock) > 1 || rows.some((row) => row.figures[id]?.clock === 'mixed'),
  );
  const imported = rows.filter((row) => row.imported).length;
  return [
    vary === null &&
      along.length === 0 &&
      axes.length > 1 &&
      `The results differ in ${axes.join(', ')}, and no two comparable ones in just one of those.`,
    conditions.length > 0 && `The runs do not all have the same ${conditions.join(', ').replace('_', ' ')}.`,
    mixed.length > 0 &&
      `This table mixes clocks: of the ${mixed.map(metricName).join(' and ')} rates, some are by the runtime's clock, and those marked ~ by the client's.`,
    (along.length > 0 || rows.some(({ ratio }) => ratio !== null)) &&
      "Ratios describe separate runs, and are no verdict. Only an experiment's interleaved pairs earn one.",
    imported > 0 &&
      `${count(imported, 'row')} ${imported === 1 ? 'is' : 'are'} imported and unverified: the figures are only what another tool's file says.`,
  ].filter((note) => note !== false);
}

/** Verifies runs, extracts, experiments, archives and imports, and sets them side by side. A bad input stops no other. */
export async function compare(paths: readonly string[], options: CompareOptions = {}): Promise<ComparisonTable> {
  const { baseline, filter = [], sort, samples = false, policy, auditor, signal, onProgress } = options;
  const named = [options.metric ?? [], sort ?? []].flat().map(metricId);
  const { qualities, ...inputs } = await readInputs(paths, {
    named,
    keepsSamples: samples,
    policy,
    auditor,
    signal,
    onProgress,
  });
  const fields = fieldNames(inputs.rows);
  const isUnknown = options.vary !== undefined && !fields.has(options.vary);
  const hint = isUnknown ? suggest(options.vary ?? '', [...fields.keys()]) : '';

  if (inputs.rows.length + inputs.load_tests.length === 0) {
    const code = inputs.rejected.some(({ reason }) => reason === 'failed_verification')
      ? 'verification_failed'
      : 'unreadable_input';
    const message = inputs.rejected.map((input) => input.message).join('\n') || 'The inputs hold no finished result.';
    const remedy = 'Nothing is left to compare. Name runs, extracts, archives or result files.';
    throw new LabError(code, message, isUnknown ? `${remedy} Check --vary too. ${hint}` : remedy);
  }
  if (isUnknown) throw new LabError('bad_usage', `There is no axis named "${options.vary}".`, hint);
  const varied = fields.get(options.vary ?? '');
  const asked = (options.show ?? [])
    .flatMap((list) => list.split(','))
    .map((name) => fieldNamed('--show', name.trim(), inputs.rows));
  const naming = varied && !HAVE_COLUMNS.includes(varied) ? varied : undefined;
  const by =
    options.by === undefined
      ? naming
      : (fields.get(`label.${options.by}`) ?? fieldNamed('--by', options.by, inputs.rows));
  const added = naming ? [naming, ...asked] : asked;
  const withShown = (row: Row): Row =>
    added.length === 0
      ? row
      : { ...row, shown: Object.fromEntries(added.map((name) => [name, fieldValue(row, name)])) };
  const [passing, curves] = filtered(filter, withOneNamePerDigest(inputs.rows), inputs.load_tests);
  const { rows: kept, notes: qualityNotes } = withQuality(passing.map(withShown), qualities);
  if (kept.length + curves.length === 0) {
    throw new LabError(
      'bad_usage',
      `None of the ${count(inputs.rows.length + inputs.load_tests.length, 'row')} passes the filter.`,
      'Run without --filter to see their values.',
    );
  }
  const axes = varyingAxes(kept);
  const vary = varied ?? (axes.length === 1 ? axes[0] : null) ?? null;
  const metric = options.metric === undefined ? undefined : metricNamed(options.metric, inputs.rows);
  const pathsById = new Map(inputs.sources.map(({ id, path }) => [id, path]));
  const compared = withRatios(kept, { vary, baseline, metric }, pathsById);
  const along = addRatiosAlong(compared, { vary: varied ?? null, baseline }, pathsById);
  const rows = arranged(compared, inputs.rows, options.group, sort);
  const isRearranged = sort !== undefined || (options.group ?? 'case') !== 'case';
  const shown = new Set(rows.flatMap(({ source, experiment, quality }) => [source, experiment, quality?.source]));
  return {
    schema: 'aiglab.comparison/1',
    ok: inputs.rejected.length === 0,
    vary,
    ...(by !== undefined && { by }),
    notes: notesOn(
      rows.filter(({ status }) => status === 'completed'),
      vary,
      along,
    ).concat(qualityNotes),
    ...inputs,
    axes: along,
    rows,
    ...configurationsOf(
      isRearranged ? rows : compared,
      along.map(({ name }) => name),
      vary,
    ),
    load_tests: withLabels(curves),
    sources: inputs.sources.filter(({ id }) => shown.has(id)),
    judgements: inputs.judgements.filter(({ id }) => shown.has(id)),
  };
}

export function exitCodeOfComparison({ rejected }: ComparisonTable): ExitCode {
  if (rejected.some(({ reason }) => reason === 'failed_verification')) return EXIT.no;
  return rejected.length > 0 ? EXIT.usage : EXIT.done;
}
