import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROL_CHARACTERS = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Makes a stranger's text safe to print: escape sequences and direction overrides show as their code points. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Aligned columns. A row's last cell is not padded and does not widen its column. */
export function table(
  rows: readonly (readonly string[])[],
  { indent = '', rightAligned = [] as number[] } = {},
): string {
  const cells = rows.map((row) => row.map(printable));
  const isPadded = (row: string[], column: number): boolean => column < row.length - 1 || rightAligned.includes(column);
  const widthOf = (column: number): number =>
    cells.reduce((width, row) => Math.max(width, isPadded(row, column) ? (row[column]?.length ?? 0) : 0), 0);
  const widths = Array.from({ length: Math.max(0, ...cells.map((row) => row.length)) }, (_, column) => widthOf(column));
  const pad = (cell: string, column: number): string =>
    rightAligned.includes(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => (indent + row.map(pad).join('  ')).trimEnd()).join('\n');
}

export { formatBytes, formatNumber } from '../report/numbers.ts';
