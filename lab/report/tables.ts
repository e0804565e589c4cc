import { withoutControls } from './plain-text.ts';

/** A table's first row is its heading. Null is unknown, and stays an empty cell. */
export type Rows = readonly (readonly (string | number | boolean | null)[])[];

export function markdownText(value: Rows[number][number]): string {
  return withoutControls(String(value ?? '')).replace(/[\\|`*<>[\]&~]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&');
}

export function markdownList(items: readonly string[]): string {
  return items.map((item) => `- ${markdownText(item)}`).join('\n');
}

export function markdownTable(rows: Rows): string {
  const [heading = [], ...body] = rows.map((row) => row.map(markdownText));
  return [heading, heading.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** Text that a spreadsheet would take for a formula gets an apostrophe. Numbers stay numbers. */
export function csvTable(rows: Rows): string {
  const cell = (value: Rows[number][number]): string => {
    if (typeof value !== 'string') return String(value ?? '');
    const text = withoutControls(value).replace(/^\s*[=+\-@＝＋－＠]/, "'$&");
    return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => row.map(cell).join(',')).join('\n');
}
