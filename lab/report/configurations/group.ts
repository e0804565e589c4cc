import { groupBy } from '../../base/group.ts';
import { withColdFigures } from '../compare/cold.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { AXES, completedRows, type Row, testKey } from '../compare/row.ts';
import { fullLabelsOf } from '../labels.ts';

/** One way to run one model, with a row for each of its tests. Nothing is pooled: a second run is a second group. */
export interface Group {
  label: string;
  /** Its first completed row, if it has one. */
  first: ComparedRow;
  /** By `testKey`. Their first tokens are cold ones. */
  tests: Map<string, ComparedRow>;
}

/** The context grows with the depth, and an import's workload names the lengths of its test. */
function identityOf(row: Row): string {
  if (row.cell) return row.cell.configuration;
  const { context, workload, cache, ...conditions } = row.conditions;
  const origin = row.imported ? row.source : [workload, cache, context && Number(context) - (row.depth ?? 0)];
  return JSON.stringify([
    origin,
    AXES.map((axis) => row[axis]),
    row.runtime_version,
    row.variant,
    conditions,
    row.settings,
  ]);
}

export function groupOf(label: string, rows: [ComparedRow, ...ComparedRow[]]): Group {
  const tests = new Map(rows.map((row) => [testKey(row), withColdFigures(row)]));
  return { label, first: completedRows(rows)[0] ?? rows[0], tests };
}

/** In the order in which the rows have them. */
export function groupsOf(rows: readonly ComparedRow[]): Group[] {
  const labels = fullLabelsOf(completedRows(rows));
  const seen = new Map<string, number>();
  const keyOf = (row: Row): string => {
    const identity = identityOf(row);
    const earlier = seen.get(identity + testKey(row)) ?? 0;
    seen.set(identity + testKey(row), earlier + 1);
    return `${earlier} ${identity}`;
  };
  const measured = rows.filter(({ status, cell }) => status === 'completed' || cell);
  return groupBy(measured, keyOf).map((own) => {
    const first = completedRows(own)[0] ?? own[0];
    const named = [first.variant, first.model, first.quantization, first.runtime, first.point]
      .filter(Boolean)
      .join(' · ');
    return groupOf(labels.get(first.id) ?? named, own);
  });
}

/** One row for each test that any group had: cases as they come, and each from the least depth on. */
export function testsOf(groups: readonly Group[]): ComparedRow[] {
  const rows = groupBy(
    groups.flatMap(({ tests }) => [...tests.values()]),
    testKey,
  ).map(([row]) => row);
  const ran = new Set(completedRows(groups.flatMap(({ tests }) => [...tests.values()])).map(testKey));
  return groupBy(
    rows.filter((row) => ran.has(testKey(row))),
    (row) => row.case ?? '',
  ).flatMap((own) => own.sort((a, b) => (a.depth ?? 0) - (b.depth ?? 0)));
}

/** A test's row, if it was completed. */
export function resultOf({ tests }: Group, test: Row): ComparedRow | undefined {
  const row = tests.get(testKey(test));
  return row?.status === 'completed' ? row : undefined;
}

/** The row whose ratios stand for the group: that of the first test which has the leading metric. */
export function leadingTest(groups: readonly Group[], tests: readonly ComparedRow[]): ComparedRow | undefined {
  const rows = completedRows(groups.flatMap((group) => [...group.tests.values()])).filter(({ metric }) => metric);
  const ofDecode = rows.filter(({ metric }) => metric === 'decode_tokens_per_s');
  const firsts = new Map((ofDecode.length > 0 ? ofDecode : rows).toReversed().map((row) => [testKey(row), row]));
  return tests.map((test) => firsts.get(testKey(test))).find(Boolean);
}
