import canonicalize from 'canonicalize';
import { LabError, messageOf } from '../format/errors.ts';
import { sha256 } from './sha256.ts';

const MAX_DEPTH = 64;

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function endOfString(text: string, opening: number): number {
  let at = opening + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

/** `JSON.parse` keeps the last of two equal keys, so a file could show a reader one figure and us another. */
export function findAmbiguity(validJson: string): { offset: number; problem: string } | undefined {
  const open: Set<string>[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < validJson.length; at++) {
    const character = validJson[at];
    if (character === '"') {
      start = at;
      at = end = endOfString(validJson, at);
    } else if (character === ':') {
      const key: string = JSON.parse(validJson.slice(start, end + 1));
      if (open.at(-1)?.has(key)) return { offset: start, problem: `the key ${JSON.stringify(key)} stands twice` };
      open.at(-1)?.add(key);
    } else if (character === '{' || character === '[') {
      if (open.push(new Set()) > MAX_DEPTH) return { offset: at, problem: `it nests deeper than ${MAX_DEPTH} levels` };
    } else if (character === '}' || character === ']') {
      open.pop();
    }
  }
  return undefined;
}

export function parseJson(text: string, path: string): unknown {
  const remedy = 'Get a whole, unedited copy of the file.';
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    const offset = /position (\d+)/.exec(messageOf(cause))?.[1];
    const place = offset === undefined ? path : `${path}:${lineAt(text, Number(offset))}`;
    throw new LabError('unreadable_input', `${place}: this is not JSON (${messageOf(cause)}).`, remedy, { cause });
  }
  const found = findAmbiguity(text);
  if (found)
    throw new LabError('verification_failed', `${path}:${lineAt(text, found.offset)}: ${found.problem}.`, remedy);
  return value;
}

function withSamplesOnOneLine(json: string): string {
  return json.replace(/\[\n +([-+.\de]+),\n +([-+.\de]+)\n +\]/g, '[$1, $2]');
}

/** Indented JSON with each `[time, value]` sample on one line. */
export function formatJson(value: unknown): string {
  return `${withSamplesOnOneLine(JSON.stringify(value, null, 2))}\n`;
}

/** Deep enough to reach one outcome of a public file, and one task of a plan. */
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

/** The text of `formatJson` in pieces. Whole, that of a long run would take several times the memory of its value. */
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
