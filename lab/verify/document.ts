import { parseJson } from '../files/json.ts';
import { decodeText } from '../files/text.ts';
import { LabError } from '../format/errors.ts';
import { describeViolation, formatPath, type Validator, violationsOf } from '../format/validate.ts';
import { bounded } from './bounded.ts';
import type { Problem } from './differences.ts';

/** A JSON file, held to its schema. */
export interface Document<T> {
  /** Present only if the file is valid. */
  value?: T;
  size: number;
  problems: Problem[];
}

/** An honest file of the largest size that is read has fewer, and memory could run out on more. */
const MOST_VALUES = 8_000_000;
const MOST_VIOLATIONS = 1000;

function hasTooManyValues(text: string): boolean {
  if (text.length < 2 * MOST_VALUES) return false;
  let count = 0;
  for (const _ of text.matchAll(/[,[{]/g)) if (++count > MOST_VALUES) return true;
  return false;
}

export function parseDocument(bytes: Buffer, path: string): unknown {
  const text = decodeText(bytes, path);
  if (!hasTooManyValues(text)) return parseJson(text, path);
  throw new LabError(
    'unreadable_input',
    `${path} holds more than ${MOST_VALUES} values.`,
    'Check that it is a result.',
  );
}

export function validated<T>(value: unknown, validator: Validator, name: string, size: number): Document<T> {
  if (bounded(name, size, () => validator(value))) return { value: value as T, size, problems: [] };
  const verdict = Object.assign(() => false, { errors: validator.errors?.slice(0, MOST_VIOLATIONS) });
  validator.errors = null;
  const problems = violationsOf(verdict, value).map((violation) => ({
    figure: formatPath(violation.path),
    message: `${name}: ${describeViolation(violation)}`,
  }));
  return { size, problems };
}
