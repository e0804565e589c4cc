import { styleText } from 'node:util';
import { Help } from 'commander';

type Style = Parameters<typeof styleText>[0];

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROL_CHARACTERS = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Makes untrusted text safe to print: escape sequences and direction overrides show as their code points. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** With a line end of its own, a name could pose as another row. */
export const oneLine = (text: string): string => text.replaceAll('\n', ' ');

export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** The terminal's columns. Output to a pipe or a file is never wrapped. */
export function widthOf(stream: NodeJS.WriteStream = process.stdout): number {
  return (stream.isTTY && stream.columns) || Infinity;
}

/** Commander is loaded anyway, and `wrap-ansi` would add about 30 ms to every start. */
const wrapper = Object.assign(new Help(), { minWidthToWrap: 0 });

/** Breaks text into lines between words. A longer word, such as a path, stays whole, so that it can be copied. */
export function wrap(text: string, width: number): string[] {
  return wrapper.boxWrap(text, Math.max(width, 1)).split('\n');
}

/** Text from any source, made safe to print and wrapped to the terminal. */
export function prose(text: string, { indent = '', width = widthOf() } = {}): string {
  const lines = wrap(printable(text), width - indent.length);
  return lines.map((line) => indent + line).join('\n');
}

/** `printable` for JSON output: `JSON.stringify` escapes ESC, but not eight-bit controls or direction overrides. */
export function printableJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (_, own) => (typeof own === 'string' ? printable(own) : own));
}
