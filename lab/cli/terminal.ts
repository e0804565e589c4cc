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

/** A pipe or a file has no edge. */
export function widthOf(stream: NodeJS.WriteStream = process.stdout): number {
  return (stream.isTTY && stream.columns) || Infinity;
}

/** Breaks a line between words. A longer word, such as a path, stays whole, so that it can be copied. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Anyone's sentences, safe to print and wrapped to the terminal. */
export function prose(text: string, { indent = '', width = widthOf() } = {}): string {
  const lines = printable(text).split('\n');
  return lines.flatMap((line) => wrap(line, width - indent.length).map((part) => indent + part)).join('\n');
}

/** `JSON.stringify` escapes ESC, but not the eight-bit controls or the direction overrides. */
export function printableJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (_, own) => (typeof own === 'string' ? printable(own) : own));
}
