import { count } from '../../base/phrases.ts';
import { columnsFor, dataRows, headingOf } from '../../report/columns.ts';
import type { ComparisonTable } from '../../report/compare/compare.ts';
import type { ComparedRow } from '../../report/compare/ratios.ts';
import type { Judgement } from '../../report/compare/row.ts';
import { completedRows } from '../../report/compare/row.ts';
import { configurationData } from '../../report/configurations/data.ts';
import { readsBestByConfiguration, runtimesPhrase, type Sheet, sheetOf } from '../../report/configurations/sheet.ts';
import { headlinesOf } from '../../report/headlines/headlines.ts';
import { judgementTitle, sharedPhrase } from '../../report/labels.ts';
import { NAMING_COLUMNS, PERCENTILES_TITLE, percentileRows } from '../../report/load/imported.ts';
import { stepData } from '../../report/load/sheet.ts';
import { notPassed } from '../../report/not-passed.ts';
import { csvTable, markdownList, markdownTable, markdownText } from '../../report/tables.ts';
import { verdictNotes, verdictRows } from '../../report/verdicts.ts';
import { table } from '../table.ts';
import { oneLine, prose, styled } from '../terminal.ts';
import { choicesMarkdown, choicesView } from './choices.ts';
import { labelled } from './labelled.ts';
import { loadMarkdown, loadViews } from './load-comparison.ts';
import { flatRows, sheetView } from './sheet.ts';

export type ComparisonFormat = 'table' | 'markdown' | 'csv';

export type ComparisonRows = 'configurations' | 'cases' | 'steps';

export interface ViewOptions {
  /** What a row stands for. Without it, CSV has cases, and the others whichever reads better. */
  view?: ComparisonRows;
  /** Lines of the caller's, to stand before the choices. */
  footer?: string[];
}

export function rowsView(rows: readonly ComparedRow[], axes: ComparisonTable['axes'] = []): string {
  const columns = columnsFor(rows, axes);
  const units = columns.some(({ unit }) => unit) ? [columns.map(({ unit = '' }) => unit)] : [];
  const cells = rows.map((row) => columns.map(({ text }) => oneLine(text(row))));
  const rightAligned = columns.flatMap(({ value }, at) => (value ? at : []));
  return rows.length === 0
    ? ''
    : table([columns.map(({ heading }) => heading), ...units, ...cells], { rightAligned, headings: 1 + units.length });
}

export function percentilesView(rows: readonly ComparedRow[]): string {
  const cells = percentileRows(rows);
  const rightAligned = (cells[0] ?? []).map((_, at) => at).slice(NAMING_COLUMNS);
  return cells.length === 0 ? '' : `${prose(PERCENTILES_TITLE)}\n${table(cells, { rightAligned, headings: 1 })}`;
}

export function judgementView(judgement: Judgement): string {
  const verdicts = table(verdictRows(judgement), { indent: '  ', headings: 1 });
  return [prose(judgementTitle(judgement)), verdicts, ...labelled('', [...new Set(verdictNotes(judgement))])].join(
    '\n',
  );
}

export function leftOutLines({ rejected }: ComparisonTable): string[] {
  return labelled(
    'Left out',
    rejected.map(({ message }) => oneLine(message)),
    { wraps: false },
  );
}

function listsOf(comparison: ComparisonTable, sheet: Sheet | undefined): [label: string, items: string[]][] {
  const { notes, rows, sources, duplicates } = comparison;
  const runtimes = sheet && runtimesPhrase(comparison);
  const flags = sources
    .filter(({ kind }) => kind === 'import')
    .flatMap(({ id, warnings }) => warnings.map((warning) => `${id}: ${warning}`));
  const copies = duplicates.length > 0 ? [`${count(duplicates.length, 'duplicate')} counted once.`] : [];
  return [
    ['Remarks', sheet?.remarks ?? []],
    ['Runtimes', runtimes ? [runtimes] : []],
    ['Notes', [...notes, ...copies]],
    ['Flagged', flags],
    ['Not passed', notPassed(rows)],
  ];
}

function markdownSheet(sheet: Sheet): string {
  const [headings = [], ...body] = flatRows(sheet);
  const columns = [sheet.names, ...sheet.bands].flatMap(({ isText, columns: own }) =>
    own.map(({ cells }) => ({ isText, cells })),
  );
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const marked = (text: string, row: number, column: number): string => {
    const isBold = columns[column]?.cells[row]?.isBest;
    return isBold ? `**${markdownText(text)}**` : markdownText(text);
  };
  return [
    line(headings.map(markdownText)),
    line(columns.map(({ isText }) => (isText ? '---' : '---:'))),
    ...body.map((cells, row) => line(cells.map((text, column) => marked(text, row, column)))),
  ].join('\n');
}

function markdownView(comparison: ComparisonTable, sheet: Sheet | undefined): string {
  const rows = completedRows(comparison.rows);
  const columns = columnsFor(rows, comparison.axes);
  const percentiles = percentileRows(rows);
  const [{ claim, support }] = headlinesOf(comparison);
  return [
    `**${markdownText(claim)}.** ${markdownText(support)}`,
    markdownText(sharedPhrase(rows) ?? ''),
    rows.length > 0 &&
      (sheet
        ? markdownSheet(sheet)
        : markdownTable([columns.map(headingOf), ...rows.map((row) => columns.map(({ text }) => text(row)))])),
    percentiles.length > 0 && `${PERCENTILES_TITLE}:\n\n${markdownTable(percentiles)}`,
    ...loadMarkdown(comparison.load_tests),
    ...comparison.judgements.flatMap((own) => [
      `${markdownText(judgementTitle(own))}:`,
      markdownTable(verdictRows(own)),
      markdownList(verdictNotes(own)),
    ]),
    ...listsOf(comparison, sheet).map(([label, items]) => items.length > 0 && `${label}:\n\n${markdownList(items)}`),
    !comparison.ok &&
      `Left out: ${count(comparison.rejected.length, 'input')} that failed verification or could not be read.`,
    ...choicesMarkdown(comparison),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Markdown and CSV hold no path, so that they can be posted as they are. */
export function comparisonView(
  comparison: ComparisonTable,
  format: ComparisonFormat,
  { view, footer = [] }: ViewOptions = {},
): string {
  if (format === 'csv' && (view === 'steps' || comparison.rows.length === 0))
    return csvTable(stepData(comparison.load_tests));
  if (format === 'csv')
    return csvTable(
      view === 'configurations' ? configurationData(comparison) : dataRows(comparison.rows, comparison.axes),
    );
  const rows = completedRows(comparison.rows);
  const isByConfiguration = view ? view === 'configurations' && rows.length > 0 : readsBestByConfiguration(comparison);
  const sheet = isByConfiguration ? sheetOf(comparison) : undefined;
  if (format === 'markdown') return markdownView(comparison, sheet);
  const [{ claim, support }] = headlinesOf(comparison);
  const lists = [
    ...listsOf(comparison, sheet).flatMap(([label, items]) => labelled(label, items.map(oneLine))),
    ...leftOutLines(comparison),
    ...footer,
  ];
  return [
    `${styled('bold', prose(oneLine(claim)))}\n${prose(oneLine(support))}`,
    [prose(oneLine(sharedPhrase(rows) ?? '')), sheet ? sheetView(sheet) : rowsView(rows, comparison.axes)]
      .filter(Boolean)
      .join(sheet ? '\n\n' : '\n'),
    percentilesView(rows),
    ...loadViews(comparison.load_tests),
    ...comparison.judgements.map(judgementView),
    lists.join('\n'),
    choicesView(comparison),
  ]
    .filter(Boolean)
    .join('\n\n');
}
