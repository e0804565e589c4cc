import { LabError } from '../format/errors.ts';
import { requireKnownFormat } from '../format/formats.ts';
import { LIMITS } from '../format/limits.ts';
import { describeViolation, type Validator, violationsOf } from '../format/validate.ts';
import { parseJson } from './json.ts';
import { readText } from './text.ts';

/** Holds a value that the lab once wrote to its schema. */
export function asStored<T>(value: unknown, validator: Validator, place: string): T {
  const [violation] = violationsOf(validator, value);
  if (!violation) return value as T;
  throw new LabError(
    'unreadable_input',
    `${place}: ${describeViolation(violation)}.`,
    'The file was edited, or a newer aiglab wrote it. Use the original, or update aiglab.',
  );
}

export async function readStored<T>(path: string, validator: Validator): Promise<T> {
  const value = parseJson(await readText(path, LIMITS.jsonMib), path);
  requireKnownFormat(value, path);
  return asStored(value, validator, path);
}
