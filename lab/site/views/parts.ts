// The files of this folder draw the same HTML while the site is built and in the reader's browser, so they need nothing of Node.
import { bareValue } from '../../report/numbers.ts';
import { type Content, html, Markup } from '../../report/page/html.ts';

export interface Column {
  id: string;
  label: string;
  unit: string;
  isLowerBetter: boolean;
}

/** A median, and the least and greatest repetition. */
export type Spread = [median: number, least: number, greatest: number];

/** What is known of a result beyond its figures. `plain` is neither to its credit nor against it. */
export type Badge = [tone: 'good' | 'warn' | 'plain', text: string];

export const UNKNOWN = html`<span class="soft">–</span>`;

const RUNTIMES = ['llama-server', 'ollama', 'native', 'openai', 'command'];

/** A runtime has one colour on every page. */
export function colourOf(runtime: string | null): string {
  return `c${RUNTIMES.includes(runtime ?? '') ? RUNTIMES.indexOf(runtime ?? '') : RUNTIMES.length}`;
}

export function runtimeName(runtime: string | null): Markup {
  return html`<span class="runtime ${colourOf(runtime)}">${runtime ?? 'unknown runtime'}</span>`;
}

/** A machine's name ends with its cores in brackets, which matter less than the chip. */
export function withAside(name: string): Markup {
  const at = name.endsWith(')') ? name.lastIndexOf(' (') : -1;
  return at < 0 ? html`${name}` : html`${name.slice(0, at)} <span class="aside">${name.slice(at + 1)}</span>`;
}

export function badges(list: readonly Badge[]): Content {
  return list.map(([tone, text]) => html`<span class="badge ${tone}">${text}</span> `);
}

export function figureText(value: number, unit: string, isByClient = false): string {
  return `${isByClient ? '~' : ''}${bareValue(value, unit)}`;
}

/** A unit that depends on the figure stands beside each. */
export function unitText(unit: string): string {
  return unit === 'bytes' || unit === 'fraction' ? '' : unit;
}

export function columnHead({ label, unit }: Pick<Column, 'label' | 'unit'>, className = ''): Markup {
  return html`<th scope="col" class="number ${className}">${label}<small>${unitText(unit)}</small></th>`;
}

const [WIDTH, HEIGHT] = [1000, 28];
const LANES = 5;

/**
 * A bar from 0 to `value`, and over it each run: a dot at its median, on a line through its repetitions. Runs share
 * two paths, and those that would fall on the same pixels are drawn once, so that thousands cost a few kilobytes.
 */
export function spreadPlot(
  value: number,
  runs: readonly Spread[],
  most: number,
  colour: string,
  label: string,
): Markup {
  const x = (own: number): number => Math.round((own / (most || 1)) * WIDTH);
  const lanes = Math.min(runs.length, LANES);
  const y = (at: number): number => HEIGHT / 2 + ((at % lanes) - (lanes - 1) / 2) * (lanes > 3 ? 4 : 6);
  const path = (piece: (run: Spread, y: number) => string): Markup =>
    new Markup([...new Set(runs.map((run, at) => piece(run, y(at))))].join(''));
  const size = runs.length > 3 ? 'many' : runs.length > 1 ? 'few' : 'one';
  return html`<svg class="spread ${colour} ${size}" viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${label}"><rect y="2" width="${x(value)}" height="${HEIGHT - 4}"/><path class="range" d="${path(([, least, greatest], at) => `M${x(least)} ${at}H${x(greatest)}`)}"/><path class="dot" d="${path(([median], at) => `M${x(median)} ${at}h.01`)}"/></svg>`;
}

/** Every word of the search must occur, in any case and any order. */
export function matches(text: string, search: string): boolean {
  const haystack = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}

export function largest(values: readonly number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}
