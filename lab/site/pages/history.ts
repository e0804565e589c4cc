// The runs of one setup over time.
import { largestFirst } from '../../base/group.ts';
import type { Headline } from '../../report/headlines/headline.ts';
import { stepHeadlines } from '../../report/history/steps.ts';
import { timelinesOf } from '../../report/history/timelines.ts';
import { formatNumber } from '../../report/numbers.ts';
import { type Content, html, Markup } from '../../report/page/html.ts';
import type { Catalogue, Entry } from '../catalogue.ts';
import type { Setup } from '../rankings.ts';
import { colourOf, largest, runtimeName, withAside } from '../views/parts.ts';
import { setupLine, spreadOf } from './data.ts';
import { groupedCount, heading, type Page } from './layout.ts';

const METRIC = 'decode_tokens_per_s';
const MOST_POINTS = 60;
const MOST_CARDS = 40;
const [WIDTH, HEIGHT] = [1000, 300];

/** To a round number whose half is round too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

const dated = (runs: readonly Entry[]): Entry[] => runs.filter(({ row }) => row.date && row.figures[METRIC]);

/** `runs` are newest first. The scale starts at 0, so that noise looks like noise. */
export function historyChart(runs: readonly Entry[], current?: Entry): Content {
  const points = dated(runs).flatMap((entry) => {
    const figure = entry.row.figures[METRIC];
    return figure ? { entry, time: Date.parse(entry.row.date ?? ''), spread: spreadOf(figure) } : [];
  });
  const [last, first] = [points[0], points.at(-1)];
  if (!first || !last || first === last) return null;
  const top = roundUp(largest(points.map(({ spread }) => spread[2])));
  const x = (time: number): number =>
    Math.round(WIDTH * (last.time > first.time ? 0.02 + (0.96 * (time - first.time)) / (last.time - first.time) : 0.5));
  const y = (value: number): number => Math.round(HEIGHT * (1 - value / top));
  const path = (name: string, some: typeof points, piece: (at: number, spread: number[]) => string): Markup =>
    html`<path class="${name}" d="${new Markup(some.map(({ time, spread }) => piece(x(time), spread.map(y))).join(''))}"/>`;
  const dot = (at: number, [median]: number[]): string => `M${at} ${median}h.01`;
  const days = [first, last].map(({ entry }) => entry.row.date ?? '');
  const isOneDay = days[0]?.slice(0, 10) === days[1]?.slice(0, 10);
  const [from, to] = days.map((date) => date.slice(0, isOneDay ? 16 : 10).replace('T', ' '));
  const label = `Decode rate of ${points.length} runs, from ${formatNumber(first.spread[0])} tokens/s on ${from} to ${formatNumber(last.spread[0])} on ${to}`;
  return html`<figure class="chart"><div class="y" aria-hidden="true">${[top, top / 2, 0].map((tick) => html`<span>${Number(tick.toPrecision(3))}</span>`)}</div>
    <svg class="spread ${colourOf(first.entry.row.runtime)} ${points.length > 20 ? 'few' : 'one'}" viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${label}"><path class="grid" d="M0 0H${WIDTH}M0 ${HEIGHT / 2}H${WIDTH}M0 ${HEIGHT}H${WIDTH}"/>
    ${path('range', points, (at, [, low, high]) => `M${at} ${low}V${high}`)}${path(
      'halo',
      points.filter(({ entry }) => entry === current),
      dot,
    )}${path('dot', points, dot)}</svg>
    <figcaption><span>${from}</span><span>tokens/s</span><span>${to}</span></figcaption></figure>`;
}

/** The runs around one of them, or else the latest. */
export function runsNear({ runs }: Setup, at = 0): Entry[] {
  const start = Math.max(0, Math.min(at - MOST_POINTS / 2, runs.length - MOST_POINTS));
  return runs.slice(start, start + MOST_POINTS);
}

const stepsBySetup = new WeakMap<Setup, Headline[]>();

/** Lasting changes of level, as `aiglab history` finds them. */
function stepsOf(setup: Setup): Headline[] {
  const rows = runsNear(setup).map(({ row }) => row);
  const timelines = stepsBySetup.has(setup) || rows.length < 4 ? [] : timelinesOf(rows, 'date', METRIC);
  const dayOf = (name: string): string => name.slice(0, 10);
  for (const { changes } of timelines)
    for (const own of changes)
      Object.assign(own, { before: dayOf(own.before), after: dayOf(own.after), series: 'this setup' });
  if (!stepsBySetup.has(setup)) stepsBySetup.set(setup, stepHeadlines(timelines));
  return stepsBySetup.get(setup) ?? [];
}

/** Setups with a step come first, and then those with the most runs. */
export function historyCards(setups: readonly Setup[], root: string, most: number): Markup[] {
  const repeated = largestFirst(
    setups.filter(({ runs }) => dated(runs).length > 1),
    ({ runs }) => runs.length,
  );
  return largestFirst(repeated, (setup) => Math.sign(stepsOf(setup).length))
    .slice(0, most)
    .map((setup) => {
      const { name, runtime, notes, runs, runsHref } = setupLine(setup);
      const { model, quantization, test } = setup.ranking;
      const steps = stepsOf(setup).map(({ claim, support }) => html`<p class="step"><b>${claim}.</b> ${support}</p>`);
      return html`<article class="card history"><header><h3><a href="${root}${runsHref}">${model.name} <span class="quant">${quantization}</span></a></h3><div>${withAside(name)}</div>
        <p>${runtimeName(runtime)} ${notes}${test.label} · ${runs > MOST_POINTS && `the last ${MOST_POINTS} of `}${groupedCount(runs, 'run')}</p></header>${historyChart(runsNear(setup))}${steps}</article>`;
    });
}

export function historyPage({ rankings }: Catalogue): Page {
  const cards = historyCards(
    rankings.flatMap(({ setups }) => setups),
    '',
    MOST_CARDS,
  );
  const lede = `Decode rates by date. Setups whose level changed come first, then those with the most runs, ${MOST_CARDS} at most; every run’s page has its own. Runs may come from different owners’ machines, so a step is a lead to follow, and no verdict.`;
  const body = html`${heading('History', null, lede)}<h2 class="unseen">Setups</h2>${cards.length > 0 ? html`<div class="cards">${cards}</div>` : html`<p class="card empty">No setup has been run twice yet.</p>`}`;
  return { href: 'history.html', title: 'History', section: 'history', body };
}
