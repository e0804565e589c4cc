// Results, one to a line, as they are searched.
import { html, type Markup } from '../../report/page/html.ts';
import { type Badge, badges, columnHead, figureText, matches, runtimeName, UNKNOWN, withAside } from './parts.ts';

export interface Listed {
  /** Of its entry. The result's own is the part before any hyphen. */
  id: string;
  name: string;
  model: string;
  quantization: string | null;
  machine: string;
  runtime: string | null;
  version: string | null;
  test: string;
  date: string | null;
  decode: number | null;
  prefill: number | null;
  /** Which of the two the client's clock timed. */
  byClient: string;
  /** What stands in for the rates of a result that has none. */
  summary: string | null;
  signer: string | null;
  /** The values of the `status` filter that it passes. */
  statuses: string[];
  badges: Badge[];
  setup: string | null;
}

/** Each distinct value stands once, and a line is its places in that list. */
export interface PackedListing {
  keys: (keyof Listed)[];
  values: unknown[];
  lines: number[][];
}

export function packed(listing: readonly Listed[]): PackedListing {
  const keys = Object.keys(listing[0] ?? {}) as (keyof Listed)[];
  const places = new Map<unknown, number>();
  const values: unknown[] = [];
  const placeOf = (value: unknown): number => {
    const key = JSON.stringify(value);
    if (!places.has(key)) places.set(key, values.push(value) - 1);
    return places.get(key) as number;
  };
  return { keys, lines: listing.map((own) => keys.map((key) => placeOf(own[key]))), values };
}

export function unpacked({ keys, values, lines }: PackedListing): Listed[] {
  return lines.map((line) => Object.fromEntries(keys.map((key, at) => [key, values[line[at] as number]])) as never);
}

export const PAGE_LENGTH = 50;
export const EXACT_FILTERS = ['model', 'quantization', 'machine', 'runtime', 'test', 'setup'] as const;

/** The lines that the address asks for, newest first unless it names a rate. */
export function selected(listing: readonly Listed[], address: URLSearchParams): Listed[] {
  const [search, status, sort] = ['q', 'status', 'sort'].map((key) => address.get(key) ?? '');
  const filters = EXACT_FILTERS.filter((key) => address.get(key));
  const textOf = (own: Listed): string =>
    [own.name, own.model, own.quantization, own.machine, own.runtime, own.version, own.test, own.signer, own.date].join(
      ' ',
    );
  const kept = listing.filter(
    (own) =>
      filters.every((key) => own[key] === address.get(key)) &&
      (!status || own.statuses.includes(status)) &&
      (!search || matches(textOf(own), search)),
  );
  if (sort !== 'decode' && sort !== 'prefill') return kept;
  // What is not ranked must not head a list of the fastest either.
  return kept.sort((a, b) => Number(!a.setup) - Number(!b.setup) || (b[sort] ?? 0) - (a[sort] ?? 0));
}

export function resultHref(id: string): string {
  return `results/${id.split('-', 1)[0]}.html`;
}

/** With `picked`, each line has a box that adds it to the side-by-side view. */
export function listingTable(listing: readonly Listed[], root: string, picked?: ReadonlySet<string>): Markup {
  if (listing.length === 0) return html`<p class="empty">No result fits these filters.</p>`;
  const rate = (own: Listed, key: 'decode' | 'prefill', label: string): Markup => {
    const value = own[key];
    const text = value === null ? UNKNOWN : figureText(value, 'tokens/s', own.byClient.includes(key));
    return html`<td class="number other" data-label="${label}" data-unit="${value !== null && 'tokens/s'}">${text}</td>`;
  };
  const box = ({ id, model, machine }: Listed): Markup =>
    html`<td class="pick"><label><input type="checkbox" name="r" value="${id}" aria-label="Compare ${model} on ${machine}"${picked?.has(id) && html` checked`}></label></td>`;
  const rows = listing.map(
    (own) => html`<tr>${picked && box(own)}
      <th scope="row" class="name"><a href="${root}${resultHref(own.id)}">${own.model} <span class="quant">${own.quantization}</span></a><small>${own.test}</small></th>
      <td class="where">${withAside(own.machine)}<small>${runtimeName(own.runtime)} ${own.version}</small></td>
      ${own.summary ? html`<td class="number summary" colspan="2">${own.summary}</td>` : [rate(own, 'decode', 'Decode'), rate(own, 'prefill', 'Prefill')]}
      <td class="when">${own.date ?? 'no date'}<small>${own.signer ?? 'unsigned'}</small></td><td class="marks">${badges(own.badges)}</td></tr>`,
  );
  return html`<table class="listing${picked ? ' picking' : ''}"><thead><tr>${picked && html`<th scope="col" class="pick"><span class="unseen">Compare</span></th>`}
    <th scope="col">Model<small>test</small></th><th scope="col">Machine<small>runtime</small></th>${['Decode', 'Prefill'].map((label) => columnHead({ label, unit: 'tokens/s' }))}
    <th scope="col" class="when">Date<small>signer</small></th><th scope="col">Status</th></tr></thead><tbody>${rows}</tbody></table>`;
}
