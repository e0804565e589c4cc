import { groupBy } from '../../base/group.ts';
import { withRatios } from '../../report/compare/ratios.ts';
import { AXES, completedRows, type Judgement, type Row, type SourceRows, workOf } from '../../report/compare/row.ts';
import { sharedPhrase } from '../../report/labels.ts';
import { notPassed } from '../../report/not-passed.ts';
import { prose, styled } from '../terminal.ts';
import { judgementView, percentilesView, rowsView } from './comparison.ts';
import { labelled } from './labelled.ts';

/** For each row, the settings that set it apart from rows which the table would otherwise show as equal. */
function tellingSettings(rows: readonly Row[]): Map<Row, string[]> {
  const shownOf = (row: Row): string => JSON.stringify([workOf(row), row.variant, AXES.map((axis) => row[axis])]);
  const settingsOf = ({
    settings,
    conditions: { offload, concurrency, context },
  }: Row): Record<string, string | null> => ({
    ...{ offload, concurrency, context },
    ...settings,
  });
  const entries = groupBy(rows, shownOf).flatMap((alike) => {
    const all = alike.map(settingsOf);
    const names = [...new Set(all.flatMap(Object.keys))].filter((name) =>
      all.some((own) => own[name] !== all[0]?.[name]),
    );
    const phrases = (at: number): string[] =>
      names.flatMap((name) => (all[at]?.[name] ? `${name.replaceAll('_', ' ')} ${all[at][name]}` : []));
    return alike.map((row, at) => [row, phrases(at)] as const);
  });
  return new Map(entries);
}

export function importView({ source, rows }: SourceRows, judgement: Judgement | undefined): string {
  const completed = completedRows(rows);
  const settings = tellingSettings(completed);
  const remarks = completed.map((row) => settings.get(row) ?? []);
  const described = withRatios(completed, { vary: null }, new Map()).map((row) => ({
    ...row,
    ...{ baseline: null, ratio: null, differs: [], caveats: remarks[row.id] ?? [], confidence: null },
  }));
  const title = [`${source.facts.Format}: imported, unverified`, sharedPhrase(described)].filter(Boolean).join(' · ');
  const unread = new Set(rows.filter(({ status }) => status === 'unread'));
  const lists = [
    ...labelled('Flagged', source.warnings),
    ...labelled('Not passed', notPassed(rows.filter((row) => !unread.has(row)))),
    ...labelled(
      'Not read',
      [...unread].flatMap(({ cautions }) => cautions),
    ),
    ...labelled('Source', [source.facts['Source file'] ?? '']),
    ...labelled('Written', [source.path], { wraps: false }),
  ];
  return [
    styled('bold', prose(title)),
    rowsView(described),
    percentilesView(described),
    judgement && judgementView(judgement),
    lists.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
