import { withoutControls } from '../plain-text.ts';

/** Markup that is safe to send. Only `html` and the chart renderer make it. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === null || content === undefined) return '';
  return withoutControls(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template is the same array at every call, and a site fills each in thousands of times. */
const unindented = new WeakMap<TemplateStringsArray, string[]>();

/** Whatever is put into the template stays text, unless it is markup already. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  const texts = unindented.get(parts) ?? parts.map((part) => part.replace(/\n\s+/g, '\n'));
  unindented.set(parts, texts);
  return new Markup(texts.reduce((source, text, at) => source + text + render(contents[at]), ''));
}

export function list(items: readonly Content[], className = ''): Content {
  return items.length > 0 && html`<ul class="${className}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function section(id: string, title: string, intro: Content, body: Content): Markup {
  return html`<section id="${id}"><h2>${title}</h2>${intro && html`<p class="intro">${intro}</p>`}${body}</section>\n`;
}
