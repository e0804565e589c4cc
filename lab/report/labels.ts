import { axisValue, shortDigests } from '../compare/differences.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { AXES, type Axis, type Judgement, joined, type Row, workOf } from '../compare/row.ts';
import { groupBy } from '../format/group.ts';

export function completedRows<T extends Row>(rows: readonly T[]): T[] {
  return rows.filter(({ status }) => status === 'completed');
}

const varies = (rows: readonly Row[], read: (row: Row) => unknown): boolean => new Set(rows.map(read)).size > 1;

/** The axes that need a column or a place in a label, since the rows do not all agree on them. */
export function shownAxes(rows: readonly Row[]): Axis[] {
  return AXES.filter((axis) => varies(rows, (row) => axisValue(row, axis)));
}

/** What all the rows have in common, as a phrase. */
export function sharedPhrase(rows: readonly Row[]): string | null {
  const [first] = rows;
  const shown = shownAxes(rows);
  const shared = (axis: Axis): string | null => (first && !shown.includes(axis) ? axisValue(first, axis) : null);
  const workload =
    first?.imported || varies(rows, (row) => row.conditions.workload)
      ? null
      : first?.conditions.workload?.split(' ', 1)[0];
  return joined(
    [
      joined([shared('model'), shared('quantization')]),
      shared('runtime'),
      shared('hardware'),
      workload && `workload ${workload}`,
    ],
    ' · ',
  );
}

/** The shortest names that tell rows of the same work apart, by row id. */
export function labelsOf(rows: readonly ComparedRow[]): Map<number, string> {
  const shown = shownAxes(rows);
  const needsVersion = groupBy(rows, (row) => row.runtime ?? '').some((own) =>
    varies(own, (row) => row.runtime_version),
  );
  const value = (row: Row, axis: Axis): string | null => (needsVersion ? axisValue(row, axis) : row[axis]);
  const nameOf = (row: Row): string =>
    joined([...new Set([row.variant, ...shown.map((axis) => value(row, axis))])], ' · ') ??
    row.model ??
    row.runtime ??
    'result';
  const labels = new Map<number, string>();
  for (const alike of groupBy(rows, (row) => `${workOf(row)}\n${nameOf(row)}`)) {
    const traits = (row: Row): Record<string, string | null> => ({ ...row.conditions, ...row.settings });
    const telling = Object.keys(traits(alike[0]))
      .filter((name) => varies(alike, (row) => traits(row)[name]))
      .slice(0, 2);
    const trait = (row: Row, name: string): string =>
      `${name.replaceAll('_', ' ')} ${shortDigests(traits(row)[name] ?? 'unknown')}`;
    const fuller = (row: Row): string => [nameOf(row), ...telling.map((name) => trait(row, name))].join(' · ');
    for (const same of groupBy(alike, fuller)) {
      for (const [at, row] of same.entries())
        labels.set(row.id, same.length > 1 ? `${fuller(row)} · run ${at + 1}` : fuller(row));
    }
  }
  return labels;
}

export function judgementTitle({ id, imported }: Judgement): string {
  return imported ? 'Verdicts of an A/B that is imported, unverified' : `Verdicts of ${id}`;
}

/** Work that has no result, and why. It is never counted as passed. */
export function notPassed(rows: readonly Row[]): string[] {
  return rows
    .filter(({ status }) => status !== 'completed')
    .map((row) => {
      const subject = joined([row.variant, workOf(row)], ', ') ?? row.source;
      return `${subject}: ${row.status.replaceAll('_', ' ')}${row.imported ? ' (imported, unverified)' : ''}. ${row.cautions.join(' ')}`;
    });
}
