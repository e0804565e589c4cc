import { measured, type Reading, unavailable } from '../record/reading.ts';

export const NOT_REPORTED = 'the system did not report it';
export const NO_SUCH_PROCESS = 'the process has ended or belongs to another user';
export const ONLY_LINUX_AND_MACOS = 'it is read only on Linux and macOS';

const MAX_NAME_LENGTH = 200;

export function readingOf<T>(value: T | null | undefined, method: string, reason = NOT_REPORTED): Reading<T> {
  return value === null || value === undefined ? unavailable(method, reason) : measured(value, method);
}

/** Unlike `Number`, which makes 0 of an empty text, this takes digits and nothing else. */
export function numberIn(text: string | null | undefined): number | null {
  return text && /^\s*\d+(\.\d+)?\s*$/.test(text) ? Number(text) : null;
}

export function scaled(value: number | null | undefined, unit: number): number | null {
  return value === null || value === undefined ? null : Math.round(value * unit);
}

/** A product's name on one line, as the schema allows it. */
export function nameIn(text: unknown): string | null {
  if (typeof text !== 'string') return null;
  const oneLine = text.replace(/[\s\p{C}]+/gu, ' ').trim();
  return oneLine.slice(0, MAX_NAME_LENGTH) || null;
}

/** Lines of `key: value` by exact key. Other lines are ignored, and the first of a repeated key counts. */
export function parseFields(text: string | null, separator = ':'): Map<string, string> {
  const fields = new Map<string, string>();
  for (const line of (text ?? '').split('\n')) {
    const at = line.indexOf(separator);
    const key = line.slice(0, at).trim();
    if (at > 0 && !fields.has(key)) fields.set(key, line.slice(at + separator.length).trim());
  }
  return fields;
}

/** The words of the form `NAME=value`. */
export function parseVariables(words: readonly string[] | null): Map<string, string> | null {
  return words && parseFields(words.filter((word) => /^\w+=.*$/.test(word)).join('\n'), '=');
}
