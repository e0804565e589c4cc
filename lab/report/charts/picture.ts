// Charts as one SVG file that stands alone: it has its own titles, legends and colours, and needs no style sheet.
import { chunk } from 'simple-statistics';
import { type Content, html, type Markup } from '../page/html.ts';
import { PALETTES, type Theme } from '../page/palette.ts';
import { type Chart, draw, EM_PER_CHARACTER, FONT_PX, WIDTHS } from './figure.ts';
import { shortened } from './shorten.ts';

export interface Picture {
  /** What was measured, and on what. */
  context: string;
  headline?: { claim: string; support: string };
  charts: Chart[];
  footnote: string;
}

type Palette = Record<string, string>;

/** Something with its top left corner at the origin. */
interface Part {
  height: number;
  markup: Content;
}

interface TextStyle {
  size: number;
  fill: string | undefined;
  isBold?: boolean;
}

/** As much of the DOM as is read here. */
interface DrawnNode {
  localName?: string;
  textContent: string | null;
  attributes?: Iterable<{ name: string; value: string }>;
  childNodes: Iterable<DrawnNode>;
}

const MARGIN = 36;
const GUTTER = 48;
const WIDTH_ALONE = 720;
const LINE_HEIGHT = 1.4;
const BOLD_WIDENING = 1.12;
/** Without quotes, which the renderer of PNGs takes for a part of the name. */
const FONTS = 'Inter, Helvetica Neue, Segoe UI, Arial, Liberation Sans, Noto Sans, DejaVu Sans, sans-serif';

/** HTML's own way of writing attributes is not always XML, so the drawing is written anew, with its colours resolved. */
function xmlOf({ localName, textContent, attributes, childNodes }: DrawnNode, palette: Palette): Content {
  if (!attributes) return textContent;
  const own = new Map([...attributes].map(({ name, value }) => [name, value]));
  if (/(tick|axis) label$/.test(own.get('aria-label') ?? '')) own.set('fill', 'var(--soft)');
  if (localName === 'svg') own.set('overflow', 'visible').set('font-family', FONTS);
  const resolved = (value: string): string =>
    palette[value === 'currentColor' ? 'ink' : (/^var\(--(\w+)\)$/.exec(value)?.[1] ?? '')] ?? value;
  const written = [...own]
    .filter(([name]) => !/^(xmlns|class)/.test(name))
    .map(([name, value]) => html` ${name}="${resolved(value)}"`);
  return html`<${localName}${written}>${[...childNodes].map((child) => xmlOf(child, palette))}</${localName}>`;
}

function stacked(parts: readonly Part[], gap: number): Part {
  let top = 0;
  const markup = parts
    .filter(({ height }) => height > 0)
    .map((part) => {
      const placed = html`<g transform="translate(0 ${top})">${part.markup}</g>\n`;
      top += part.height + gap;
      return placed;
    });
  return { height: Math.max(0, top - gap), markup };
}

function paragraph(text: string, width: number, { size, fill, isBold }: TextStyle): Part {
  const room = Math.floor(width / size / EM_PER_CHARACTER / (isBold ? BOLD_WIDENING : 1));
  const lines = text.match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S{${room}}`, 'gsu')) ?? [];
  const step = Math.round(size * LINE_HEIGHT);
  const markup = lines.map(
    (line, at) =>
      html`<text y="${size + at * step}" font-size="${size}" fill="${fill}" font-weight="${isBold ? 700 : 400}">${line}</text>`,
  );
  return { height: lines.length * step, markup };
}

function legendOf({ legend = [] }: Chart, width: number, palette: Palette): Part {
  const [size, step, key] = [12, 19, 14];
  const labels = shortened(
    legend.map(([label]) => label),
    Math.floor((width - key) / size / EM_PER_CHARACTER),
  );
  let [x, y] = [0, 0];
  const markup = legend.map(([, colour], at) => {
    const length = Math.round(key + (labels[at]?.length ?? 0) * size * EM_PER_CHARACTER);
    if (x > 0 && x + length > width) [x, y] = [0, y + step];
    const fill = palette[colour.replace(/^var\(--|\)$/g, '')];
    const item = html`<circle cx="${x + 4.5}" cy="${y + 8}" r="4.5" fill="${fill}"/><text x="${x + key}" y="${y + size}" font-size="${size}">${labels[at]}</text>`;
    x += length + key;
    return item;
  });
  return { height: legend.length > 0 ? y + step : 0, markup };
}

/** `legendHeight` is that of the tallest legend in its row, so that drawings side by side begin level. */
function figureOf(chart: Chart, width: number, legendHeight: number, palette: Palette): Part {
  const svg = draw(chart, width);
  const heading = stacked(
    [
      paragraph(chart.title, width, { size: 16, fill: palette.ink, isBold: true }),
      paragraph(chart.subtitle, width, { size: FONT_PX, fill: palette.soft }),
    ],
    0,
  );
  const drawing = { height: Number(svg.getAttribute('height')), markup: xmlOf(svg as unknown as DrawnNode, palette) };
  return stacked(
    [heading, { ...legendOf(chart, width, palette), height: chart.legend ? legendHeight : 0 }, drawing],
    6,
  );
}

export function renderPicture({ context, headline, charts, footnote }: Picture, theme: Theme): string {
  const palette: Palette = PALETTES[theme];
  const inner = charts.length > 1 ? 2 * WIDTHS.half + GUTTER : WIDTH_ALONE;
  const rows = chunk(charts, 2).map((pair): Part => {
    const width = pair.length > 1 ? WIDTHS.half : inner;
    const legendHeight = Math.max(...pair.map((chart) => legendOf(chart, width, palette).height));
    const figures = pair.map((chart) => figureOf(chart, width, legendHeight, palette));
    const markup = figures.map(
      (own, at) => html`<g transform="translate(${at * (WIDTHS.half + GUTTER)} 0)">${own.markup}</g>`,
    );
    return { height: Math.max(...figures.map(({ height }) => height)), markup };
  });
  const header = [
    paragraph(context, inner, { size: FONT_PX, fill: palette.soft }),
    paragraph(headline?.claim ?? '', inner, { size: 25, fill: palette.ink, isBold: true }),
    paragraph(headline?.support ?? '', inner, { size: 15, fill: palette.ink }),
  ];
  const whole = stacked(
    [stacked(header, 6), ...rows, paragraph(footnote, inner, { size: 11.5, fill: palette.soft })],
    headline ? 26 : 14,
  );
  const [width, height] = [inner + 2 * MARGIN, Math.ceil(whole.height) + 2 * MARGIN - 8];
  const svg: Markup = html`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONTS}" fill="${palette.ink}" role="img">
    <title>${headline?.claim ?? charts[0]?.title}</title><rect width="${width}" height="${height}" fill="${palette.paper}"/>
    <g transform="translate(${MARGIN} ${MARGIN - 4})">${whole.markup}</g></svg>\n`;
  // XML has no way to write these.
  return svg.source.replace(/[\ufffe\uffff]|\p{Surrogate}/gu, '\ufffd');
}
