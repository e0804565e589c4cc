import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import type { Metric } from '../../analysis/metrics.ts';
import { count } from '../../base/phrases.ts';
import { metricIn } from '../compare/figures.ts';
import type { Row } from '../compare/row.ts';
import { type Content, html, Markup, section } from '../page/html.ts';
import { withoutControls } from '../plain-text.ts';
import { shortened } from './shorten.ts';

export interface Chart {
  title: string;
  subtitle: string;
  legend?: [label: string, colour: string][];
  options(width: number): Plot.PlotOptions;
}

/** As many as the style sheet has colours. */
export const MOST_SERIES = 6;
export const FONT_PX = 13;
/** The width of an average character in the widest of the usual fonts. */
export const EM_PER_CHARACTER = 0.58;
export const PAPER = 'var(--paper)';
export const SOFT = 'var(--soft)';
export const WIDTHS = { wide: 950, half: 450, narrow: 360 };
const MOST_CHARTS = 8;

export function colourOf(index: number): string {
  return `var(--c${index % MOST_SERIES})`;
}

/** The unit that an axis shows, and what to divide by to get it. */
export function axisUnit(unit: string, greatest: number): { unit: string; divisor: number } {
  if (unit === 'bytes')
    return greatest < 2 ** 30 ? { unit: 'MiB', divisor: 2 ** 20 } : { unit: 'GiB', divisor: 2 ** 30 };
  return unit === 'fraction' ? { unit: '%', divisor: 0.01 } : { unit, divisor: 1 };
}

/** Charts show only the first tokens of prompts that came from no cache, and their titles say so. */
export function titleOf(rows: readonly Row[], metric: string): string {
  return metric === 'ttft_ms' ? 'Cold first token' : metricIn(rows, metric).label;
}

export function subtitleOf({ direction }: Pick<Metric, 'direction'>, unit: string): string {
  return direction ? `${unit}, ${direction} is better` : unit;
}

/** Its colours are the page's variables. */
export function draw({ title, subtitle, options }: Chart, width: number): ReturnType<typeof Plot.plot> {
  const svg = Plot.plot({
    document: parseHTML('<html></html>').document,
    width,
    className: 'plot',
    ariaLabel: withoutControls(`${title}, ${subtitle}`),
    ...options(width),
  });
  svg.setAttribute('role', 'img');
  svg.setAttribute('font-size', String(FONT_PX));
  // The page's style sheet does this one's job.
  svg.querySelector('style')?.remove();
  return svg;
}

/** Hundredths of a pixel are plenty. */
function svgOf(chart: Chart, width: number): Markup {
  return new Markup(
    draw(chart, width).outerHTML.replace(/ (?:c?[xy][12]?|d|transform)="[^"<>]*"(?=[^<>]*>)/g, (attribute: string) =>
      attribute.replace(/(\.\d\d)\d+/g, '$1'),
    ),
  );
}

/** Drawn once for a page and once for a phone, since scaling one drawing would scale its text too. */
function figureOf(chart: Chart, isAlone: boolean): Markup {
  const keys = chart.legend?.map(([label, colour]) => html`<li><i style="background:${colour}"></i>${label}</li>`);
  return html`<figure><figcaption>${chart.title} <span>${chart.subtitle}</span></figcaption>
    ${keys && html`<ul class="legend">${keys}</ul>`}
    <div class="wide">${svgOf(chart, isAlone ? WIDTHS.wide : WIDTHS.half)}</div>
    <div class="narrow">${svgOf(chart, WIDTHS.narrow)}</div></figure>\n`;
}

export function chartGrid(charts: readonly Chart[]): Content {
  const rest = charts.length - MOST_CHARTS;
  return [
    charts.length > 0 &&
      html`<div class="charts">${charts.slice(0, MOST_CHARTS).map((chart) => figureOf(chart, charts.length === 1))}</div>`,
    rest > 0 &&
      html`<p class="notes">${count(rest, 'more chart')} would follow. The table has every result, and <code>--filter</code> narrows a report.</p>`,
  ];
}

export function chartSection(id: string, title: string, intro: string, charts: readonly Chart[]): Content {
  return charts.length > 0 && section(id, title, intro, chartGrid(charts));
}

/** A line of text above each row of a chart of rows: its name on the left, and its figure on the right. */
export function rowCaptions(rows: readonly { name: string; figure: string }[], width: number): Plot.Markish[] {
  const place = { y: (_: unknown, at: number): number => at, dy: -17 };
  const longest = Math.max(...rows.map(({ figure }) => figure.length));
  const room = Math.max(12, Math.floor(width / FONT_PX / EM_PER_CHARACTER) - longest - 2);
  const names = shortened(
    rows.map(({ name }) => withoutControls(name)),
    room,
  );
  return [
    Plot.text(rows, { ...place, text: (_, at) => names[at], frameAnchor: 'left' }),
    Plot.text(rows, { ...place, text: 'figure', frameAnchor: 'right', fontWeight: 600 }),
  ];
}

export function rowLayout(rows: number): Plot.PlotOptions {
  const y = { type: 'linear', axis: null, domain: [rows - 0.65, -0.65] } as const;
  return { height: rows * 46 + 30, marginTop: 4, marginBottom: 26, marginLeft: 4, marginRight: 4, y };
}

/** What the charts with an upright axis share. */
export function lineLayout(width: number): Plot.PlotOptions {
  return { height: width > WIDTHS.half ? 300 : 240, marginTop: 12, marginRight: 16, marginBottom: 42, marginLeft: 46 };
}

export const X_AXIS = {
  labelAnchor: 'center',
  labelArrow: 'none',
  labelOffset: 38,
  tickSize: 0,
  tickPadding: 8,
} as const;
export const Y_AXIS = {
  label: null,
  grid: true,
  nice: true,
  tickSize: 0,
  ticks: 5,
  tickFormat: (value: number): string =>
    value.toLocaleString('en-US', { notation: value < 10_000 ? 'standard' : 'compact' }),
} as const;
