import { type Content, html } from '../../report/page/html.ts';
import { EXACT_FILTERS, listingTable, PAGE_LENGTH, type PackedListing, selected, unpacked } from '../views/listing.ts';
import { MOST_SIDES } from '../views/side-by-side.ts';
import { address, element, follow, go, show } from './address.ts';

declare const aiglabListing: [PackedListing];

const commas = (number: number): string => number.toLocaleString('en-US');

function changed(change: (next: URLSearchParams) => void): string {
  const next = address();
  change(next);
  return `?${next}`;
}

function drawTray(): void {
  const picked = address().getAll('r');
  const href = `compare.html?${new URLSearchParams(picked.map((id) => ['r', id]))}`;
  const hint =
    picked.length === 1 ? 'Tick another.' : picked.length > MOST_SIDES && `The first ${MOST_SIDES} will be shown.`;
  const tray = html`<div><span>${picked.length} ticked. ${hint}</span><a href="${changed((next) => next.delete('r'))}">Clear</a><a class="button primary" href="${href}">Side by side</a></div>`;
  show('tray', picked.length > 0 ? tray : html``);
}

export function searchResults(form: HTMLFormElement): void {
  const listing = unpacked(aiglabListing[0]);
  const redraw = follow(form, (now) => {
    const found = selected(listing, now);
    const pages = Math.max(1, Math.ceil(found.length / PAGE_LENGTH));
    const page = Math.min(pages, Math.max(1, Math.floor(Number(now.get('page'))) || 1));
    const isFiltered = ['q', 'status', ...EXACT_FILTERS].some((key) => now.get(key));
    const unfiltered = `?${new URLSearchParams(now.getAll('r').map((id) => ['r', id]))}`;
    const mixes = now.get('sort') && new Set(found.map(({ test }) => test)).size > 1;
    const counted = `${commas(found.length)} of ${commas(listing.length)}${now.get('setup') ? ', from one setup' : ''}.`;
    show(
      'status',
      html`${counted} ${mixes && 'They ran different tests, so this order is no ranking. '}${isFiltered && html`<a href="${unfiltered}">Clear the filters</a>`}`,
    );
    show('view', listingTable(found.slice((page - 1) * PAGE_LENGTH, page * PAGE_LENGTH), '', new Set(now.getAll('r'))));
    const link = (to: number, text: string): Content =>
      to >= 1 &&
      to <= pages &&
      html`<a class="button" href="${changed((next) => next.set('page', String(to)))}">${text}</a>`;
    show(
      'pages',
      pages > 1
        ? html`${link(page - 1, 'Previous')}<span>Page ${page} of ${commas(pages)}</span>${link(page + 1, 'Next')}`
        : html``,
    );
    drawTray();
  });

  element('view').addEventListener('change', ({ target }) => {
    const { value, checked } = target as HTMLInputElement;
    const next = address();
    const others = next.getAll('r').filter((id) => id !== value);
    next.delete('r');
    for (const id of checked ? [...others, value] : others) next.append('r', id);
    go(next, false);
    drawTray();
  });
  // Links within this page would otherwise load all the results again, and lose what was ticked since they were drawn.
  document.addEventListener('click', (event) => {
    const href = (event.target as Element).closest('a')?.getAttribute('href');
    if (!href?.startsWith('?') || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const next = new URLSearchParams(href);
    if (!element('tray').contains(event.target as Node)) {
      next.delete('r');
      for (const id of address().getAll('r')) next.append('r', id);
    }
    go(next, true);
    redraw();
    element('view').focus({ preventScroll: true });
    form.scrollIntoView();
  });
}
