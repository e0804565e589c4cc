// Every page is whole without this script, but for searching and the side-by-side view.
import { count } from '../../base/phrases.ts';
import { matches } from '../views/parts.ts';
import { type RankingData, rankingTable } from '../views/ranking-table.ts';
import { element, follow, show } from './address.ts';
import { compareResults } from './compare.ts';
import { searchResults } from './results.ts';

function filterRanking(form: HTMLFormElement): void {
  const data: RankingData = JSON.parse(element('ranking-data').textContent ?? '');
  // The address may name any metric, but only those on offer are ranked.
  const chosen = (): string => (form.elements.namedItem('metric') as HTMLSelectElement).value;
  let isAsBuilt = true;
  follow(form, (now) => {
    // Drawing a long ranking a second time would double the wait for it.
    isAsBuilt &&= String(now) === '';
    if (isAsBuilt) return;
    const view = { metric: chosen(), runtime: now.get('runtime') ?? '', search: now.get('q') ?? '' };
    show('view', rankingTable(data, '../', view));
    element('status').textContent = count(element('view').querySelectorAll('tbody tr').length, 'setup');
  });
}

function filterDirectory(form: HTMLFormElement): void {
  const items = [...element('view').querySelectorAll('li')];
  follow(form, (now) => {
    for (const item of items) item.hidden = !matches(item.textContent ?? '', now.get('q') ?? '');
    element('status').textContent = `${items.filter(({ hidden }) => !hidden).length} of ${items.length}.`;
  });
}

function offerCopying(command: HTMLElement): void {
  const button = Object.assign(document.createElement('button'), { textContent: 'Copy', ariaLive: 'polite' });
  button.addEventListener('click', async () => {
    getSelection()?.selectAllChildren(command);
    // Without the clipboard, as over plain HTTP, the command is still selected.
    const copied = await navigator.clipboard?.writeText(command.textContent ?? '').then(
      () => true,
      () => false,
    );
    button.textContent = copied ? 'Copied' : 'Selected';
  });
  command.after(button);
}

const VIEWS: Record<string, (form: HTMLFormElement) => unknown> = {
  ranking: filterRanking,
  directory: filterDirectory,
  results: searchResults,
  compare: compareResults,
};

const host = document.querySelector<HTMLFormElement>('[data-view]');
if (host) VIEWS[host.dataset.view ?? '']?.(host);
for (const command of document.querySelectorAll<HTMLElement>('.yourself pre code')) offerCopying(command);
