// Reading a stranger's JSON files: within limits, under their seal, and held to their schemas.

import { basename, join } from 'node:path';
import { LabError, NewerFormat } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { parseJson } from '../files/json.ts';
import { describeViolation, formatPath, type Validator, violationsOf } from '../files/schema.ts';
import { decodeText } from '../files/text.ts';
import { withinTimeLimit } from '../files/time-limit.ts';
import { EXPERIMENT_FILE, EXTRACT_FILES, IMPORT_FILE, LOAD_FILE, QUALITY_FILE } from '../record/file-names.ts';
import { requireKnownFormat } from '../record/formats.ts';
import { checkSeal, type SealCheck } from '../seal/check.ts';
import { MANIFEST_FILE } from '../seal/manifest.ts';
import { type Answer, answer, type Problem } from './answers.ts';

/** A JSON file, held to its schema. */
export interface Document<T> {
  /** Present only if the file is valid. */
  value?: T;
  bytes: number;
  problems: Problem[];
}

export interface SealedFolder {
  folder: string;
  seal: SealCheck;
}

const RESULT_FILES: string[] = [
  EXTRACT_FILES.extract,
  EXTRACT_FILES.detail,
  EXPERIMENT_FILE,
  IMPORT_FILE,
  LOAD_FILE,
  QUALITY_FILE,
];
const MOST_VIOLATIONS = 1000;
/** No file this small takes long, and a timeout costs a thread. */
const HARMLESS_BYTES = 2 ** 18;
const BYTES_PER_MS = 1000;

/**
 * Runs a check on so many `bytes` of a stranger's making. Its time grows with an honest file's size, but a file can be
 * built to make it grow with the square.
 */
export function withinTimeForSize<T>(path: string, bytes: number, work: () => T, baseMs = 10_000): T {
  if (bytes <= HARMLESS_BYTES) return work();
  const timeout = Math.round(baseMs + bytes / BYTES_PER_MS);
  try {
    return withinTimeLimit(work, timeout);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new LabError(
      'unreadable_input',
      `${path} was given up after ${Math.round(timeout / 1000)} s, far longer than a file of its size needs.`,
      'Do not trust it. If this machine was very busy, try again.',
    );
  }
}

export function parseDocument(bytes: Buffer, name: string, path = name): unknown {
  const value = parseJson(decodeText(bytes, name), name);
  requireKnownFormat(value, path);
  return value;
}

export function validated<T>(value: unknown, bytes: number, validator: Validator, name: string): Document<T> {
  if (withinTimeForSize(name, bytes, () => validator(value))) return { value: value as T, bytes, problems: [] };
  const verdict = Object.assign(() => false, { errors: validator.errors?.slice(0, MOST_VIOLATIONS) });
  validator.errors = null;
  const problems = violationsOf(verdict, value).map((violation) => ({
    figure: formatPath(violation.path),
    message: `${name}: ${describeViolation(violation)}`,
  }));
  return { bytes, problems };
}

export function invalid(message: string): Document<never> {
  return { bytes: 0, problems: [{ figure: null, message }] };
}

/** `own` are the files of its kind. Another result among them would pass for verified without having been read. */
export async function openSealedFolder(folder: string, own: readonly string[]): Promise<SealedFolder> {
  const seal = await checkSeal(folder, own);
  for (const name of seal.files) {
    if (own.includes(name) || !RESULT_FILES.includes(basename(name).toLowerCase())) continue;
    seal.problems.push(`${name} is a second result, and needs a folder of its own`);
  }
  return { folder, seal };
}

export function bytesAnswer({ seal }: SealedFolder, furtherProblems: readonly Problem[] = []): Answer {
  const { files, problems, ignored } = seal;
  const aside = ignored.length > 0 ? `; ignored ${ignored.join(', ')}` : '';
  return answer(
    [...problems, ...furtherProblems],
    `${files.length} ${files.length === 1 ? 'file matches' : 'files match'} ${MANIFEST_FILE}${aside}`,
  );
}

/** In a sealed folder, a file that cannot be parsed is a failed answer, not input that cannot be read. */
export function documentIn<T>({ folder, seal }: SealedFolder, name: string, validator: Validator): Document<T> {
  const bytes = seal.kept.get(name);
  if (!bytes) return invalid(`${name} ${seal.files.includes(name) ? `exceeds ${LIMITS.jsonMib} MiB` : 'is missing'}`);
  try {
    return validated(parseDocument(bytes, name, join(folder, name)), bytes.length, validator, name);
  } catch (error) {
    // A broken seal is the answer, whatever version the edited file claims.
    if (!(error instanceof LabError) || (error instanceof NewerFormat && seal.problems.length === 0)) throw error;
    return invalid(error.message);
  }
}
