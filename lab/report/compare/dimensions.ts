import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import { nameKey } from '../names.ts';
import { type Row, testKey } from './row.ts';

/** Something that was varied: one of the four axes, the variant, or a setting in a matrix. */
export interface Dimension {
  name: string;
  read(row: Row): string | null;
}

export const keyAlong = (dimensions: readonly Dimension[], row: Row): string =>
  JSON.stringify(dimensions.map(({ read }) => nameKey(read(row) ?? '')));

function candidates(rows: readonly Row[]): Dimension[] {
  const ofRuntime = groupBy(rows, ({ runtime }) => runtime ?? '');
  // Versions tell runtimes apart only on one machine: elsewhere each has the build that it has.
  const hasVersions = ofRuntime.some((own) =>
    groupBy(own, ({ hardware }) => hardware ?? '').some(
      (same) => new Set(same.map((row) => row.runtime_version)).size > 1,
    ),
  );
  const isOneMachine = rows.every(({ cell }) => cell && cell.session === rows[0]?.cell?.session);
  const followsRuntime = ofRuntime.every((own) => own.every(({ hardware }) => hardware === own[0].hardware));
  const settings = new Set(rows.flatMap(({ cell }) => Object.keys(cell?.axes ?? {})));
  return [
    ...(['hardware', 'model', 'quantization', 'runtime'] as const)
      .filter((axis) => axis !== 'hardware' || !(isOneMachine && followsRuntime))
      .map((name) => ({
        name,
        read: (row: Row) =>
          name === 'runtime' && hasVersions ? joined([row.runtime, row.runtime_version]) : row[name],
      })),
    ...[...settings].map((name) => ({ name, read: ({ cell }: Row) => cell?.axes[name] ?? null })),
  ];
}

/** What differs among completed rows that were given the same test. A variant counts unless it only names the others. */
export function dimensionsOf(rows: readonly Row[]): Dimension[] {
  const completed = rows.filter(({ status }) => status === 'completed');
  const tests = groupBy(completed, testKey);
  const differsIn = (groups: Row[][], { read }: Dimension): boolean =>
    groups.some((own) => new Set(own.flatMap((row) => read(row) ?? []).map(nameKey)).size > 1);
  const varied = candidates(completed).filter((dimension) => differsIn(tests, dimension));
  const variant: Dimension = { name: 'variant', read: (row) => row.variant };
  const alike = groupBy(completed, (row) => testKey(row) + keyAlong(varied, row));
  return differsIn(alike, variant) ? [...varied, variant] : varied;
}
