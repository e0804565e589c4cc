// The table with one row for each configuration, as the terminal, Markdown and the report all show it.

import { groupBy } from '../../base/group.ts';
import { joined, percent } from '../../base/phrases.ts';
import { type Column, figureText, QUALITY_COLUMNS, ratioColumns, SIZE_COLUMN, UNKNOWN } from '../columns.ts';
import { isClearlyBetter } from '../compare/clear-lead.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { contrastOf } from '../compare/contrast.ts';
import { dimensionsOf } from '../compare/dimensions.ts';
import { fieldTitle } from '../compare/fields.ts';
import { metricIn, metricName } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { completedRows, type Figure, isOfSuite, testKey } from '../compare/row.ts';
import { testNamer } from '../labels.ts';
import { shortDigests } from '../names.ts';
import { depthText } from '../numbers.ts';
import { type Configuration, groupsIn } from './configurations.ts';
import { type Group, leadingTest, resultOf, testsOf } from './group.ts';

export interface SheetCell {
  text: string;
  /** Half of the repetitions' range, as a share of the median. */
  spread?: string;
  value?: number | null;
  /** The repetitions show it to be the best of its column. */
  isBest?: boolean;
  /** It says that there is no figure, or that this is the baseline. */
  isFaint?: boolean;
}

export interface SheetColumn {
  heading: string;
  cells: SheetCell[];
}

/** Columns under one title, such as a rate at each depth. */
export interface Band {
  title: string;
  unit: string;
  isText?: boolean;
  columns: SheetColumn[];
}

export interface Sheet {
  /** Each column has a cell for each of these. */
  configurations: Configuration[];
  names: Band;
  bands: Band[];
  /** What holds for all, and then what the numbers in the column of remarks stand for. */
  remarks: string[];
}

/** With more tests than this, or with more than half of the cells empty, a row for each case reads better. */
const MOST_TESTS = 6;
const SPEED_TITLES = { decode_tokens_per_s: 'decode', prefill_tokens_per_s: 'prefill', ttft_ms: 'cold first token' };
const PEAK_TITLES = { peak_memory_bytes: 'memory', peak_gpu_memory_bytes: 'GPU memory' };
const NOTHING: SheetCell = { text: UNKNOWN, isFaint: true };

/** Where each configuration had one test, the table of cases is this table already, and has more columns. */
export function readsBestByConfiguration(comparison: ComparisonTable): boolean {
  const rows = completedRows(comparison.rows);
  if (rows.length === 0 || rows.some(({ metric }) => metric === null)) return false;
  if (rows.every(isOfSuite)) return true;
  const groups = comparison.configurations.filter(({ status }) => status !== 'not_run').length;
  const tests = new Set(rows.map(testKey)).size;
  const isOfRequests = rows.every(
    ({ figures }) => !figures.completed_requests && Object.keys(SPEED_TITLES).some((id) => figures[id]),
  );
  return isOfRequests && groups > 1 && tests > 1 && tests <= MOST_TESTS && rows.length * 2 > groups * tests;
}

function nameColumns(groups: readonly Group[], rows: readonly ComparedRow[]): SheetColumn[] {
  const dimensions = new Map(dimensionsOf(rows).map(({ name, read }) => [name, read]));
  const parts: [string, (row: ComparedRow) => string | null][] = [
    ['hardware', dimensions.get('hardware') ?? (() => null)],
    ['model', ({ model }) => model],
    ['quantization', ({ quantization }) => quantization],
    ['runtime', dimensions.get('runtime') ?? (({ runtime }) => runtime)],
    ['variant', ({ variant }) => variant],
    ['setting', ({ point }) => point],
  ];
  const columnOf = (heading: string, read: (group: Group) => string | null | undefined): SheetColumn => ({
    heading,
    cells: groups.map((group) => ({ text: read(group) ?? UNKNOWN })),
  });
  const varies = ({ cells }: SheetColumn): boolean => new Set(cells.map(({ text }) => text)).size > 1;
  const columns = parts
    .map(([name, read]) => columnOf(name === 'quantization' ? 'quant' : name, ({ first }) => read(first)))
    .filter(varies);
  const shown = Object.keys(rows[0]?.shown ?? {}).map((name) =>
    columnOf(fieldTitle(name), ({ first }) => shortDigests(first.shown?.[name] ?? 'unknown')),
  );
  const names = groups.map((_, at) => JSON.stringify([...columns, ...shown].map(({ cells }) => cells[at])));
  const areDistinct = columns.length + shown.length > 0 && new Set(names).size === groups.length;
  return areDistinct ? [...columns, ...shown] : [columnOf('configuration', ({ label }) => label), ...shown];
}

function spreadOf({ value, unit, n, min, max, stdev }: Figure): string | undefined {
  const reach = min !== null && max !== null && n !== 1 ? (max - min) / 2 : n === null ? stdev : null;
  return reach === null || value <= 0 || unit === 'bytes' ? undefined : `±${percent(reach / value, 0)}`;
}

function figureCells(groups: readonly Group[], test: ComparedRow, id: string, varied: string[]): SheetCell[] {
  const having = groups.flatMap((group) => resultOf(group, test) ?? []).filter(({ figures }) => figures[id]);
  const sign = metricIn(having, id).direction === 'lower' ? 1 : -1;
  const [top, ...rest] = having.toSorted((a, b) => sign * ((a.figures[id]?.value ?? 0) - (b.figures[id]?.value ?? 0)));
  const leads =
    top &&
    rest.length > 0 &&
    rest.every((row) => isClearlyBetter(top, row, id) && contrastOf(top, row, varied, id).ratio !== null);
  return groups.map((group) => {
    const row = group.tests.get(testKey(test));
    if (row && row.status !== 'completed')
      return { text: row.status === 'failed' ? 'failed' : 'not run', isFaint: true };
    const figure = row?.figures[id];
    return figure
      ? { text: figureText(row, id), spread: spreadOf(figure), value: figure.value, isBest: leads && row === top }
      : NOTHING;
  });
}

function cellOf({ text, value }: Column, row: ComparedRow | undefined): SheetCell {
  return row
    ? { text: text(row), value: value?.(row), isFaint: [UNKNOWN, 'baseline', 'reference'].includes(text(row)) }
    : NOTHING;
}

function tasksCell({ tests }: Group): SheetCell {
  // The same questions at another depth are no further questions.
  const tasks = groupBy(completedRows([...tests.values()]), (row) => row.case ?? '').flatMap(
    ([row]) => row.tasks ?? [],
  );
  const [right = 0, all = 0] = (['right', 'tasks'] as const).map((key) =>
    tasks.reduce((sum, own) => sum + own[key], 0),
  );
  return all > 0 ? { text: `${Number(right.toFixed(1))} of ${all}`, value: right / all } : NOTHING;
}

function lowestConfidence({ tests }: Group): SheetCell {
  const levels = completedRows([...tests.values()]).flatMap(({ confidence }) => confidence ?? []);
  return {
    text:
      ['low', 'medium'].map((word) => levels.find((own) => own.startsWith(word))).find(Boolean) ?? levels[0] ?? UNKNOWN,
  };
}

/** A configuration that never ran says so once. */
function withoutRepeats(bands: Band[], configurations: readonly Configuration[]): Band[] {
  const first = bands.find(({ unit }) => unit !== '')?.columns[0];
  const blanked = (column: SheetColumn): SheetColumn =>
    column === first
      ? column
      : {
          ...column,
          cells: column.cells.map((cell, at) => (configurations[at]?.status === 'not_run' ? { text: '' } : cell)),
        };
  return bands.map((band) => ({ ...band, columns: band.columns.map(blanked) }));
}

export function sheetOf(comparison: ComparisonTable): Sheet {
  const { configurations, axes } = comparison;
  const groups = groupsIn(comparison);
  const rows = completedRows(comparison.rows);
  const tests = testsOf(groups);
  const varied = dimensionsOf(rows).map(({ name }) => name);
  const nameOf = testNamer(rows);
  const headingOf = (test: ComparedRow): string =>
    tests.every((own) => own.case === test.case) && nameOf(test)
      ? `at ${depthText(test.depth ?? 0)}`
      : (nameOf(test) ?? '');
  const has = (id: string, test: ComparedRow, group: Group): boolean =>
    resultOf(group, test)?.figures[id] !== undefined;
  function bandOf(id: string, title: string, chosen: ComparedRow[]): Band {
    const { unit } = metricIn(rows, id);
    const columns = chosen
      .filter((test) => groups.some((group) => has(id, test, group)))
      .map((test) => ({ heading: headingOf(test), cells: figureCells(groups, test, id, varied) }));
    return { title, unit: ['bytes', 'fraction'].includes(unit) ? '' : unit, columns };
  }
  /** Memory is shown for the last test that all have, which is the deepest. */
  function lastShared(id: string): ComparedRow[] {
    const countIn = (test: ComparedRow): number => groups.filter((group) => has(id, test, group)).length;
    return tests
      .toReversed()
      .sort((a, b) => countIn(b) - countIn(a))
      .slice(0, 1);
  }
  const plain = (title: string, columns: SheetColumn[]): Band => ({
    title,
    unit: '',
    columns: columns.filter(({ cells }) => cells.some(({ text }) => text !== UNKNOWN && text !== '')),
  });
  const ofFirst = (column: Column): SheetColumn => ({
    heading: column.heading,
    cells: groups.map(({ first }) => cellOf(column, first)),
  });

  const leading = leadingTest(groups, tests);
  const metric = leading?.metric ?? '';
  const ratios = ratioColumns(axes).map((column) => ({
    heading: column.heading === 'ratio' ? '' : column.heading,
    cells: groups.map((group) => cellOf(column, leading && resultOf(group, leading))),
  }));
  const usual = { ...SPEED_TITLES, ...PEAK_TITLES, energy_j_per_token: 'energy' };
  const ran = configurations.filter(({ status }) => status !== 'not_run');
  const all = [...new Set(ran.flatMap((own) => own.remarks))];
  const shared = all.filter((text) => ran.every((own) => own.remarks.includes(text)));
  const remarks = all.filter((text) => !shared.includes(text));
  const confidences = groups.map(lowestConfidence);
  const [level, otherLevel] = new Set(confidences.flatMap(({ text }) => (text === UNKNOWN ? [] : text)));
  if (level && !otherLevel) shared.unshift(rows[0]?.imported ? level : `${level} confidence`);
  const numbersOf = (own: Configuration): string =>
    own.remarks
      .flatMap((text) => remarks.indexOf(text) + 1 || [])
      .sort((a, b) => a - b)
      .join(',');
  const bands = [
    plain('', [ofFirst(SIZE_COLUMN)]),
    ...(Object.hasOwn(usual, metric) ? [] : [bandOf(metric, metricName(metric), tests)]),
    ...Object.entries(SPEED_TITLES).map(([id, title]) => bandOf(id, title, tests)),
    ...Object.entries(PEAK_TITLES).map(([id, title]) => bandOf(id, title, lastShared(id))),
    bandOf('energy_j_per_token', 'energy', tests.slice(0, 1)),
    plain('quality', [...QUALITY_COLUMNS.map(ofFirst), { heading: 'tasks right', cells: groups.map(tasksCell) }]),
    plain(
      joined([metricName(metric), 'ratio', leading && headingOf(leading)]) ?? '',
      ratios.filter(({ cells }) => cells.some(({ isFaint }) => !isFaint)),
    ),
    {
      ...plain('', [
        ...(otherLevel ? [{ heading: 'confidence', cells: confidences }] : []),
        { heading: 'remarks', cells: configurations.map((own) => ({ text: numbersOf(own) })) },
      ]),
      isText: true,
    },
  ];
  const names = { title: '', unit: '', isText: true, columns: nameColumns(groups, rows) };
  const footnotes = [
    ...(shared.length > 0 ? [`${ran.length > 1 ? 'All: ' : ''}${shared.join('; ')}`] : []),
    ...remarks.map((text, at) => `(${at + 1}) ${text}`),
  ];
  return {
    configurations,
    names,
    bands: withoutRepeats(
      bands.filter(({ columns }) => columns.length > 0),
      configurations,
    ),
    remarks: footnotes,
  };
}

/** The builds that ran, which the table's short names leave out. */
export function runtimesPhrase({ configurations }: ComparisonTable): string | null {
  const builds = new Set(
    configurations.flatMap(({ runtime, runtime_version }) => (runtime_version ? `${runtime} ${runtime_version}` : [])),
  );
  return builds.size > 1 && builds.size <= MOST_TESTS ? [...builds].join(', ') : null;
}
