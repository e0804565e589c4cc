// The pages that list all models, all machines and all results.
import { type Content, html } from '../../report/page/html.ts';
import type { Catalogue, Entry, Subject } from '../catalogue.ts';
import { type Listed, listingTable, PAGE_LENGTH } from '../views/listing.ts';
import { listedOf } from './data.ts';
import { choice, filter, groupedCount, heading, type Page, part, searchBox, searchHref } from './layout.ts';

const MOST_LISTED = 10;
const MOST_TAGS = 6;

const STATUSES = {
  ranked: 'Ranked',
  signed: 'Signed',
  audited: 'Weights audited',
  reproduced: 'Reproduced',
  unranked: 'Not ranked',
  quality: 'Quality results',
  load: 'Load results',
  imported: 'Imported',
};

/** The newest few, and a link to the search that has them all. */
export function listPart(
  title: string,
  intro: Content,
  entries: readonly Entry[],
  root: string,
  filters: Record<string, string>,
): Content {
  if (entries.length === 0) return null;
  const table = listingTable(entries.slice(0, MOST_LISTED).map(listedOf), root);
  const text = entries.length > MOST_LISTED ? `All ${entries.length.toLocaleString('en-US')}` : 'Search and compare';
  return part(
    title,
    intro,
    html`<div class="card">${table}</div>`,
    html`<a class="more" href="${searchHref(root, filters)}">${text}</a>`,
  );
}

/** Whatever is in no ranking, kind by kind. */
export function unrankedParts(entries: readonly Entry[], root: string, filters: Record<string, string>): Content {
  const of = (kind: string): Entry[] => entries.filter(({ result, setup }) => result.kind === kind && !setup);
  const list = (title: string, intro: string, kind: string, status = kind): Content =>
    listPart(title, intro, of(kind), root, { ...filters, status });
  return [
    list('Quality', 'How far each file of weights departs from a reference.', 'quality'),
    list('Under load', 'What a server sustained with many clients.', 'load'),
    list('Not ranked', 'These verify, and the page of each says why it has no place.', 'extract', 'unranked'),
    list(
      'Imported',
      'Only what another tool’s file says. Nothing in these could be checked, so they are never ranked.',
      'import',
      'imported',
    ),
  ];
}

function directory(
  section: 'models' | 'machines',
  title: string,
  subjects: readonly Subject[],
  tagOf: (entry: Entry) => string | null,
  hint: string,
): Page {
  const cards = subjects.map(({ name, href, entries }) => {
    const tags = [...new Set(entries.flatMap((entry) => tagOf(entry) ?? []))];
    const others = new Set(
      entries.flatMap(({ row, machine, model }) => (section === 'machines' ? model : row.hardware ? machine : [])),
    ).size;
    const results = new Set(entries.map(({ result }) => result)).size;
    return html`<li class="card"><a href="${href}">${name}</a><small>${groupedCount(results, 'result')} · ${groupedCount(others, section === 'models' ? 'machine' : 'model')}</small>
      <p>${tags.slice(0, MOST_TAGS).map((tag) => html`<span class="badge plain">${tag}</span> `)}${tags.length > MOST_TAGS && html`<small>and ${tags.length - MOST_TAGS} more</small>`}
      ${entries.every(({ row }) => row.imported) && html`<span class="badge warn">imported, unverified</span>`}</p></li>`;
  });
  const body = html`${heading(title)}<form class="filters" data-view="directory" role="search">${searchBox(hint)}</form>
    <p class="count" id="status" role="status"></p><ul class="directory" id="view">${cards}</ul>`;
  return { href: `${section}.html`, title, section, body };
}

export function modelsPage({ models }: Catalogue): Page {
  return directory('models', 'Models', models, ({ row }) => row.quantization, 'A model or a quantisation');
}

export function machinesPage({ machines }: Catalogue): Page {
  return directory('machines', 'Machines', machines, ({ row }) => row.runtime, 'A chip or a runtime');
}

export function resultsPage(listing: readonly Listed[]): Page {
  const present = new Set(listing.flatMap(({ statuses }) => statuses));
  const statuses = Object.entries(STATUSES).filter(([status]) => present.has(status));
  const by = (key: 'model' | 'quantization' | 'machine' | 'runtime' | 'test', label: string): Content =>
    filter(
      key,
      label,
      listing.map((own) => own[key]),
    );
  const body = html`${heading('Results', null, 'Tick a few to see them side by side. The address keeps your search, so you can share it.')}
    <form class="filters" data-view="results" role="search">${searchBox('A model, chip, runtime, signer or run id')}
    ${by('model', 'Model')}${by('quantization', 'Quantisation')}${by('machine', 'Machine')}${by('runtime', 'Runtime')}${by('test', 'Test')}
    ${choice('status', 'Status', [['', 'All'], ...statuses])}${choice('sort', 'Order', [
      ['', 'Newest'],
      ['decode', 'Decode'],
      ['prefill', 'Prefill'],
    ])}</form>
    <noscript><p class="notice">Searching needs JavaScript. These are the newest results.</p></noscript>
    <p class="count" id="status" role="status"></p><div class="card" id="view" tabindex="-1">${listingTable(listing.slice(0, PAGE_LENGTH), '', new Set())}</div>
    <nav class="pages" id="pages" aria-label="Pages"></nav><div class="tray" id="tray"></div>`;
  return { href: 'results.html', title: 'Results', section: 'results', body, scripts: ['data/results.js'] };
}

export function comparePage(): Page {
  const body = html`${heading('Side by side', html`<a href="results.html">Results</a>`, 'Ratios are to the first result. They describe separate runs, and are no verdict.')}
    <div data-view="compare" id="view"></div><noscript><p class="notice">This view needs JavaScript.</p></noscript>`;
  return { href: 'compare.html', title: 'Side by side', section: 'results', body };
}
