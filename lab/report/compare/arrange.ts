import { PROCESS_SCOPE } from '../../analysis/memory.ts';
import { METRICS } from '../../analysis/metrics.ts';
import { LabError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { suggest } from '../../base/suggest.ts';
import type { LoadCurve } from '../load/curves.ts';
import { nameKey } from '../names.ts';
import { fieldNamed, fieldNames, fieldValue } from './fields.ts';
import { metricIn } from './figures.ts';
import type { ComparedRow } from './ratios.ts';
import type { Row } from './row.ts';

const ALIASES = new Map(Object.values(METRICS).flatMap(({ id, alias }) => (alias ? [[alias, id]] : [])));

function refusal(flag: string, name: string, choices: string[]): LabError {
  return new LabError('bad_usage', `${flag} cannot be "${name}".`, suggest(name, choices));
}

function readerOf(flag: string, name: string, rows: readonly Row[], others?: string[]): (row: Row) => string | null {
  const field = fieldNamed(flag, name, rows, others);
  return (row) => fieldValue(row, field);
}

/** The id that a name stands for, if it names a metric at all. */
export function metricId(name: string): string {
  return ALIASES.get(name) ?? name;
}

/** Declared metrics are known only once the results are read. */
function metricNames(rows: readonly Row[]): string[] {
  return [
    ...new Set([...ALIASES.keys(), ...Object.keys(METRICS), ...rows.flatMap(({ figures }) => Object.keys(figures))]),
  ];
}

export function metricNamed(name: string, rows: readonly Row[]): string {
  if (!metricNames(rows).includes(name)) throw refusal('--metric', name, metricNames(rows));
  return metricId(name);
}

/** `FIELD=TEXT` keeps the rows whose field holds the text, or any of `A,B`. `FIELD!=TEXT` drops them. */
function filterBy<T>(
  filters: readonly string[],
  readerFor: (name: string) => (item: T) => string | null | undefined,
): (item: T) => boolean {
  const tests = filters.map((filter) => {
    const [, name = '', not, wanted] = /^([^!=]+)(!?)=(.+)$/s.exec(filter) ?? [];
    if (!wanted)
      throw new LabError('bad_usage', `--filter cannot be "${filter}".`, 'Write it as FIELD=TEXT or FIELD!=TEXT.');
    const read = readerFor(name);
    // A context of 512 is not one of 5120.
    const holds = (value: string, part: string): boolean =>
      /^\d+$/.test(value) ? value === part : value.includes(part);
    return (item: T) =>
      wanted.split(',').some((part) => holds(nameKey(read(item) ?? 'unknown'), nameKey(part.trim()))) !== Boolean(not);
  });
  return (item) => tests.every((test) => test(item));
}

/** The rows and the load tests that pass every filter. A field of either may be named. */
export function filtered(
  filters: readonly string[],
  rows: readonly Row[],
  curves: readonly LoadCurve[],
): [Row[], LoadCurve[]] {
  const isOnlyOfCurves = (name: string): boolean =>
    !fieldNames(rows).has(name) && curves.some(({ fields }) => Object.hasOwn(fields, name));
  return [
    rows.filter(filterBy(filters, (name) => (isOnlyOfCurves(name) ? () => null : readerOf('--filter', name, rows)))),
    curves.filter(
      filterBy(
        filters,
        (name) =>
          ({ fields }) =>
            Object.hasOwn(fields, name) ? fields[name] : null,
      ),
    ),
  ];
}

type Order = (a: ComparedRow, b: ComparedRow) => number;

/** Figures sort best first, and names by the alphabet. What is unknown comes last. */
function orderNamed(name: string, rows: readonly Row[]): Order {
  function by<T>(read: (row: ComparedRow) => T | null | undefined, compare: (a: T, b: T) => number): Order {
    return (a, b) => {
      const [first = null, second = null] = [read(a), read(b)];
      return first === null || second === null
        ? Number(first === null) - Number(second === null)
        : compare(first, second);
    };
  }
  const falling = (a: number, b: number): number => b - a;
  if (name === 'ratio') return by((row) => (row.baseline === row.id ? 1 : row.ratio), falling);
  if (name === 'tasks') return by((row) => row.tasks?.rate, falling);
  if (!metricNames(rows).includes(name)) {
    const read = readerOf('--sort', name, rows, ['ratio', 'tasks', ...metricNames(rows)]);
    return by(read, new Intl.Collator('en', { numeric: true }).compare);
  }
  const id = metricId(name);
  const sign = metricIn(rows, id).direction === 'lower' ? -1 : 1;
  const byValue = by((row) => row.figures[id] && sign * row.figures[id].value, falling);
  // Figures of different scopes are not ranked, so each scope's rows stay together.
  const byScope = by(
    (row) => row.figures[id] && (row.figures[id].scope ?? PROCESS_SCOPE),
    (a, b) => a.localeCompare(b),
  );
  return (a, b) => byScope(a, b) || byValue(a, b);
}

/** Keeps each group together, and sorts inside it. */
export function arranged(rows: ComparedRow[], known: readonly Row[], group = 'case', sort?: string): ComparedRow[] {
  const read = group === 'none' ? (): null => null : readerOf('--group', group, known, ['none']);
  const order = sort === undefined ? undefined : orderNamed(sort, known);
  return groupBy(rows, (row) => read(row) ?? '').flatMap((own) => (order ? own.sort(order) : own));
}
