import { type Content, html, Markup } from '../../report/page/html.ts';
import type { Catalogue } from '../catalogue.ts';
import type { Table } from '../result.ts';

/** Text that got past escaping could still run nothing and fetch nothing. */
const CONTENT_POLICY = new Markup(
  "default-src 'none'; script-src 'self' file:; style-src 'self' file:; img-src 'self' file:; base-uri 'none'; form-action 'self' file:",
);

const SECTIONS = { models: 'Models', machines: 'Machines', results: 'Results', history: 'History', about: 'About' };

export interface Page {
  /** Its path from the site's root. */
  href: string;
  title: string;
  section?: keyof typeof SECTIONS;
  body: Content;
  /** Files of data that its script reads. */
  scripts?: string[];
}

/** Such as "1,200 results". */
export function groupedCount(number: number, noun: string): string {
  return `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`;
}

export function documentOf(
  { title: site, leftOut }: Catalogue,
  { href, title, section, body, scripts = [] }: Page,
): string {
  const root = href.includes('/') ? '../' : '';
  const links = Object.entries(SECTIONS).map(([name, label]) => {
    const current = name === section && html` aria-current="${root ? 'true' : 'page'}"`;
    return html`<a href="${root}${name}.html"${current}>${label}</a>`;
  });
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
    <title>${title === site ? site : `${title} · ${site}`}</title><link rel="icon" href="${root}assets/icon.svg">
    <link rel="stylesheet" href="${root}assets/site.css">${[...scripts, 'assets/site.js'].map((file) => html`<script defer src="${root}${file}"></script>`)}</head>
    <body><a class="skip" href="#main">Skip to the content</a>
    <header class="top"><div><a class="brand" href="${root}index.html"><img src="${root}assets/icon.svg" alt="" width="22" height="22"><span>${site}</span></a><nav aria-label="Site">${links}</nav></div></header>
    <main id="main" tabindex="-1">${body}</main>
    <footer><div><span>Built with aiglab. <a href="${root}about.html">What is checked, and what is not</a></span>
    <a href="${root}left-out.html">${leftOut.length > 0 ? `${groupedCount(leftOut.length, 'input')} left out` : 'Nothing was left out'}</a></div></footer></body></html>
    `.source;
}

export function heading(title: Content, above?: Content, below?: Content): Markup {
  return html`<header class="heading">${above && html`<p class="above">${above}</p>`}<h1>${title}</h1>${below && html`<p class="lede">${below}</p>`}</header>`;
}

export function part(title: Content, intro: Content, body: Content, aside?: Content): Markup {
  return html`<section><div class="part"><h2>${title}</h2>${aside}</div>${intro && html`<p class="intro">${intro}</p>`}${body}</section>`;
}

export function factList(facts: readonly (readonly [string, Content])[]): Markup {
  return html`<dl class="facts">${facts.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function plainTable(label: string, head: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  const body = rows.map(
    ([first, ...rest]) => html`<tr><th scope="row">${first}</th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<div class="card scroll" tabindex="0" role="region" aria-label="${label}"><table class="plain"><thead><tr>${head.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}

export function tablePart({ title, note, head, rows }: Table): Markup {
  return part(title, note, plainTable(title, head, rows));
}

export function choice(
  name: string,
  label: string,
  options: readonly (readonly [value: string, text: string])[],
): Markup {
  return html`<label><span>${label}</span><select name="${name}">${options.map(([value, text]) => html`<option value="${value}">${text}</option>`)}</select></label>`;
}

/** A filter that would change nothing is left out. */
export function filter(name: string, label: string, values: readonly (string | null)[]): Content {
  const distinct = [...new Set(values)]
    .filter((value) => value !== null)
    .sort(new Intl.Collator('en', { numeric: true }).compare);
  return distinct.length > 1 && choice(name, label, [['', 'All'], ...distinct.map((value) => [value, value] as const)]);
}

export function searchBox(hint: string): Markup {
  return html`<label class="search"><span>Search</span><input type="search" name="q" placeholder="${hint}" autocomplete="off" spellcheck="false"></label>`;
}

export function searchHref(root: string, filters: Record<string, string>): string {
  return `${root}results.html?${new URLSearchParams(filters)}`;
}

/** With `<` escaped, no text in it can end the element. */
export function embedded(id: string, data: unknown): Markup {
  return html`<script type="application/json" id="${id}">${new Markup(JSON.stringify(data).replaceAll('<', '\\u003c'))}</script>`;
}
