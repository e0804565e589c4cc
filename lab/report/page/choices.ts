import { capitalised, count } from '../../base/phrases.ts';
import type { Chart } from '../charts/figure.ts';
import { chartGrid } from '../charts/figure.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { adviceOf, BEATING_RULE } from '../configurations/advice.ts';
import {
  type Band,
  readsBestByConfiguration,
  runtimesPhrase,
  type SheetCell,
  sheetOf,
} from '../configurations/sheet.ts';
import { type Content, html, list, type Markup, section } from './html.ts';

/** A band's first column keeps its distance from the band before. */
const classesOf = ({ isText }: Band, column: number): string =>
  `${isText ? '' : 'number'}${column === 0 ? ' start' : ''}`;

function cellOf({ text, spread, isBest, isFaint }: SheetCell, classes: string): Markup {
  return html`<td class="${classes}${isBest && ' best'}${isFaint && ' faint'}">${text}${spread && html`<small>${spread}</small>`}</td>`;
}

export function configurationsSection(comparison: ComparisonTable): Content {
  if (!readsBestByConfiguration(comparison)) return false;
  const { configurations, names, bands, remarks } = sheetOf(comparison);
  const titles = bands.map(({ title, unit, columns }) =>
    title
      ? html`<th scope="colgroup" colspan="${columns.length}" class="band start"><span>${title}${unit && html`<small>${unit}</small>`}</span></th>`
      : html`<td colspan="${columns.length}"></td>`,
  );
  const headings = [
    names.columns.map(({ heading }) => html`<th scope="col">${heading}</th>`),
    bands.map((band) =>
      band.columns.map(({ heading }, at) => html`<th scope="col" class="${classesOf(band, at)}">${heading}</th>`),
    ),
  ];
  const hasBeaten = configurations.some(({ unbeaten }) => unbeaten === false);
  const rows = configurations.map(({ unbeaten }, row) => {
    const own = [
      names.columns.map(({ cells }) => html`<th scope="row">${cells[row]?.text}</th>`),
      bands.map((band) => band.columns.map(({ cells }, at) => cellOf(cells[row] ?? { text: '' }, classesOf(band, at)))),
    ];
    return html`<tr class="${hasBeaten && unbeaten && 'unbeaten'}">${own}</tr>\n`;
  });
  const table = html`<div class="scroll" tabindex="0" role="region" aria-label="Configurations"><table class="sheet">
    <thead><tr><td colspan="${names.columns.length}"></td>${titles}</tr><tr>${headings}</tr></thead><tbody>${rows}</tbody></table></div>`;
  const runtimes = runtimesPhrase(comparison);
  const footnotes = [...remarks, ...(runtimes ? [`Runtimes: ${runtimes}`] : [])];
  const marks = hasBeaten ? ', and a green bar marks what nothing else beats' : '';
  const intro = `Medians, with half of their range. A green figure is clearly the best of its column${marks}.`;
  return section('configurations', 'Configurations', intro, [table, list(footnotes, 'footnotes')]);
}

export function choicesSection(comparison: ComparisonTable, charts: readonly Chart[]): Content {
  const { unbeaten, beaten, notes } = adviceOf(comparison);
  if (unbeaten.length + notes.length + charts.length === 0) return false;
  const losses = beaten.map(([label, why]) => html`<strong>${label}</strong> is ${why}`);
  return section('choices', 'What nothing else beats', BEATING_RULE, [
    list(
      unbeaten.map(([label, why]) => html`<strong>${label}</strong> ${capitalised(why)}`),
      'choices',
    ),
    notes.map((note) => html`<p class="notes">${note}</p>`),
    losses.length > 0 &&
      html`<details><summary>${count(losses.length, 'beaten configuration')}</summary>${list(losses)}</details>`,
    chartGrid(charts),
  ]);
}
