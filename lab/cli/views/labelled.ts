import { printable, widthOf, wrap } from '../terminal.ts';

export const WIDEST = 110;

const MARGIN = 12;
const NARROWEST_BESIDE = 48;

/** Paragraphs beside a label, wrapped to the terminal. A command is never wrapped, so that it can be pasted. */
export function labelled(label: string, paragraphs: readonly string[], { wraps = true } = {}): string[] {
  const width = Math.min(WIDEST, widthOf());
  const linesIn = (room: number): string[] =>
    paragraphs.flatMap((own) => wrap(printable(own), wraps ? room : Infinity));
  if (width >= NARROWEST_BESIDE)
    return linesIn(width - MARGIN).map((line, at) => (at === 0 ? label : '').padEnd(MARGIN) + line);
  return [...(label && paragraphs.length > 0 ? [label] : []), ...linesIn(width - 2).map((line) => `  ${line}`)];
}
