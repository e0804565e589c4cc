import { joined } from '../../base/phrases.ts';
import { metricIn, REQUEST_SPEEDS } from '../../report/compare/figures.ts';
import type { Figure } from '../../report/compare/row.ts';
import { bareValue, formatBytes, formatShare } from '../../report/numbers.ts';
import { type Content, html, list, type Markup } from '../../report/page/html.ts';
import type { Catalogue, Entry } from '../catalogue.ts';
import type { Result } from '../result.ts';
import { listingTable, resultHref } from '../views/listing.ts';
import {
  badges,
  colourOf,
  figureText,
  largest,
  runtimeName,
  type Spread,
  spreadPlot,
  unitText,
} from '../views/parts.ts';
import { badgesOf, isByClient, listedOf, scopeOf, settingsFacts } from './data.ts';
import { historyChart, runsNear } from './history.ts';
import { factList, groupedCount, heading, type Page, part, plainTable, tablePart } from './layout.ts';
import { trustList } from './trust.ts';

const ROOT = '../';
const HEADLINE: readonly string[] = [
  ...REQUEST_SPEEDS,
  'peak_memory_bytes',
  'peak_gpu_memory_bytes',
  'energy_j_per_token',
];

/** What a result's page needs to know of the others. */
export interface Neighbours {
  /** Its own entries or, of an experiment, those of its runs. */
  entries: Entry[];
  experiment: Result | undefined;
  /** The place of an entry among the runs of its setup. */
  placeOf(entry: Entry): number;
}

function figureWords(figure: Figure): string {
  const { n, min, max, stdev, unit, statistic, supported } = figure;
  const spread =
    min !== null && max !== null && n !== null
      ? n > 1
        ? `${bareValue(min, unit)} to ${bareValue(max, unit)}, ${n} repetitions`
        : '1 repetition'
      : joined([statistic !== 'unstated' && statistic, stdev !== null && `± ${bareValue(stdev, unit)}`]);
  const timer = isByClient(figure) && 'by the client’s clock';
  return joined([spread, scopeOf(figure), timer, !supported && 'contradicted by the lab’s clock'], ' · ') ?? '';
}

function tile({ row }: Entry, metric: string, figure: Figure): Markup {
  const { value, unit, values } = figure;
  const included = values.filter(({ excluded }) => !excluded).map((own): Spread => [own.value, own.value, own.value]);
  const most = largest([value, ...included.map(([own]) => own)]);
  const plot =
    included.length > 1 &&
    spreadPlot(value, included, most, colourOf(row.runtime), 'Each repetition, on a scale from 0');
  return html`<div class="card tile"><dt>${metricIn([row], metric).label}${row.cold && metric === 'ttft_ms' && ', with cache hits'}</dt><dd><b>${figureText(value, unit)}</b> ${unitText(unit)}${plot}<small>${figureWords(figure)}</small></dd></div>`;
}

function figuresOf(entry: Entry): Content {
  const { row, setup, unranked, result, id } = entry;
  const figures = Object.entries(row.figures);
  const [main, rest] = [true, false].map((isMain) =>
    figures.filter(([metric]) => HEADLINE.includes(metric) === isMain),
  );
  const { tasks, lengths } = row;
  const more = [
    ...(rest ?? []).map(
      ([metric, own]) =>
        `${metricIn([row], metric).label} ${joined([figureText(own.value, own.unit), unitText(own.unit)])}`,
    ),
    lengths?.prompt &&
      lengths.output &&
      `${Math.round(lengths.prompt).toLocaleString('en-US')} prompt and ${Math.round(lengths.output)} output tokens a request`,
    tasks && `${formatShare(tasks.rate)} of ${groupedCount(tasks.tasks, 'task')} right`,
  ];
  return html`<dl class="tiles">${main?.map(([metric, figure]) => tile(entry, metric, figure))}</dl><p class="key">${joined(more, ' · ')}</p>
    ${result.kind === 'extract' && unranked && html`<p class="notice">Not ranked: ${unranked}.</p>`}
    <p class="actions">${setup && html`<a class="button" href="${ROOT}${setup.ranking.href}">See its ranking</a> `}<a class="button" href="${ROOT}results.html?r=${id}">Compare with…</a></p>`;
}

/** An import may have thousands of rows, and states few figures for each. */
function importedRows(entries: readonly Entry[]): Markup {
  const metrics = [...new Set(entries.flatMap(({ row }) => Object.keys(row.figures)))];
  const rows = entries.map(({ row }) => row);
  const head = metrics.map((id) => joined([metricIn(rows, id).label, unitText(metricIn(rows, id).unit)], ', ') ?? '');
  const cells = entries.map(({ row, model, machine, test }) => [
    html`<a href="${ROOT}${model.href}">${joined([model.name, row.quantization])}</a><small>${joined([test.label, row.variant], ' · ')}</small>`,
    html`<a href="${ROOT}${machine.href}">${machine.name}</a><small>${joined([row.runtime, ...row.cautions], ' · ')}</small>`,
    ...metrics.map((id) =>
      row.figures[id]
        ? html`${figureText(row.figures[id].value, row.figures[id].unit)}<small>${figureWords(row.figures[id])}</small>`
        : '–',
    ),
  ]);
  return part(
    'Figures, as the file states them',
    null,
    plainTable('Imported figures', ['Model', 'Machine', ...head], cells),
  );
}

function commands({ download, kind, name, reproduce, hasTokens }: Result): Markup {
  const file = download.name;
  const command = (title: string, text: string): Markup => html`<h3>${title}</h3><pre><code>${text}</code></pre>`;
  const needs =
    reproduce &&
    / --\w+ [A-Z]+/.test(reproduce) &&
    html`<p class="key">Fill in the words in capitals: the result does not publish them.</p>`;
  return html`<div class="card yourself"><a class="button primary" href="${ROOT}downloads/${file}" download>Download <small>${formatBytes(download.bytes)}</small></a>
    ${command(kind === 'import' ? 'Check its checksums' : 'Verify it, offline', `aiglab verify ${file}`)}
    ${reproduce && command('Measure it again', `tar -xzf ${file} && ${reproduce}`)}${needs}
    ${hasTokens && command('Audit its tokens', `tar -xzf ${file} && aiglab audit extracts/${name}`)}</div>`;
}

function historyOf(entry: Entry, { placeOf }: Neighbours): Content {
  const { setup } = entry;
  if (!setup || setup.runs.length < 2) return null;
  const at = placeOf(entry);
  const link = (run: Entry | undefined, text: string): Content =>
    run && html`<a class="button" href="${ROOT}${resultHref(run.id)}">${text}</a> `;
  return part(
    `History${entry.row.case ? ` of ${entry.row.case}` : ''}`,
    'The decode rate of runs with this machine, runtime and settings. This one has a ring.',
    html`<div class="card history">${historyChart(runsNear(setup, at), entry)}</div><p class="actions">${link(setup.runs[at + 1], 'Earlier run')}${link(setup.runs[at - 1], 'Later run')}</p>`,
    html`<a class="more" href="${ROOT}results.html?setup=${setup.id}">All ${groupedCount(setup.runs.length, 'run')}</a>`,
  );
}

function record(result: Result, first: Entry | undefined): Markup {
  const { name, facts, checks, kind } = result;
  // The part on settings says the same at more length.
  const { Settings, ...stated } = facts;
  const settings = Object.entries(first && kind === 'extract' ? settingsFacts(first) : {}).filter(
    ([key]) => !(key in stated),
  );
  const identity = Object.entries(checks).map(([check, { ok, ok_reason }]): [string, Content] => [
    check.replaceAll('_', ' '),
    html`<span class="${ok ? 'good' : ok === false ? 'bad' : 'soft'}">${ok ? 'passed' : ok === false ? 'failed' : 'not checked'}</span>${ok_reason && `: ${ok_reason}`}`,
  ]);
  return html`${part('On record', null, html`<div class="card">${factList([['Id', name], ...Object.entries(stated)])}</div>`)}
    ${settings.length > 0 && part('Settings', null, html`<div class="card compact">${factList(settings)}</div>`)}
    ${identity.length > 0 && part('Identity checks', 'As the run recorded them: whether the stated weights gave the answers, undisturbed.', html`<div class="card compact wide">${factList(identity)}</div>`)}`;
}

function titleOf({ kind, name }: Result, entries: readonly Entry[]): [title: Markup, words: string] {
  const [first] = entries;
  if (kind === 'experiment' || !first) return [html`Experiment ${name}`, `Experiment ${name}`];
  const one = <T>(read: (entry: Entry) => T): T | undefined =>
    entries.every((own) => read(own) === read(first)) ? read(first) : undefined;
  const [model, quantization, machine] = [
    one((own) => own.model.name) ?? 'Several models',
    one(({ row }) => row.quantization),
    one((own) => own.machine.name),
  ];
  const where = machine && ` on ${machine}`;
  return [
    html`${model} <span class="quant">${quantization}</span>${where && html`<span class="on">${where}</span>`}`,
    `${joined([model, quantization])}${where ?? ''}`,
  ];
}

export function resultPage(result: Result, neighbours: Neighbours, catalogue: Catalogue): Page {
  const { kind, id, warnings, verification, tables } = result;
  const { entries, experiment } = neighbours;
  const first = kind === 'experiment' ? undefined : entries[0];
  const [title, words] = titleOf(result, entries);
  const above =
    first &&
    html`<a href="${ROOT}${first.model.href}">${first.model.name}</a> · <a href="${ROOT}${first.machine.href}">${first.machine.name}</a>`;
  const lede =
    first &&
    html`${runtimeName(first.row.runtime)} ${joined([first.row.runtime_version, entries.length === 1 && first.test.label, first.row.date?.slice(0, 10)], ' · ')}${experiment && html` · part of <a href="${ROOT}${resultHref(experiment.id)}">${experiment.name}</a>`} ${badges(badgesOf(first))}`;
  const cases =
    kind === 'extract' &&
    entries.map((entry) => (entries.length > 1 ? part(entry.test.label, null, figuresOf(entry)) : figuresOf(entry)));
  const rejudged = verification.method?.differences.map((difference) => `By today’s method, ${difference}.`) ?? [];
  const remarks = [...warnings, ...rejudged];
  const body = html`${heading(title, above, lede)}
    ${kind === 'import' && [html`<p class="notice">Imported and unverified. These figures are only what another tool’s file says, so they are never ranked.</p>`, importedRows(entries)]}
    ${cases}${tables.map(tablePart)}
    ${kind === 'experiment' && part('Its runs', null, html`<div class="card">${listingTable(entries.map(listedOf), ROOT)}</div>`)}
    <div class="halves">${part('What was checked', null, html`<div class="card">${trustList(result, kind === 'extract' ? entries : [], catalogue)}</div>`)}${part('Check it yourself', null, commands(result))}</div>
    ${remarks.length > 0 && part('Remarks', null, html`<div class="card">${list(remarks, 'remarks')}</div>`)}
    ${first && historyOf(first, neighbours)}${record(result, first)}`;
  return { href: resultHref(id), title: words, section: 'results', body };
}
