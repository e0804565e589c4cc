/** A table's first row is its heading. Null is unknown, and stays an empty cell. */
export type Rows = readonly (readonly (string | number | boolean | null)[])[];

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROL_CHARACTERS = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

export function markdownText(value: Rows[number][number]): string {
  return String(value ?? '')
    .replace(CONTROL_CHARACTERS, ' ')
    .replace(/[\\|`*<>[\]&~]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&');
}

export function markdownTable(rows: Rows): string {
  const [heading = [], ...body] = rows.map((row) => row.map(markdownText));
  return [heading, heading.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** Text that a spreadsheet would take for a formula gets an apostrophe. Numbers stay numbers. */
export function csvTable(rows: Rows): string {
  const cell = (value: Rows[number][number]): string => {
    if (typeof value !== 'string') return String(value ?? '');
    const text = value.replace(CONTROL_CHARACTERS, ' ').replace(/^\s*[=+\-@＝＋－＠]/, "'$&");
    return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => row.map(cell).join(',')).join('\n');
}
