import { shellWord } from '../../base/shell.ts';
import { chartGrid } from '../charts/figure.ts';
import { loadCharts } from '../charts/load.ts';
import { type LoadCurve, loadGroupsOf } from '../load/curves.ts';
import { loadSheetOf } from '../load/sheet.ts';
import { type Content, html, list, type Markup, section } from './html.ts';

function tableOf([headings = [], units = [], ...rows]: string[][]): Markup {
  const classOf = (at: number): Content => at > 0 && at < headings.length - 1 && 'number';
  const head = headings.map(
    (text, at) => html`<th scope="col" class="${classOf(at)}">${text}<small>${units[at]}</small></th>`,
  );
  const body = rows.map(
    (row) => html`<tr>${row.map((text, at) => html`<td class="${classOf(at)}">${text}</td>`)}</tr>`,
  );
  return html`<div class="scroll" tabindex="0" role="region" aria-label="Steps"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

export function loadSections(curves: readonly LoadCurve[]): Content {
  return loadGroupsOf(curves).map((group, at) => {
    const { rows, notes } = loadSheetOf(group);
    const hollow =
      'Each dot is one load. A hollow one rests on too few requests, on some that never ended, or on a lab that ran late.';
    const commands = group.curves.map(({ id }) => `aiglab verify ${shellWord(`extracts/${id}`)}`);
    return section(`load-${at + 1}`, 'Under load', `${group.title} ${hollow}`, [
      chartGrid(loadCharts(group)),
      tableOf(rows),
      list(notes, 'notes'),
      html`<pre>${commands.map((command) => html`<div>${command}</div>`)}</pre>`,
    ]);
  });
}
