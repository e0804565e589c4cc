import { cellLabel } from '../../analysis/experiment.ts';
import { METRICS } from '../../analysis/metrics.ts';
import { groupBy } from '../../base/group.ts';
import { count } from '../../base/phrases.ts';
import type { ExperimentResult } from '../../library/index.ts';
import { csvTable, markdownList, markdownTable, markdownText } from '../../report/tables.ts';
import { descriptionRows, verdictNotes, verdictRows } from '../../report/verdicts.ts';
import { table } from '../table.ts';
import { prose, styled, widthOf } from '../terminal.ts';
import { gateSummary } from './gate.ts';
import { labelled } from './labelled.ts';
import { orderNotes } from './order.ts';
import { cellRows, pivotRows, sweepData, verdictData } from './sweep.ts';

export type Format = 'table' | 'markdown' | 'csv';

interface Page {
  title: string;
  tables: [caption: string, rows: string[][]][];
  lists: [label: string, items: string[]][];
}

const MOST_ALIKE = 2;

/** A warning that every cell has is said once. Of those that differ only in their numbers, such as outliers, the first few stand for all. */
function warningsOf({ warnings }: ExperimentResult): string[] {
  const cells = Object.keys(warnings);
  const having = (some: string[]): string[] =>
    cells.filter((cell) => some.some((warning) => warnings[cell]?.includes(warning)));
  const lineOf = (warning: string): string => {
    const own = having([warning]);
    return own.length === cells.length
      ? warning
      : `${own.length > 2 ? count(own.length, 'cell') : own.join(', ')}: ${warning}`;
  };
  const kinds = groupBy([...new Set(Object.values(warnings).flat())], (warning) =>
    warning.replace(/[-+]?\d[\d.,\s]*(and \d+ more)?/g, '#'),
  );
  return kinds.flatMap((alike) => {
    if (alike.length <= MOST_ALIKE) return alike.map(lineOf);
    return `${lineOf(alike[0])} So for ${count(having(alike.slice(1)).length, 'more cell')}, with other numbers.`;
  });
}

function pageOf(result: ExperimentResult, width: number): Page {
  const { experiment } = result;
  const { id, design, cells, resumptions } = experiment;
  const builtIn = Object.values(METRICS).find((metric) => metric.id === design.metric);
  const completed = cells.filter(({ figures }) => figures);
  const hardware = [...new Set(completed.map(({ figures }) => figures?.hardware ?? 'unknown hardware'))];
  const shard = design.shard ? `, shard ${design.shard.index} of ${design.shard.count}` : '';
  const hasDrafts = completed.some(({ figures }) =>
    figures?.cases.some(({ medians }) => 'tokens_per_round' in medians),
  );
  const pivotCaption = `Median ${design.metric}${hasDrafts ? ' (tokens per round)' : ''}`;
  const isSweep = design.baseline === null;
  const unjudged = isSweep && new Set(cells.map(({ variant }) => variant)).size > 1;
  const notes = [
    ...(experiment.comparisons.length > 0 ? verdictNotes(experiment) : []),
    ...(unjudged ? ['The variants are described and not judged. Give pairs for a verdict.'] : []),
    ...new Set(cells.flatMap(({ variant, commit }) => (commit ? `${variant} is commit ${commit}.` : []))),
    ...orderNotes(design, completed.length),
    ...(resumptions > 0 ? [`The experiment was resumed ${count(resumptions, 'time')}.`] : []),
  ];
  const tables: Page['tables'] = isSweep
    ? [
        [pivotCaption, pivotRows(experiment, builtIn?.unit ?? '', width)],
        ['Cells', cellRows(experiment)],
      ]
    : [
        ['Verdicts', verdictRows(experiment)],
        ['Other metrics, which only describe', descriptionRows(experiment, (metric) => metric in METRICS)],
      ];
  const lists: Page['lists'] = [
    ['Notes', notes],
    [
      'Not passed',
      cells
        .filter(({ figures }) => !figures)
        .map((cell) => `${cellLabel(cell)}: ${cell.status.replaceAll('_', ' ')}, as ${cell.reason}.`),
    ],
    ['Warnings', warningsOf(result)],
  ];
  return {
    title: `${id}${shard}: ${completed.length} of ${count(cells.length, 'cell')} completed${hardware.length > 0 ? ` on ${hardware.join(', ')}` : ''}`,
    tables: tables.filter(([, rows]) => rows.length > 1),
    lists: lists.filter(([, items]) => items.length > 0),
  };
}

/** Only public facts, so that Markdown and CSV can be posted as they are. */
export function experimentView(result: ExperimentResult, format: Format, isGated = false): string {
  const { experiment } = result;
  if (format === 'csv') {
    const rows = experiment.design.baseline === null ? sweepData(experiment) : verdictData(experiment);
    return csvTable(isGated ? rows.map((row, at) => [...row, at === 0 ? 'gate' : result.gate]) : rows);
  }
  const { headline, grounds } = gateSummary(result);
  const { title, tables, lists } = pageOf(result, format === 'table' ? widthOf() : Infinity);
  if (format === 'markdown') {
    return [
      `## ${markdownText(title)}`,
      ...(isGated ? [`**Gate: ${headline}.**`, markdownList(grounds)] : []),
      ...tables.map(([caption, rows]) => `${caption}:\n\n${markdownTable(rows)}`),
      ...lists.map(([label, items]) => `${label}:\n\n${markdownList(items)}`),
    ].join('\n\n');
  }
  return [
    styled('bold', prose(title)),
    ...tables.map(([caption, rows]) => `${prose(caption)}\n${table(rows, { indent: '  ', headings: 1 })}`),
    lists.flatMap(([label, items]) => labelled(label, items)).join('\n'),
    isGated && labelled('Gate', [`${headline}: ${grounds.join('; ') || 'nothing was to be run'}.`]).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
