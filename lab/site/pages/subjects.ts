// The page of a model, and the page of a machine.
import { groupBy, largestFirst } from '../../base/group.ts';
import { type Content, html } from '../../report/page/html.ts';
import type { Entry, Subject } from '../catalogue.ts';
import type { Ranking, Setup } from '../rankings.ts';
import { rankingTable } from '../views/ranking-table.ts';
import { columnsFor, setupLine, weightsText } from './data.ts';
import { historyCards } from './history.ts';
import { rankingCard } from './home.ts';
import { groupedCount, heading, type Page, part } from './layout.ts';
import { listPart, unrankedParts } from './lists.ts';

const ROOT = '../';
const MOST_CARDS = 4;
const MOST_CHARTS = 4;

const distinct = (entries: readonly Entry[], read: (entry: Entry) => unknown): number =>
  new Set(entries.map(read).filter(Boolean)).size;
const setupsIn = (entries: readonly Entry[]): Setup[] => [...new Set(entries.flatMap(({ setup }) => setup ?? []))];

function commonParts(entries: readonly Entry[], filters: Record<string, string>): Content {
  const charts = historyCards(setupsIn(entries), ROOT, MOST_CHARTS);
  return [
    charts.length > 0 &&
      part(
        'History',
        'Decode rate by date, for the setups with the most runs.',
        html`<div class="cards">${charts}</div>`,
      ),
    listPart(
      'Latest runs',
      null,
      entries.filter(({ setup }) => setup),
      ROOT,
      { ...filters, status: 'ranked' },
    ),
    unrankedParts(entries, ROOT, filters),
  ];
}

function quantizationPart(rankings: [Ranking, ...Ranking[]]): Content {
  const runs = rankings.flatMap(({ setups }) => setups.flatMap((setup) => setup.runs));
  const cards = rankings.slice(0, MOST_CARDS).map((own) => rankingCard(own, ROOT, own.test.label, false));
  const rest = rankings.slice(MOST_CARDS).map(({ href, test }) => html`<a href="${ROOT}${href}">${test.label}</a>`);
  const more =
    rest.length > 0 &&
    html`<nav class="tabs" aria-label="More tests of ${rankings[0].quantization}"><span>More tests</span>${rest}</nav>`;
  return part(rankings[0].quantization, weightsText(runs), html`<div class="cards">${cards}</div>${more}`);
}

export function modelPage({ name, href, entries }: Subject, rankings: readonly Ranking[]): Page {
  const lede = `${groupedCount(
    distinct(entries, ({ result }) => result),
    'result',
  )} on ${groupedCount(
    distinct(entries, ({ row, machine }) => row.hardware && machine),
    'machine',
  )}.`;
  const body = html`${heading(name, html`<a href="${ROOT}models.html">Models</a>`, lede)}
    ${groupBy(rankings, ({ quantization }) => quantization).map(quantizationPart)}${commonParts(entries, { model: name })}`;
  return { href, title: name, section: 'models', body };
}

function testPart(setups: [Setup, ...Setup[]]): Content {
  const lines = setups.map((setup) => {
    const { model, quantization, href } = setup.ranking;
    return { ...setupLine(setup), name: `${model.name} ${quantization}`, href };
  });
  const columns = columnsFor(lines, [...new Set(setups.flatMap(({ ranking }) => ranking.metrics))]);
  const table = rankingTable({ subject: 'Model', columns, hasPlaces: false, lines }, ROOT);
  return part(setups[0].ranking.test.label, null, html`<div class="card">${table}</div>`);
}

export function machinePage({ name, href, entries }: Subject): Page {
  const systems = [...new Set(entries.flatMap(({ row }) => row.settings.os ?? []))];
  const counts = `${groupedCount(
    distinct(entries, ({ result }) => result),
    'result',
  )} of ${groupedCount(
    distinct(entries, ({ model }) => model),
    'model',
  )}`;
  const under = systems.length > 3 ? `${systems.length} systems` : systems.join(', ');
  const lede = `${counts}${under && `, under ${under}`}. Machines of one name share this page, whoever owns them.`;
  const tests = largestFirst(
    groupBy(setupsIn(entries), ({ ranking }) => ranking.test.key).sort(
      (a, b) => a[0].ranking.test.depth - b[0].ranking.test.depth,
    ),
    ({ length }) => length,
  );
  const body = html`${heading(name, html`<a href="${ROOT}machines.html">Machines</a>`, lede)}${tests.map(testPart)}${commonParts(entries, { machine: name })}`;
  return { href, title: name, section: 'machines', body };
}
