import { printable } from '../terminal.ts';

export { bareValue, withUnit } from '../../report/numbers.ts';

const WIDEST = 110;

function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Paragraphs beside a label, wrapped to the terminal. A command is never wrapped, so that it can be pasted. */
export function labelled(label: string, paragraphs: readonly string[], { wraps = true } = {}): string[] {
  const margin = 12;
  const width = wraps ? Math.max(30, Math.min(WIDEST, process.stdout.columns || WIDEST) - margin) : Infinity;
  const lines = paragraphs.flatMap((paragraph) => wrap(printable(paragraph), width));
  return lines.map((line, at) => (at === 0 ? label : '').padEnd(margin) + line);
}
