import canonicalize from 'canonicalize';
import { LabError, messageOf } from '../base/errors.ts';
import { findAmbiguity, findExcess, type JsonProblem, keepsEveryKey } from './json-scan.ts';
import { sha256 } from './sha256.ts';

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function parseJson(text: string, path: string): unknown {
  const remedy = 'Get a whole, unedited copy of the file.';
  function refuse(found: JsonProblem | undefined): void {
    if (found)
      throw new LabError('verification_failed', `${path}:${lineAt(text, found.offset)}: ${found.problem}.`, remedy);
  }
  refuse(findExcess(text));
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    const offset = /position (\d+)/.exec(messageOf(cause))?.[1];
    const place = offset === undefined ? path : `${path}:${lineAt(text, Number(offset))}`;
    throw new LabError('unreadable_input', `${place}: this is not JSON (${messageOf(cause)}).`, remedy, { cause });
  }
  if (!keepsEveryKey(text, value)) refuse(findAmbiguity(text));
  return value;
}

function withSamplesOnOneLine(json: string): string {
  return json.replace(/\[\n +([-+.\de]+),\n +([-+.\de]+)\n +\]/g, '[$1, $2]');
}

/** Indented JSON with each `[time, value]` sample on one line. */
export function formatJson(value: unknown): string {
  return `${withSamplesOnOneLine(JSON.stringify(value, null, 2))}\n`;
}

/** Values at this depth, such as one request of an extract or one task of a plan, are small enough to format whole. */
const LEVELS_IN_PIECES = 6;
const PIECE_LENGTH = 2 ** 15;

function* piecesOf(value: unknown, level: number): Generator<string> {
  const margin = `\n${'  '.repeat(level)}`;
  const isNested = (own: unknown): own is object => typeof own === 'object' && own !== null;
  if (level === LEVELS_IN_PIECES || !isNested(value) || !Object.values(value).some(isNested)) {
    return yield withSamplesOnOneLine(JSON.stringify(value ?? null, null, 2).replaceAll('\n', margin));
  }
  const isList = Array.isArray(value);
  let before = isList ? '[' : '{';
  for (const [key, own] of isList ? value.entries() : Object.entries(value)) {
    if (own === undefined && !isList) continue;
    yield `${before}${margin}  ${isList ? '' : `${JSON.stringify(key)}: `}`;
    yield* piecesOf(own, level + 1);
    before = ',';
  }
  yield margin + (isList ? ']' : '}');
}

/** The text of `formatJson` in pieces. As one string, a long run would take several times the memory of its value. */
export function* formatJsonInPieces(value: object): Generator<string> {
  let text = '';
  for (const piece of piecesOf(value, 0)) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    yield text;
    text = '';
  }
  yield `${text}\n`;
}

/** The sha256 of a value's RFC 8785 form, which no choice of key order or white space can change. */
export function canonicalDigest(value: object): string {
  return sha256(canonicalize(value) ?? '');
}
