import { type Content, html } from '../../report/page/html.ts';
import type { Entry } from '../catalogue.ts';
import type { Ranking } from '../rankings.ts';
import { conditionsOf } from '../tests.ts';
import { rankingTable } from '../views/ranking-table.ts';
import { columnOf, rankingDataOf, weightsText } from './data.ts';
import { choice, embedded, filter, groupedCount, heading, type Page, searchBox, searchHref } from './layout.ts';
import { unrankedParts } from './lists.ts';

const ROOT = '../';
const MOST_TABS = 24;

function tabs(
  label: string,
  rankings: readonly Ranking[],
  current: Ranking,
  textOf: (own: Ranking) => string,
): Content {
  const shown = [...new Set([...rankings.slice(0, MOST_TABS), current])].sort(
    (a, b) => a.test.depth - b.test.depth || textOf(a).localeCompare(textOf(b), 'en', { numeric: true }),
  );
  const links = shown.map(
    (own) => html`<a href="${ROOT}${own.href}"${own === current && html` aria-current="page"`}>${textOf(own)}</a>`,
  );
  return shown.length > 1 && html`<nav class="tabs" aria-label="${label}"><span>${label}</span>${links}</nav>`;
}

/** `siblings` are the rankings of its model. */
export function rankingPage(ranking: Ranking, siblings: readonly Ranking[]): Page {
  const { href, model, quantization, test, setups, runs, metrics } = ranking;
  const data = rankingDataOf(ranking);
  const entries = setups.flatMap((setup) => setup.runs);
  const { row } = entries[0] as Entry;
  const files = new Set(setups.map((setup) => setup.runs[0].row.conditions.weights)).size;
  const others = model.entries.filter(
    (own) => own.row.quantization === row.quantization && (own.test === test || own.row.imported),
  );
  const all = searchHref(ROOT, { model: model.name, quantization: row.quantization ?? '', test: test.label });
  const body = html`${heading(
    html`${model.name} <span class="quant">${quantization}</span>`,
    html`<a href="${ROOT}models.html">Models</a> / <a href="${ROOT}${model.href}">${model.name}</a>`,
    html`<a href="${all}">${groupedCount(runs, 'run')}</a> on ${groupedCount(setups.length, 'setup')}. The test is ${test.label}: ${conditionsOf(row)}. ${weightsText(entries)}`,
  )}
    ${tabs(
      'Quantisation',
      siblings.filter((own) => own.test === test),
      ranking,
      (own) => own.quantization,
    )}
    ${tabs(
      'Test',
      siblings.filter((own) => own.quantization === quantization),
      ranking,
      (own) => own.test.label,
    )}
    ${files > 1 && html`<p class="notice">These runs used ${files} different files of weights under this name. Each line says which.</p>`}
    <form class="filters" data-view="ranking" role="search">${searchBox('A chip or a setting')}
    ${choice(
      'metric',
      'Rank by',
      metrics.map((id) => [id, columnOf(id).label]),
    )}${filter(
      'runtime',
      'Runtime',
      data.lines.map((line) => line.runtime),
    )}</form>
    <p class="unseen" id="status" role="status"></p><div class="card" id="view">${rankingTable(data, ROOT)}</div>${embedded('ranking-data', data)}
    <p class="key">A bar is the median of a setup’s runs, and each run is a dot on a line through its repetitions. ≈ marks a place that overlaps the one above, and ~ a rate timed by the client. <a href="${ROOT}about.html#rankings">How rankings are made</a></p>
    ${unrankedParts(others, ROOT, { model: model.name })}`;
  return { href, title: `${model.name} ${quantization}, ${test.label}`, section: 'models', body };
}
