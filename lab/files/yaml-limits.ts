import { Lexer } from 'yaml';
import { type ErrorCode, LabError } from '../format/errors.ts';
import type { Path } from '../format/validate.ts';
import { hasHalfCharacter } from './text.ts';

/** Words, signs and runs of white space, each of which costs the parser some hundred bytes. */
const MOST_TOKENS = 1_000_000;
const MOST_LEVELS = 32;
const MOST_EXPANDED_MIB = 64;
/** What a value without text counts for. */
const VALUE_SIZE = 16;

export const TOO_DEEP = `nests deeper than ${MOST_LEVELS} levels`;

export type ErrorAt<Place> = (place: Place, problem: string, remedy: string) => Error;

export function requireFewTokens(text: string, file: string, code: ErrorCode): void {
  let count = 0;
  for (const _ of new Lexer().lex(text)) {
    if (++count <= MOST_TOKENS) continue;
    const remedy = 'Move long lists into files of their own, such as a dataset or a tokens_file.';
    throw new LabError(code, `${file} has more than ${MOST_TOKENS} YAML tokens.`, remedy);
  }
}

function walk(value: unknown, path: Path, look: (value: unknown, path: Path) => void): void {
  look(value, path);
  if (typeof value !== 'object' || value === null) return;
  for (const [key, part] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    look(key, path);
    walk(part, [...path, key], look);
  }
}

/** Aliases can make a small file stand for a huge value, or an endless one. */
export function requireBounded(whole: unknown, errorAt: ErrorAt<Path>): void {
  let size = 0;
  walk(whole, [], (value, path) => {
    if (path.length > MOST_LEVELS)
      throw errorAt(path.slice(0, 6), TOO_DEEP, 'Flatten it. An alias may not hold itself.');
    size += typeof value === 'string' ? value.length : VALUE_SIZE;
    if (size > MOST_EXPANDED_MIB * 2 ** 20) {
      throw errorAt([], `grows past ${MOST_EXPANDED_MIB} MiB when its aliases are written out`, 'Use fewer of them.');
    }
  });
}

/** What is read goes into JSON, which has no room for these. */
export function requireStorable(whole: unknown, errorAt: ErrorAt<Path>): void {
  walk(whole, [], (value, path) => {
    if (typeof value === 'number' && !Number.isFinite(value))
      throw errorAt(path, 'is not a finite number', 'Quote it if it is text.');
    if (typeof value === 'string' && hasHalfCharacter(value))
      throw errorAt(path, 'holds half of a Unicode character', 'Mend the \\u escape.');
  });
}
