import { groupBy } from '../../base/group.ts';
import { type Content, html, type Markup } from '../../report/page/html.ts';
import type { Catalogue } from '../catalogue.ts';
import type { Ranking } from '../rankings.ts';
import { isReproduced } from '../reruns.ts';
import { listingTable } from '../views/listing.ts';
import { rankingTable } from '../views/ranking-table.ts';
import { listedOf, rankingDataOf } from './data.ts';
import { groupedCount, type Page, part } from './layout.ts';

const MOST_CARDS = 6;
const TOP = 5;
const LATEST = 6;

/** The head of a ranking. `title` is what its neighbours on the page do not share. */
export function rankingCard(ranking: Ranking, root: string, title: Content, namesTest = true): Markup {
  const { href, test, setups, runs } = ranking;
  const data = rankingDataOf(ranking);
  const [column] = data.columns;
  return html`<article class="card ranking"><header><h3><a href="${root}${href}">${title}</a></h3>
    <p>${column?.label}, ${column?.unit}${namesTest && ` · ${test.label}`}</p></header>${rankingTable(data, root, { top: TOP })}
    <a class="more" href="${root}${href}">Full ranking: ${groupedCount(setups.length, 'setup')}, ${groupedCount(runs, 'run')}</a></article>`;
}

/** Each model's largest ranking comes before any model's second, and each quantisation's before its other tests. */
function featured(rankings: readonly Ranking[]): Ranking[] {
  const main = groupBy(rankings, ({ model, quantization }) => `${model.href} ${quantization}`).map(([first]) => first);
  const turns = groupBy(main, ({ model }) => model.href).flatMap((own) =>
    own.map((ranking, turn) => ({ ranking, turn })),
  );
  const inTurn = turns.sort((a, b) => a.turn - b.turn).map(({ ranking }) => ranking);
  return [...new Set([...inTurn, ...rankings])].slice(0, MOST_CARDS);
}

export function homePage({ title, results, entries, models, machines, rankings, policy }: Catalogue): Page {
  const distinct = (values: unknown[]): number => new Set(values.filter(Boolean)).size;
  const verified = results.filter(({ kind }) => kind !== 'import' && kind !== 'experiment').length;
  const totals = [
    [verified, 'verified result', 'results.html'],
    [models.length, 'model', 'models.html'],
    [machines.length, 'machine', 'machines.html'],
    [
      distinct(entries.map((entry) => isReproduced(entry) && entry.result)),
      'reproduced result',
      'results.html?status=reproduced',
    ],
  ] as const;
  const stats = totals
    .filter(([number], at) => number > 0 || at === 0)
    .map(
      ([number, noun, href]) =>
        html`<li><a href="${href}"><b>${number.toLocaleString('en-US')}</b> ${noun}${number !== 1 && 's'}</a></li>`,
    );
  const cards = featured(rankings).map((own) =>
    rankingCard(own, '', html`${own.model.name} <span class="quant">${own.quantization}</span>`),
  );
  const body = html`<header class="hero"><div><h1>${title}</h1>
    <p class="lede">How fast language models run on real machines. Each ranked figure is computed again from a sealed record${policy && ' of a test that the policy accepts'}, which you can download, check and rerun.</p>
    <form action="results.html" role="search"><input type="search" name="q" aria-label="Search the results" placeholder="Model, chip, runtime" autocomplete="off" spellcheck="false"><button>Search</button></form></div>
    <ul class="stats">${stats}</ul></header>
    ${entries.length === 0 && html`<p class="card empty">No result is here yet.</p>`}
    ${cards.length > 0 && part('Rankings', 'A bar is the median of a setup’s runs. Each run is a dot, on a line through its repetitions. ≈ marks an overlap with the place above.', html`<div class="cards">${cards}</div>`, html`<a class="more" href="models.html">All models</a>`)}
    ${entries.length > 0 && part('Latest results', null, html`<div class="card">${listingTable(entries.slice(0, LATEST).map(listedOf), '')}</div>`, html`<a class="more" href="results.html">All results</a>`)}`;
  return { href: 'index.html', title, body };
}
