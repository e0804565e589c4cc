import { type Column, columnsFor } from '../columns.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { completedRows } from '../compare/row.ts';
import { remarksOn } from '../remarks.ts';
import { type Content, html, list, type Markup, section } from './html.ts';
import { anchorsOf } from './provenance.ts';

function cellOf({ heading, text, value }: Column, row: ComparedRow, anchor: string | undefined): Markup {
  if (heading === 'confidence') return html`<td><a href="#${anchor}">${text(row)}</a></td>`;
  if (!value) return html`<td>${text(row)}</td>`;
  const number = value(row);
  return html`<td class="number" data-value="${Number.isFinite(number) && number}">${text(row)}</td>`;
}

/** Each result is a body of its own, so that its remarks stay under it when the table is sorted. */
export function resultsSection({ rows: all, notes, sources, axes }: ComparisonTable): Content {
  const rows = completedRows(all);
  const anchors = anchorsOf(sources);
  const columns = columnsFor(rows, axes).filter(({ text }) => text !== remarksOn);
  const headings = columns.map(
    ({ heading, unit, value }) =>
      html`<th scope="col" class="${value && 'number'}">${heading}${unit && html`<small>${unit}</small>`}</th>`,
  );
  const bodies = rows.map((row) => {
    const remarks =
      remarksOn(row) &&
      html`<tr><td class="remarks ${row.differs.length + row.cautions.length > 0 && 'warn'}" colspan="${columns.length}"><span>${remarksOn(row)}</span></td></tr>`;
    return html`<tbody><tr>${columns.map((column) => cellOf(column, row, anchors.get(row.source)))}</tr>${remarks}</tbody>\n`;
  });
  const intro =
    'Medians over repetitions, unless n says otherwise. The spread runs from the least to the greatest. Memory is the largest sample, and so a lower bound.';
  const table = html`<div class="scroll" tabindex="0" role="region" aria-label="Results"><table><thead><tr>${headings}</tr></thead>${bodies}</table></div>`;
  return rows.length > 0 && section('results', 'Results', intro, [table, list(notes, 'notes')]);
}

export function plainTable([headings = [], ...rows]: string[][]): Markup {
  const bodies = rows.map((row) => html`<tbody><tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr></tbody>`);
  return html`<div class="scroll" tabindex="0"><table><thead><tr>${headings.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>${bodies}</table></div>`;
}
