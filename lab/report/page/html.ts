import { plain } from '../plain-text.ts';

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
  return plain(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Whatever is put into the template stays text, unless it is markup already. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, at) => part.replace(/\n\s+/g, '\n') + render(contents[at])).join(''));
}

export function list(items: readonly Content[], className = ''): Content {
  return items.length > 0 && html`<ul class="${className}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function section(id: string, title: string, intro: Content, body: Content): Markup {
  return html`<section id="${id}"><h2>${title}</h2>${intro && html`<p class="intro">${intro}</p>`}${body}</section>\n`;
}
