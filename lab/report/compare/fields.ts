import { LabError } from '../../base/errors.ts';
import { joined } from '../../base/phrases.ts';
import { suggest } from '../../base/suggest.ts';
import { AXES, CONDITION_NAMES, type Row, workOf } from './row.ts';

type Read = (row: Row) => string | null;

const FIELDS: Record<string, Read> = {
  ...Object.fromEntries(AXES.map((axis): [string, Read] => [axis, (row) => row[axis]])),
  ...Object.fromEntries(CONDITION_NAMES.map((name): [string, Read] => [name, (row) => row.conditions[name]])),
  runtime: (row) => joined([row.runtime, row.runtime_version]),
  runtime_version: ({ runtime_version }) => runtime_version,
  date: ({ date }) => date?.slice(0, 'YYYY-MM-DDThh:mm:ss'.length) ?? null,
  case: workOf,
  depth: ({ depth }) => depth?.toString() ?? null,
  variant: ({ variant }) => variant,
  confidence: ({ confidence }) => confidence,
  status: ({ status }) => status,
  source: ({ source }) => source,
};

const LABEL = 'label ';

/** What rows can be shown, filtered, grouped, sorted and varied by. `name` is one that `fieldNamed` gave. */
export function fieldValue(row: Row, name: string): string | null {
  if (Object.hasOwn(FIELDS, name)) return FIELDS[name]?.(row) ?? null;
  return [row.settings, row.software].find((own) => Object.hasOwn(own, name))?.[name] ?? null;
}

/** Settings and labels are known only once the results are read. A label goes by its key, unless a field has that name. */
export function fieldNames(rows: readonly Row[]): Map<string, string> {
  const own = new Set(rows.flatMap(({ settings, software }) => [...Object.keys(settings), ...Object.keys(software)]));
  const labels = [...own].filter((name) => name.startsWith(LABEL));
  const others = [...Object.keys(FIELDS), ...own].filter((name) => !name.startsWith(LABEL));
  return new Map([
    ...labels.flatMap((name) => ['', 'label.'].map((prefix) => [prefix + name.slice(LABEL.length), name] as const)),
    ...others.map((name) => [name, name] as const),
  ]);
}

/** `others` are further words that the flag takes. */
export function fieldNamed(flag: string, name: string, rows: readonly Row[], others: string[] = []): string {
  const names = fieldNames(rows);
  const field = names.get(name);
  if (field !== undefined) return field;
  throw new LabError('bad_usage', `${flag} cannot be "${name}".`, suggest(name, [...names.keys(), ...others]));
}

export function fieldTitle(name: string): string {
  return name.startsWith(LABEL) ? name.slice(LABEL.length) : name.replaceAll('_', ' ');
}
