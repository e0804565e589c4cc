import { LIMITS } from '../../base/limits.ts';
import { isObject, objectOf } from '../../files/json-object.ts';
import { sha256 } from '../../files/sha256.ts';
import type { CheckDefinition } from '../../record/generated/workload.ts';
import { letterOf } from '../checkers/picked-option.ts';
import { textOf } from './columns.ts';
import type { Layout } from './layout.ts';
import type { Refuse, Row } from './rows.ts';

/** The options of one multiple-choice question. */
export interface Options {
  texts: string[];
  /** What the file calls them, if it says. They are always sent as A, B, C and so on. */
  labels?: string[];
  /** The index of the right one, if the options themselves mark it. */
  right?: number;
}

const INSTRUCTION = 'Answer with the letter of the best option.';
const FORMS = 'Write the options as a list, such as ["red", "green"], or leave the column out with `ignore`.';

/** Sets that mark the right option mostly put it first, where a model that always says A would score 100%. */
function shuffledOptions(texts: string[], right: number): Options {
  const all = sha256(texts.join('\n'));
  const order = texts
    .map((text, index) => ({ text, index, rank: sha256(all + index) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return { texts: order.map(({ text }) => text), right: order.findIndex(({ index }) => index === right) };
}

function parseCell(
  cell: unknown,
  name: string,
  refuse: Refuse,
): { items: unknown[]; labels?: unknown[]; marks?: unknown[] } {
  if (Array.isArray(cell)) {
    if (!cell.some(isObject)) return { items: cell };
    const items = cell.map(objectOf);
    return { items: items.map((item) => item.text ?? item), labels: items.map((item) => item.label ?? item.key) };
  }
  if (isObject(cell)) {
    const [keys, values] = [Object.keys(cell), Object.values(cell)];
    if (Array.isArray(cell.text)) return { items: cell.text, labels: [cell.label].flat() };
    if (Array.isArray(cell.choices) && Array.isArray(cell.labels)) return { items: cell.choices, marks: cell.labels };
    if (keys.every((key) => /^[a-z]$/i.test(key)))
      return { items: keys.toSorted().map((key) => cell[key]), labels: keys.toSorted() };
    if (values.every((value) => /^[01](\.0)?$/.test(String(value)))) return { items: keys, marks: values };
    if (keys.every((key) => /^\d+$/.test(key))) return { items: values, labels: keys };
  }
  if (!isObject(cell) && String(cell ?? '').trim() === '') return { items: [] };
  throw refuse(`"${name}" is not a list of options`, FORMS);
}

/** Undefined for a row without options, which is an open question. */
export function optionsOf(row: Row, { options: columns, isRightFirst }: Layout, refuse: Refuse): Options | undefined {
  const [first] = columns;
  if (!first) return undefined;
  const { items, labels, marks } =
    columns.length > 1
      ? { items: columns.map((column) => column.text(row)) }
      : parseCell(first.structure(row), first.name, refuse);
  let texts = items.map((item) => textOf(item, first.name, refuse).trim());
  while (texts.at(-1) === '') texts.pop();
  if (texts.length === 0) return undefined;
  if (texts.length > LIMITS.options)
    throw refuse(
      `a question may have ${LIMITS.options} options, and this has ${texts.length}`,
      'Mend the row, or remove it.',
    );
  // Options may bring their letters with them, as in "A) red".
  const unlettered = texts.map(
    (text, index) => new RegExp(`^\\(?${letterOf(index)}(?: ?\\)|[.:] )\\s*(\\S.*)`, 'is').exec(text)?.[1],
  );
  if (unlettered.every((text) => text !== undefined)) texts = unlettered;
  if (texts.includes(''))
    throw refuse(`option ${letterOf(texts.indexOf(''))} is empty`, 'Write it, or remove the row.');
  if (isRightFirst) return shuffledOptions(texts, 0);
  if (!marks) return { texts, labels: labels?.every((label) => label != null) ? labels.map(String) : undefined };
  const [right, another] = texts.flatMap((_, index) => (Number(marks[index]) === 1 ? [index] : []));
  if (right !== undefined && another === undefined) return shuffledOptions(texts, right);
  throw refuse(
    `"${first.name}" does not mark exactly one option as right`,
    'Only questions with one right option can be scored.',
  );
}

/** Whether the prompt already shows each option after its letter. */
export function listsOptions(prompt: string, { texts }: Options): boolean {
  const alike = (text: string): string =>
    text.replace(/(?<![\p{L}\d])([A-Za-z]) ?[.):\]-]\s*/gu, (_, letter: string) => `${letter.toUpperCase()}. `);
  const written = alike(prompt);
  return texts.every((text, index) => written.includes(alike(`${letterOf(index)}. ${text}`).trimEnd()));
}

export function withOptions(prompt: string, texts: string[]): string {
  return [prompt.trimEnd(), texts.map((text, index) => `${letterOf(index)}. ${text}`).join('\n'), INSTRUCTION].join(
    '\n\n',
  );
}

export function choiceCheck(options: string[], right: number | undefined): CheckDefinition | undefined {
  return right === undefined ? undefined : { choice: { options, answer: letterOf(right) } };
}
