import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { count } from '../../base/phrases.ts';
import { catalogueOf } from '../charts/catalogue.ts';
import { type Chart, chartGrid, chartSection } from '../charts/figure.ts';
import { namingOf } from '../charts/naming.ts';
import { ratioCharts } from '../charts/ratios.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import type { Judgement } from '../compare/row.ts';
import { completedRows } from '../compare/row.ts';
import type { Headline } from '../headlines/headline.ts';
import { headlinesOf } from '../headlines/headlines.ts';
import { stepHeadlines } from '../history/steps.ts';
import { timelinesOf } from '../history/timelines.ts';
import { judgementTitle, sharedPhrase } from '../labels.ts';
import { PERCENTILES_TITLE, percentileRows } from '../load/imported.ts';
import { notPassed } from '../not-passed.ts';
import { verdictNotes, verdictRows } from '../verdicts.ts';
import { choicesSection, configurationsSection } from './choices.ts';
import { type Content, html, list, Markup, section } from './html.ts';
import { loadSections } from './load.ts';
import { provenanceSection } from './provenance.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';
import { plainTable, resultsSection } from './table.ts';

const MOST_HEADLINES = 4;

/** The browser itself then refuses the network, and every script but ours. */
const POLICY = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; script-src 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'`;

function header(
  comparison: ComparisonTable,
  [answer, ...others]: [Headline, ...Headline[]],
  title: string | undefined,
): Markup {
  const rows = completedRows(comparison.rows);
  const missing = comparison.rows.length - rows.length + comparison.rejected.length;
  const context = [title, sharedPhrase(rows)].filter(Boolean).join(' · ');
  const shown = others.slice(0, MOST_HEADLINES - 1).map(({ claim, support }) => html`<b>${claim}.</b> ${support}`);
  const pointers = [
    (comparison.axes.length > 0 || rows.some(({ ratio }) => ratio !== null)) &&
      'Separate runs are described here, and not judged. ',
    rows.some(({ differs, caveats, cautions }) => differs.length + caveats.length + cautions.length > 0) &&
      html`Read the remarks in <a href="#results">the table</a>. `,
    missing > 0 && html`<a href="#not-passed">${count(missing, 'item')}</a> gave no result.`,
  ];
  return html`<header><p class="context">${context}</p><h1>${answer.claim}</h1><p class="lede">${answer.support}</p>
    ${list(shown, 'findings')}<p class="notes">${pointers}</p></header>\n`;
}

function judgementSection(judgement: Judgement, at: number): Markup {
  const intro = 'The arms ran in interleaved pairs, and a crossover analysis allows for drift.';
  const body = [
    chartGrid(ratioCharts(judgement)),
    plainTable(verdictRows(judgement)),
    list([...new Set(verdictNotes(judgement))], 'notes'),
  ];
  return section(`verdicts-${at + 1}`, judgementTitle(judgement), intro, body);
}

function historySection({ rows, by }: ComparisonTable, charts: Chart[]): Content {
  const timelines = timelinesOf(rows, by);
  const steps = stepHeadlines(timelines).map(({ claim, support }) => html`<b>${claim}.</b> ${support}`);
  const intro = 'Each dot is the median of a run, and each line the median of a level. A dashed line marks a step.';
  return charts.length > 0 && section('history', 'Over time', intro, [chartGrid(charts), list(steps, 'notes')]);
}

function notPassedSection({ rows, rejected }: ComparisonTable): Content {
  const items = [
    ...notPassed(rows),
    ...rejected.map(
      ({ path, reason }) =>
        `${basename(path)}: left out, as it ${reason === 'unreadable' ? 'could not be read' : 'failed verification'}.`,
    ),
  ];
  return (
    items.length > 0 && section('not-passed', 'Not passed', 'None of this counts in any figure above.', list(items))
  );
}

/** One file that needs no network and no script. The same comparison always gives the same bytes. */
export function renderReport(comparison: ComparisonTable, { title }: { title?: string } = {}): string {
  const rows = completedRows(comparison.rows);
  const headlines = headlinesOf(comparison);
  const naming = namingOf(rows);
  const charts = catalogueOf(comparison, naming);
  const dots = 'Each dot is a repetition; a hollow one was excluded for a recorded cause.';
  const spreads = rows.some(({ figures }) => Object.values(figures).some(({ n }) => n === null))
    ? ' A bar without dots is an imported summary, with its standard deviation where it has one.'
    : '';
  const percentiles = percentileRows(rows);
  const sections = [
    comparison.judgements.map(judgementSection),
    historySection(comparison, charts.history),
    configurationsSection(comparison),
    choicesSection(comparison, charts.tradeOff),
    chartSection('side-by-side', 'Side by side', `${dots} The tick is the median.${spreads}`, charts.sideBySide),
    chartSection(
      'depth',
      'Speed against depth',
      'Lines join the medians. The axis of tokens is logarithmic.',
      charts.depth,
    ),
    resultsSection(comparison),
    loadSections(comparison.load_tests),
    percentiles.length > 0 && section('percentiles', 'Latency', `${PERCENTILES_TITLE}.`, plainTable(percentiles)),
    notPassedSection(comparison),
    chartSection(
      'run-order',
      'Run order',
      'A steady machine gives a level line. A dashed line is a fitted drift of more than 5%.',
      charts.runOrder,
    ),
    chartSection(
      'memory',
      'Samples over time',
      'Samples of the process that holds the model, warm-ups included. RSS counts mapped weights, and the footprint does not.',
      charts.samples,
    ),
    comparison.sources.length > 0 && provenanceSection(comparison, naming.labels),
  ];
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}"><link rel="icon" href="data:,">
    <title>${title ?? headlines[0].claim}</title><style>${new Markup(STYLE)}</style></head>
    <body>${header(comparison, headlines, title)}<main>${sections}</main>
    <footer><p>Made by aiglab. A decode rate is n − 1 tokens over the decode time, since the first token comes out of the prefill. A dash is unknown, and never zero.</p></footer>
    <script>${new Markup(SCRIPT)}</script></body></html>\n`.source;
}
