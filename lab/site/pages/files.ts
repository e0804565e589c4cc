import { groupBy } from '../../base/group.ts';
import type { Catalogue } from '../catalogue.ts';
import { SCRIPT, STYLE } from '../generated/assets.ts';
import { packed } from '../views/listing.ts';
import { sidesFile } from '../views/side-by-side.ts';
import { aboutPage, leftOutPage } from './about.ts';
import { listedOf, sideOf } from './data.ts';
import { historyPage } from './history.ts';
import { homePage } from './home.ts';
import { documentOf, type Page } from './layout.ts';
import { comparePage, machinesPage, modelsPage, resultsPage } from './lists.ts';
import { rankingPage } from './ranking.ts';
import { resultPage } from './result.ts';
import { machinePage, modelPage } from './subjects.ts';

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#2456d6"/><path d="M6 7h12M6 12h8M6 17h4" stroke="#fff" stroke-width="2.6" stroke-linecap="round"/></svg>';

/** Data comes as scripts, since a page that is opened from a folder may not fetch. */
const dataScript = (name: string, data: unknown): string =>
  `(self.${name}??=[]).push(JSON.parse(${JSON.stringify(JSON.stringify(data))}));\n`;

function indexed<T>(items: readonly T[], keyOf: (item: T) => string): (key: string) => T[] {
  const groups = new Map(groupBy(items, keyOf).map((group) => [keyOf(group[0]), group]));
  return (key) => groups.get(key) ?? [];
}

function* pagesOf(catalogue: Catalogue): Generator<Page> {
  const { results, entries, models, machines, rankings } = catalogue;
  for (const page of [homePage, modelsPage, machinesPage, historyPage, comparePage, aboutPage, leftOutPage])
    yield page(catalogue);
  const rankingsOf = indexed(rankings, ({ model }) => model.href);
  for (const ranking of rankings) yield rankingPage(ranking, rankingsOf(ranking.model.href));
  for (const model of models) yield modelPage(model, rankingsOf(model.href));
  for (const machine of machines) yield machinePage(machine);

  const [entriesOf, runsOf] = [
    indexed(entries, ({ result }) => result.id),
    indexed(entries, ({ result }) => result.experiment ?? ''),
  ];
  const resultsWith = indexed(results, ({ id }) => id);
  const places = new Map(
    rankings.flatMap(({ setups }) => setups.flatMap(({ runs }) => runs.map((run, at) => [run, at] as const))),
  );
  for (const result of results) {
    const own = (result.kind === 'experiment' ? runsOf : entriesOf)(result.id);
    const [experiment] = resultsWith(result.experiment ?? '');
    yield resultPage(result, { entries: own, experiment, placeOf: (entry) => places.get(entry) ?? 0 }, catalogue);
  }
}

/** Every file of the site but the downloads, one at a time, by its path from the root. */
export function* filesOf(catalogue: Catalogue): Generator<[name: string, text: string]> {
  yield* Object.entries({ 'assets/site.js': SCRIPT, 'assets/site.css': STYLE, 'assets/icon.svg': ICON });
  const listing = catalogue.entries.map(listedOf);
  yield ['results.html', documentOf(catalogue, resultsPage(listing))];
  yield ['data/results.js', dataScript('aiglabListing', packed(listing))];
  for (const shard of groupBy(catalogue.entries, ({ id }) => sidesFile(id)))
    yield [sidesFile(shard[0].id), dataScript('aiglabSides', shard.map(sideOf))];
  for (const page of pagesOf(catalogue)) yield [page.href, documentOf(catalogue, page)];
}
