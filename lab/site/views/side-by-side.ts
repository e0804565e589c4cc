// A few results in columns, with their ratios to the first where they did the same work.
import { type Lengths, unequalLengths } from '../../analysis/lengths.ts';
import { bareValue, formatNumber } from '../../report/numbers.ts';
import { type Content, html, type Markup } from '../../report/page/html.ts';
import { resultHref } from './listing.ts';
import {
  type Badge,
  badges,
  colourOf,
  figureText,
  largest,
  runtimeName,
  type Spread,
  spreadPlot,
  UNKNOWN,
  unitText,
  withAside,
} from './parts.ts';

export interface SideFigure {
  label: string;
  unit: string;
  spread: Spread;
  isByClient?: true;
  scope?: string;
  growsWith?: (keyof Lengths)[];
}

export interface Side {
  id: string;
  model: string;
  machine: string;
  runtime: string | null;
  test: string;
  lengths: Lengths | null;
  /** Why it has no ratio to anything. */
  unranked: string | null;
  badges: Badge[];
  figures: Record<string, SideFigure>;
  facts: Record<string, string>;
}

export const MOST_SIDES = 6;

/** The data lies in 256 files, so that a view loads a few of them whatever the site's size. */
export function sidesFile(id: string): string {
  return `data/sides-${id.slice(0, 2)}.js`;
}

function whyNoRatio(own: Side, first: Side): string | undefined {
  if (own.unranked) return own.unranked;
  if (first.unranked) return 'the first result is not ranked';
  return own.test === first.test ? undefined : 'it ran another test';
}

function ratioOf(own: Side, first: Side, metric: string): Content {
  const [a, b] = [own.figures[metric], first.figures[metric]];
  if (own === first || !a || !b?.spread[0] || a.unit === 'fraction' || whyNoRatio(own, first)) return null;
  const obstacle =
    (a.isByClient !== b.isByClient && 'another clock') ||
    (a.scope !== b.scope && 'another scope') ||
    unequalLengths(a.growsWith, own.lengths, first.lengths);
  return obstacle
    ? html`<span class="soft">no ratio: ${obstacle}</span>`
    : html`<span class="ratio">${formatNumber(a.spread[0] / b.spread[0])}×</span>`;
}

function figureRow(sides: readonly Side[], metric: string): Markup {
  const figures = sides.flatMap((side) => side.figures[metric] ?? []);
  const most = largest(figures.map(({ spread }) => spread[2]));
  const cells = sides.map((side) => {
    const own = side.figures[metric];
    if (!own) return html`<td>${UNKNOWN}</td>`;
    const { spread, unit, isByClient, scope } = own;
    const range = spread[1] < spread[2] ? `${bareValue(spread[1], unit)} to ${bareValue(spread[2], unit)}` : '';
    return html`<td>${spreadPlot(spread[0], [spread], most, colourOf(side.runtime), range || 'no spread')}
      <b>${figureText(spread[0], unit, isByClient)}</b> ${ratioOf(side, sides[0] as Side, metric)}<small>${range} ${scope}</small></td>`;
  });
  return html`<tr><th scope="row">${figures[0]?.label}<small>${unitText(figures[0]?.unit ?? '')}</small></th>${cells}</tr>`;
}

function factRow(sides: readonly Side[], name: string): Markup {
  const cells = sides.map(({ facts }) => html`<td>${facts[name] ?? UNKNOWN}</td>`);
  return html`<tr><th scope="row">${name}</th>${cells}</tr>`;
}

export function sideBySide(sides: readonly Side[]): Markup {
  const namesIn = (read: (side: Side) => object): string[] => [
    ...new Set(sides.flatMap((side) => Object.keys(read(side)))),
  ];
  const facts = namesIn((side) => side.facts);
  const differing = facts.filter((name) => new Set(sides.map((side) => side.facts[name])).size > 1);
  const addressOf = (ids: string[]): string => `?${ids.map((id) => `r=${id}`).join('&')}`;
  const heads = sides.map((side, at) => {
    const rest = sides.filter((other) => other !== side).map(({ id }) => id);
    const why = at > 0 && whyNoRatio(side, sides[0] as Side);
    return html`<th scope="col"><a href="${resultHref(side.id)}">${side.model}</a><span>${withAside(side.machine)}</span>
      <small>${runtimeName(side.runtime)} ${badges(side.badges)}</small>${why && html`<small class="warn">No ratios: ${why}.</small>`}
      <small>${at === 0 ? 'Baseline' : html`<a href="${addressOf([side.id, ...rest])}">Make baseline</a>`} · <a href="${addressOf(rest)}">Remove</a></small></th>`;
  });
  const group = (title: string, rows: Markup[]): Content =>
    rows.length > 0 &&
    html`<tbody><tr><th scope="rowgroup" class="group" colspan="${sides.length + 1}">${title}</th></tr>${rows}</tbody>`;
  return html`<div class="scroll" tabindex="0" role="region" aria-label="The results side by side"><table class="sides of-${sides.length}"><thead><tr><td></td>${heads}</tr></thead>
    ${group(
      'Figures',
      namesIn((side) => side.figures).map((metric) => figureRow(sides, metric)),
    )}
    ${group(
      'What differs',
      differing.map((name) => factRow(sides, name)),
    )}
    ${group(
      'What is the same',
      facts.filter((name) => !differing.includes(name)).map((name) => factRow(sides, name)),
    )}</table></div>`;
}
