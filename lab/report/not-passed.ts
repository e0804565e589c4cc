import { groupBy } from '../base/group.ts';
import { joined, listPhrase } from '../base/phrases.ts';
import { type Row, varies, workOf } from './compare/row.ts';
import { depthText } from './numbers.ts';

/** A cell by its values on the axes that were varied. */
export type Place = Record<string, string | number | boolean | null | undefined>;

const MOST_PHRASES = 8;

function phraseOf(values: [axis: string, values: Place[string][]][]): string {
  const words = values.map(([axis, own], at) => {
    if (axis === 'depth')
      return `${at > 0 ? 'at ' : ''}depth ${listPhrase(own.map((depth) => depthText(Number(depth))))}`;
    const names = listPhrase(own.map(String));
    if (axis === 'runtime') return at > 0 ? `on ${names}` : names;
    return ['model', 'quant', 'variant'].includes(axis) ? names : `${axis} ${names}`;
  });
  return words.join(' ');
}

function phrasesOf(some: readonly Place[], all: readonly Place[], axes: readonly string[]): string[] {
  const valuesOn = (places: readonly Place[], axis: string): Place[string][] => [
    ...new Set(places.map((own) => own[axis] ?? null)),
  ];
  const narrowed = axes.filter((axis) => valuesOn(some, axis).length < valuesOn(all, axis).length);
  const values = narrowed.map((axis): [string, Place[string][]] => [axis, valuesOn(some, axis)]);
  const covered = all.filter((place) => values.every(([axis, own]) => own.includes(place[axis] ?? null)));
  const split = axes.find((axis) => valuesOn(some, axis).length > 1);
  if (covered.length > some.length && split)
    return groupBy(some, (own) => String(own[split])).flatMap((own) => phrasesOf(own, all, axes));
  return [phraseOf(values.filter(([, own]) => !own.includes(null))) || 'every cell'];
}

/** Names some of an experiment's cells in few words, such as "vllm", or "Q4_0 at depth 16k". */
export function subsetPhrase(some: readonly Place[], all: readonly Place[]): string {
  const phrases = phrasesOf(some, all, [...new Set(all.flatMap(Object.keys))]);
  const rest = phrases.length - MOST_PHRASES;
  return phrases.slice(0, MOST_PHRASES).join('; ') + (rest > 0 ? `; and ${rest} more` : '');
}

const placeOf = ({ variant, model, quantization, runtime, cell, depth }: Row): Place => ({
  variant,
  model,
  quant: quantization,
  runtime,
  ...cell?.axes,
  depth: depth ?? 0,
});

/** Work that has no result, and why. It is never counted as passed. Cells with one cause stand together. */
export function notPassed(rows: readonly Row[]): string[] {
  const missing = rows.filter(({ status }) => status !== 'completed');
  const hasSeveralSessions = varies(rows, ({ cell }) => cell?.session);
  const causeOf = (row: Row, at: number): string => JSON.stringify([row.cell?.session ?? at, row.status, row.cautions]);
  const causes = new Map(missing.map((row, at) => [row, causeOf(row, at)]));
  return groupBy(missing, (row) => causes.get(row) ?? '').map((own) => {
    const [row] = own;
    const status = row.status.replaceAll('_', ' ');
    if (row.cell) {
      // A cell has a row for each of its cases.
      const cellsOf = (some: readonly Row[]): Place[] =>
        groupBy(some, ({ cell }) => String(cell?.position)).map(([first]) => placeOf(first));
      const cells = subsetPhrase(cellsOf(own), cellsOf(rows.filter(({ cell }) => cell?.session === row.cell?.session)));
      return `${joined([hasSeveralSessions && row.experiment, cells], ', ')}: ${status}, as ${row.cautions.join(' ')}.`;
    }
    const subject =
      joined([row.variant, workOf(row)], ', ') ?? row.runtime ?? (row.status === 'unread' ? row.source : 'Work');
    return `${subject}: ${status}${row.imported ? ' (imported, unverified)' : ''}. ${row.cautions.join(' ')}`;
  });
}
