import { LabError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { suggest } from '../../base/suggest.ts';
import { nameKey } from '../names.ts';
import { contrastOf } from './contrast.ts';
import { comparableGroups, type Differences, differencesOf } from './differences.ts';
import { fieldValue } from './fields.ts';
import { SPEEDS } from './figures.ts';
import { AXES, groupByWork, type Row } from './row.ts';

export interface ComparedRow extends Row, Differences {
  /** Unique among the rows of a comparison. */
  id: number;
  /** The `id` of the row that it is set against: its own for a baseline, and null where it has none. */
  baseline: number | null;
  /** The metric of `ratio`. */
  metric: string | null;
  /** This row over its baseline. It describes separate runs, and is no verdict. */
  ratio: number | null;
  ratios: Record<string, number>;
  /** By axis, where several vary: this row over the one that differs from it along that axis alone. */
  along: Record<string, Pick<ComparedRow, 'baseline' | 'ratio' | 'ratios'>>;
}

export interface RatioOptions {
  vary: string | null;
  baseline?: string;
  metric?: string;
}

/** Past this many unlike baselines, a row without an exact match is set against one of the first. */
const MOST_CANDIDATES = 16;

/** Which rows may be baselines: those that the user names, or else those that are like the first comparable one along the axis. */
function baselineTest(
  rows: readonly Row[],
  { vary, baseline }: RatioOptions,
  paths: Map<string, string>,
): (row: Row) => boolean {
  const first = comparableGroups(rows)[0]?.[0];
  if (baseline === undefined)
    return (row) => !vary || !first || nameKey(fieldValue(row, vary) ?? '') === nameKey(fieldValue(first, vary) ?? '');
  const wanted = nameKey(baseline.replace(/[/\\]+$/, ''));
  const names = (row: Row): (string | null | undefined)[] =>
    (vary ? [vary] : AXES)
      .flatMap((axis) => [axis === 'runtime' ? row.runtime : null, fieldValue(row, axis)])
      .concat(row.variant);
  const places = (row: Row): (string | undefined)[] => [row.source, paths.get(row.source)?.replace(/[/\\]+$/, '')];
  const tests = [
    (row: Row) => [...names(row), ...places(row)].some((name) => name && nameKey(name) === wanted),
    ...[names, places].map((read) => (row: Row) => read(row).some((name) => name && nameKey(name).includes(wanted))),
  ];
  const test = tests.find((candidate) => rows.some(candidate));
  if (test) return test;
  const choices = [...new Set(rows.map((row) => (vary && fieldValue(row, vary)) ?? row.variant ?? row.source))];
  throw new LabError('bad_usage', `No result matches the baseline "${baseline}".`, suggest(baseline, choices));
}

function setAgainst(row: ComparedRow, baseline: ComparedRow, vary: string | null): void {
  row.baseline = baseline.id;
  if (row !== baseline) Object.assign(row, contrastOf(row, baseline, vary ? [vary] : [], row.metric));
}

function compareWithin(
  rows: ComparedRow[],
  isBaseline: (row: Row) => boolean,
  { vary, baseline, metric }: RatioOptions,
): void {
  const shown = metric ?? SPEEDS.find((id) => rows.some(({ figures }) => figures[id])) ?? null;
  for (const row of rows) row.metric = shown;
  const allowed = rows.filter((row) => isBaseline(row) && shown && row.figures[shown]);
  const candidates = vary === null && baseline === undefined ? allowed.slice(0, 1) : allowed;
  const likeness = (row: Row): string =>
    JSON.stringify([AXES.map((axis) => axis !== vary && row[axis]), row.conditions, row.variant]);
  const alike = new Map(groupBy(candidates, likeness).map(([first]) => [likeness(first), first]));
  const unlike = [...alike.values()].slice(0, MOST_CANDIDATES);
  const distance = (row: Row, other: Row): number => differencesOf(row, other, vary ? [vary] : []).differs.length;
  for (const row of rows.length > 1 ? rows : []) {
    const nearest =
      alike.get(likeness(row)) ??
      unlike.map((other) => [distance(row, other), other] as const).sort(([a], [b]) => a - b)[0]?.[1];
    if (nearest) setAgainst(row, nearest, vary);
  }
}

/** Sets each row against the baseline that is most like it, among the rows that did the same work. */
export function withRatios(rows: readonly Row[], options: RatioOptions, paths: Map<string, string>): ComparedRow[] {
  const compared = rows.map(
    (row, id): ComparedRow => ({
      id,
      ...row,
      baseline: null,
      metric: null,
      ratio: null,
      ratios: {},
      along: {},
      differs: [],
      caveats: [],
    }),
  );
  const completed = compared.filter(({ status }) => status === 'completed');
  if (completed.length === 0) return compared;
  const isBaseline = baselineTest(completed, options, paths);
  for (const group of groupByWork(completed)) compareWithin(group, isBaseline, options);
  return compared;
}
