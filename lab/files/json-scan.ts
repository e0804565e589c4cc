import { LIMITS } from '../base/limits.ts';

function endOfString(text: string, opening: number): number {
  let at = opening + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

const TOO_DEEP = `it nests deeper than ${LIMITS.jsonLevels} levels`;
/** A shorter text cannot take much memory to parse, so it is not scanned. */
const HARMLESS_LENGTH = 2 ** 20;
/** A shorter text cannot nest deep enough to overflow the stack of `JSON.stringify`. */
export const SHALLOW_LENGTH = 2 ** 11;

export interface JsonProblem {
  offset: number;
  problem: string;
}

/** Finds nesting or a number of values that could run `JSON.parse` out of memory. The text need not be valid JSON. */
export function findExcess(text: string, harmlessLength = HARMLESS_LENGTH): JsonProblem | undefined {
  if (text.length < harmlessLength) return undefined;
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === '}' || character === ']') depth--;
    else if (character === '{' || character === '[' || character === ',') {
      if (character !== ',' && ++depth > LIMITS.jsonLevels) return { offset: at, problem: TOO_DEEP };
      if (++values > LIMITS.jsonValues) return { offset: at, problem: `it holds over ${LIMITS.jsonValues} values` };
    }
  }
  return undefined;
}

const isWhiteSpace = (code: number): boolean => code <= 0x20;

/** The colons that follow a quote. Every key has one, and so may a string. */
function mostKeysIn(validJson: string): number {
  let keys = 0;
  for (let at = validJson.indexOf(':'); at >= 0; at = validJson.indexOf(':', at + 1)) {
    let before = at - 1;
    while (isWhiteSpace(validJson.charCodeAt(before))) before--;
    if (validJson[before] === '"') keys++;
  }
  return keys;
}

/** NaN if the value nests too deep. */
function keysOf(value: unknown, level: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (level > LIMITS.jsonLevels) return Number.NaN;
  const isList = Array.isArray(value);
  const inner = isList ? value : Object.values(value);
  let keys = isList ? 0 : inner.length;
  for (const own of inner) if (typeof own === 'object') keys += keysOf(own, level + 1);
  return keys;
}

/** A repeated key is lost in parsing. So a value with as many keys as its text can hold needs no `findAmbiguity`. */
export function keepsEveryKey(validJson: string, parsed: unknown): boolean {
  return keysOf(parsed, 1) === mostKeysIn(validJson);
}

/** Finds a repeated key. `JSON.parse` keeps the last, so a person and the program could read different figures. */
export function findAmbiguity(validJson: string): JsonProblem | undefined {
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
      if (open.push(new Set()) > LIMITS.jsonLevels) return { offset: at, problem: TOO_DEEP };
    } else if (character === '}' || character === ']') {
      open.pop();
    }
  }
  return undefined;
}
