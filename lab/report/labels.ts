import { groupBy } from '../base/group.ts';
import { joined } from '../base/phrases.ts';
import { fieldTitle, fieldValue } from './compare/fields.ts';
import type { ComparedRow } from './compare/ratios.ts';
import {
  AXES,
  type Axis,
  groupByWork,
  isOfSuite,
  type Judgement,
  type Row,
  testKey,
  varies,
  workOf,
} from './compare/row.ts';
import { shortDigests } from './names.ts';
import { depthText } from './numbers.ts';

/** The axes that need a column or a place in a label, since the rows do not all agree on them. */
export function shownAxes(rows: readonly Row[]): Axis[] {
  return AXES.filter((axis) => varies(rows, (row) => fieldValue(row, axis)));
}

/** What all the rows have in common, as a phrase. */
export function sharedPhrase(rows: readonly Row[]): string | null {
  const [first] = rows;
  const shown = shownAxes(rows);
  const shared = (axis: Axis): string | null => (first && !shown.includes(axis) ? fieldValue(first, axis) : null);
  const workload =
    first?.imported || varies(rows, (row) => row.conditions.workload)
      ? null
      : first?.conditions.workload?.split(' ', 1)[0];
  return joined(
    [
      joined([shared('model'), shared('quantization')]),
      shared('runtime'),
      shared('hardware'),
      workload &&
        (first && isOfSuite(first)
          ? `suite ${first.conditions.workload?.split(' ', 2).join(' ')}`
          : `workload ${workload}`),
    ],
    ' · ',
  );
}

type Part = (row: Row) => string | null;

const RUNTIME: Part = ({ runtime }) => runtime;
const ALWAYS_NAMED: Part[] = [({ model }) => model, ({ quantization }) => quantization, RUNTIME];

const BUILD: Part = ({ runtime, runtime_version }) => joined([runtime, runtime_version]);

const IDENTITY: Part[] = [
  ({ variant }) => variant,
  ({ shown = {} }) =>
    joined(
      Object.entries(shown).map(([name, value]) => `${fieldTitle(name)} ${shortDigests(value ?? 'unknown')}`),
      ' · ',
    ),
  ({ hardware }) => hardware,
  ...ALWAYS_NAMED,
  BUILD,
];

/** Those of the parts that tell more rows apart than the ones before them, among rows with the same `context`. */
function tellingParts(rows: readonly Row[], parts: readonly Part[], context: Part): Part[] {
  const kept: Part[] = [];
  const kinds = (own: Part[]): number =>
    new Set(rows.map((row) => [context, ...own].map((part) => part(row)).join('\n'))).size;
  for (const part of parts) if (kinds([...kept, part]) > kinds(kept)) kept.push(part);
  return kept;
}

function traitsOf(rows: readonly Row[]): Part[] {
  const traits = new Map(
    rows.map((row) => [row, { ...row.conditions, ...row.settings } as Record<string, string | null>]),
  );
  const names = new Set([...traits.values()].flatMap(Object.keys));
  return [...names].map(
    (name) => (row) => `${name.replaceAll('_', ' ')} ${shortDigests(traits.get(row)?.[name] ?? 'unknown')}`,
  );
}

/** The shortest names that tell results apart, by row id. A result has the same name in all its cases. */
export function labelsOf(rows: readonly ComparedRow[]): Map<number, string> {
  const telling = tellingParts(rows, IDENTITY, () => null);
  // One part may tell all rows apart while another differs too. Only a name that the user gave stands for them all.
  const isNamed = telling.some((part) => IDENTITY.indexOf(part) < 2);
  const identity = IDENTITY.filter(
    (part) => telling.includes(part) || (!isNamed && ALWAYS_NAMED.includes(part) && varies(rows, part)),
  ).filter((part) => part !== RUNTIME || !telling.includes(BUILD));
  const nameOf = (row: Row): string =>
    joined(
      identity.map((part) => part(row)),
      ' · ',
    ) ??
    row.model ??
    row.runtime ??
    'result';
  const labels = new Map<number, string>();
  for (const alike of groupBy(rows, nameOf)) {
    const traits = tellingParts(alike, traitsOf(alike), workOf);
    const fuller = (row: Row): string => [nameOf(row), ...traits.map((part) => part(row))].join(' · ');
    for (const same of groupBy(alike, fuller)) {
      const works = groupByWork(same);
      const isRepeated = works.some((work) => work.length > 1);
      const runs = new Map<string, number>();
      for (const own of works.flatMap((work) => groupBy(work, ({ source }) => source))) {
        for (const [at, row] of own.entries()) {
          const key = `${row.cell?.session ?? row.source} ${at}`;
          runs.set(key, runs.get(key) ?? runs.size + 1);
          labels.set(row.id, isRepeated ? `${fuller(row)} · run ${runs.get(key)}` : fuller(row));
        }
      }
    }
  }
  return labels;
}

/** As `labelsOf`, for rows that are set side by side across the points of a matrix, and across experiments. */
export function fullLabelsOf(rows: readonly ComparedRow[]): Map<number, string> {
  const short = labelsOf(rows);
  const hasOneName = new Set(short.values()).size === 1;
  const hasPoints = varies(rows, ({ point }) => point);
  const withPoint = ({ id, point }: ComparedRow): string =>
    joined([!(hasOneName && hasPoints && point) && short.get(id), hasPoints && point], ' · ') ?? '';
  const clashing = groupBy(rows, (row) => `${testKey(row)}\n${withPoint(row)}`).some((own) =>
    varies(own, ({ experiment }) => experiment),
  );
  return new Map(rows.map((row) => [row.id, joined([withPoint(row), clashing && row.experiment], ' · ') ?? '']));
}

/** A row's test in words, or null where all the rows have the same one. */
export function testNamer(rows: readonly Row[]): (row: Row) => string | null {
  const [hasCases, hasDepths] = [varies(rows, (row) => row.case), varies(rows, ({ depth }) => depth ?? 0)];
  return (row) =>
    joined(
      [
        hasCases && row.case,
        hasDepths && (row.depth || !hasCases || !row.case) && `depth ${depthText(row.depth ?? 0)}`,
      ],
      ', ',
    );
}

export function judgementTitle({ id, imported }: Judgement): string {
  return imported ? 'Verdicts of an A/B that is imported, unverified' : `Verdicts of ${id}`;
}
