import { type LoadCurve, loadGroupsOf } from '../../report/load/curves.ts';
import { loadSheetOf } from '../../report/load/sheet.ts';
import { markdownList, markdownTable, markdownText } from '../../report/tables.ts';
import { table } from '../table.ts';
import { oneLine, prose } from '../terminal.ts';
import { loadPlot } from './load-plot.ts';

export function loadViews(curves: readonly LoadCurve[]): string[] {
  return loadGroupsOf(curves).map((group) => {
    const { rows, notes } = loadSheetOf(group);
    const rightAligned = (rows[0] ?? []).map((_, at) => at).slice(1, -1);
    const cells = rows.map((row) => row.map(oneLine));
    const remarks = notes.map((note) => prose(oneLine(note), { indent: '  ' }));
    return [
      prose(oneLine(group.title)),
      '',
      ...loadPlot(group),
      table(cells, { headings: 2, rightAligned }),
      ...remarks,
    ].join('\n');
  });
}

export function loadMarkdown(curves: readonly LoadCurve[]): string[] {
  return loadGroupsOf(curves).flatMap((group) => {
    const {
      rows: [headings = [], units = [], ...rows],
      notes,
    } = loadSheetOf(group);
    const heading = headings.map((text, at) => `${text} ${units[at]}`.trim());
    return [markdownText(group.title), markdownTable([heading, ...rows]), markdownList(notes)];
  });
}
