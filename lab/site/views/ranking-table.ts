// Setups, best first, each with the spread of every run.
import { count } from '../../base/phrases.ts';
import { bareValue, withUnit } from '../../report/numbers.ts';
import { type Content, html, type Markup } from '../../report/page/html.ts';
import {
  type Badge,
  badges,
  type Column,
  colourOf,
  columnHead,
  figureText,
  largest,
  matches,
  runtimeName,
  type Spread,
  spreadPlot,
  UNKNOWN,
  unitText,
  withAside,
} from './parts.ts';

export interface SetupFigure {
  /** The median of the runs' medians, and the extremes of all their repetitions. */
  all: Spread;
  runs: Spread[];
  isByClient: boolean;
  /** What was measured, for memory and energy. */
  scope?: string;
}

export interface SetupLine {
  name: string;
  /** From the site's root, as all addresses here are. */
  href: string;
  runtime: string | null;
  notes: string;
  badges: Badge[];
  runs: number;
  runsHref: string;
  figures: Record<string, SetupFigure | undefined>;
}

export interface RankingData {
  /** What the lines are named for. */
  subject: string;
  columns: Column[];
  /** Lines of different models are ordered, but have no places. */
  hasPlaces: boolean;
  lines: SetupLine[];
}

export interface RankingView {
  metric?: string;
  runtime?: string;
  search?: string;
  /** Only so many lines, and only the chosen metric. */
  top?: number;
}

interface Placed {
  line: SetupLine;
  figure: SetupFigure | undefined;
  place: number;
  /** Its repetitions overlap those of the line above. */
  isClose: boolean;
}

/** Repetitions within one run agree better than runs do, and a single one has no range at all. */
const LEAST_REACH = 0.025;

function overlap({ all: a }: SetupFigure, { all: b }: SetupFigure): boolean {
  const reach = ([median, least, greatest]: Spread): [number, number] => [
    Math.min(least, median * (1 - LEAST_REACH)),
    Math.max(greatest, median * (1 + LEAST_REACH)),
  ];
  const [[lowA, highA], [lowB, highB]] = [reach(a), reach(b)];
  return lowA <= highB && lowB <= highA;
}

function placesOf(lines: readonly SetupLine[], { id, isLowerBetter }: Column): Placed[] {
  const scoreOf = ({ figures }: SetupLine): number => {
    const value = figures[id]?.all[0];
    return value === undefined ? Number.MAX_VALUE : isLowerBetter ? value : -value;
  };
  return lines
    .toSorted((a, b) => scoreOf(a) - scoreOf(b))
    .map((line, at, sorted) => {
      const [figure, above] = [line.figures[id], sorted[at - 1]?.figures[id]];
      return { line, figure, place: at + 1, isClose: !!figure && !!above && overlap(figure, above) };
    });
}

function plotOf(
  { all: [median, least, greatest], runs }: SetupFigure,
  most: number,
  runtime: string | null,
  unit: string,
) {
  const label = `${count(runs.length, 'run')}, with repetitions from ${bareValue(least, unit)} to ${withUnit(greatest, unit)}`;
  return spreadPlot(median, runs, most, colourOf(runtime), label);
}

export function rankingTable(
  { subject, columns, hasPlaces, lines }: RankingData,
  root: string,
  view: RankingView = {},
): Markup {
  const chosen = columns.find(({ id }) => id === view.metric) ?? (columns[0] as Column);
  const others = view.top ? [] : columns.filter((column) => column !== chosen);
  const shown = placesOf(lines, chosen)
    .filter(({ line }) => !view.runtime || line.runtime === view.runtime)
    .filter(({ line }) => matches(`${line.name} ${line.runtime} ${line.notes}`, view.search ?? ''))
    .slice(0, view.top);
  if (shown.length === 0) return html`<p class="empty">No setup fits these filters.</p>`;
  const most = largest(shown.map(({ figure }) => figure?.all[2] ?? 0));

  const cellOf = ({ figures }: SetupLine, { id, label, unit }: Column): Markup => {
    const own = figures[id];
    const text = own
      ? html`${figureText(own.all[0], unit, own.isByClient)}${own.scope && html`<small>${own.scope}</small>`}`
      : UNKNOWN;
    return html`<td class="number other" data-label="${label}" data-unit="${own && unitText(unit)}">${text}</td>`;
  };
  const placeOf = ({ figure, place, isClose }: Placed): Content =>
    figure && html`${isClose && html`<abbr title="Its repetitions overlap those of the place above">≈</abbr>`}${place}`;
  const rows = shown.map((placed) => {
    const { line, figure } = placed;
    return html`<tr>${hasPlaces && html`<td class="place">${placeOf(placed)}</td>`}
      <th scope="row" class="name"><a href="${root}${line.href}">${withAside(line.name)}</a>
      <small>${runtimeName(line.runtime)} ${line.notes} <a href="${root}${line.runsHref}">${count(line.runs, 'run')}</a> ${badges(line.badges)}</small></th>
      <td class="plot">${figure && plotOf(figure, most, line.runtime, chosen.unit)}</td>
      <td class="number chosen" data-unit="${figure && chosen.unit}">${figure ? figureText(figure.all[0], chosen.unit, figure.isByClient) : UNKNOWN}</td>
      ${others.map((column) => cellOf(line, column))}</tr>`;
  });
  return html`<table class="ranking-table${view.top ? ' brief' : ''}${hasPlaces ? ' placed' : ''}"><thead><tr>${hasPlaces && html`<th scope="col" class="place">#</th>`}<th scope="col">${subject}</th>
    <th scope="col" class="plot">Every run<small>${chosen.isLowerBetter ? 'shorter' : 'longer'} is better</small></th>${columnHead(chosen, 'chosen')}${others.map((column) => columnHead(column))}</tr></thead>
    <tbody>${rows}</tbody></table>`;
}
