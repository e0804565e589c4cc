// From a text to the requests that every model is given.
import { LabError } from '../base/errors.ts';
import type { ChatCodec, ChatMessage } from '../models/chat.ts';
import type { ScoredDocument } from '../record/generated/quality.ts';
import type { Document, Text } from './text.ts';

const DEFAULT_WINDOW = 512;
export const LEAST_CONTEXT = 32;
/** A small limit on tokens is shared among this many documents, so that there is an interval. */
const LEAST_DOCUMENTS = 8;
/** Neighbouring windows of one text err alike, and larger groups of them less so. */
const MOST_GROUPS = 32;
/** A sum over very few tokens could be traced back to them. The smallest window scores this many. */
const LEAST_GROUP_TOKENS = LEAST_CONTEXT / 2 - 1;

export interface Window {
  tokens: number[];
  /** The index of the first token that is scored. */
  from: number;
}

export interface Unit extends ScoredDocument {
  windows: Window[];
}

export interface Windows {
  units: Unit[];
  context: number;
  isWhole: boolean;
}

export interface Codec extends Pick<ChatCodec, 'encode' | 'encodeChat'> {
  /** What every window begins with: the BOS token, if the model takes one. */
  opening: number[];
  hasTemplate: boolean;
}

export function scoredIn(windows: readonly Window[]): number {
  return windows.reduce((sum, { tokens, from }) => sum + tokens.length - from, 0);
}

function unitOf(windows: Window[], { id, kind }: Partial<Document> = {}): Unit {
  return { id: id ?? null, kind: kind ?? null, tokens: scoredIn(windows), windows };
}

/** The text's tokens, or at least `wanted` of its first. A text may be far longer than what is scored. */
function firstTokens(text: string, wanted: number, { encode }: Codec): number[] {
  // The tokens just before a cut may differ from those of the whole text.
  const margin = 64;
  for (let length = 4 * (wanted + margin); length < text.length; length *= 2) {
    const tokens = encode(text.slice(0, length).replace(/\p{Surrogate}$/u, ''));
    if (tokens.length > wanted + margin) return tokens.slice(0, wanted + 1);
  }
  return encode(text);
}

/** llama-perplexity's windows: end to end, each scored in its second half, and a last partial one left out. */
function runningWindows(text: string, codec: Codec, context: number, limit: number): Windows {
  const from = Math.floor(context / 2) + 1;
  const wanted = Math.ceil(limit / (context - from));
  const all = [...codec.opening, ...firstTokens(text, (wanted + 1) * context, codec)];
  const available = Math.floor(all.length / context);
  const units = Array.from({ length: Math.min(wanted, available) }, (_, at) => {
    const end = Math.min(context, from + limit - at * (context - from));
    const tokens = [...codec.opening, ...all.slice(at * context + codec.opening.length, at * context + end)];
    return unitOf([{ tokens, from }]);
  });
  return { units, context, isWhole: available * (context - from) <= limit };
}

function promptOf(messages: ChatMessage[], codec: Codec): number[] {
  if (codec.hasTemplate) return codec.encodeChat(messages, { think: false });
  const turns = messages.map(({ role, content }) => `${role}: ${content}\n\n`);
  return [...codec.opening, ...codec.encode(`${turns.join('')}assistant:\n`)];
}

/** What is read and not scored, and what follows it. */
function partsOf(document: Document, codec: Codec, wanted: number): { lead: number[]; body: number[] } {
  if ('messages' in document) {
    const { messages } = document;
    return {
      lead: promptOf(messages.slice(0, -1), codec),
      body: firstTokens(messages.at(-1)?.content ?? '', wanted, codec),
    };
  }
  const tokens = [...codec.opening, ...firstTokens(document.text, wanted + 1, codec)];
  return { lead: tokens.slice(0, 1), body: tokens.slice(1) };
}

/** A document that does not fit the context goes on in a new window, which sees only the token before it. */
function windowsOfDocument(lead: number[], body: number[], { opening }: Codec, context: number): Window[] {
  const half = Math.floor(context / 2);
  const isTooLong = lead.length + body.length > context && lead.length > half;
  const windows: Window[] = [];
  let seen = isTooLong ? [...opening, ...lead.slice(opening.length - half)] : lead;
  for (let start = 0; start < body.length; ) {
    const piece = body.slice(start, start + context - seen.length);
    windows.push({ tokens: [...seen, ...piece], from: seen.length });
    start += piece.length;
    seen = [...opening, ...piece.slice(-1)];
  }
  return windows;
}

function documentWindows(documents: Document[], codec: Codec, context: number, limit: number): Windows {
  const share = Math.ceil(limit / Math.min(LEAST_DOCUMENTS, documents.length));
  const units: Unit[] = [];
  let [left, isWhole] = [limit, true];
  for (const document of documents) {
    if (left === 0) return { units, context, isWhole: false };
    const room = Math.min(share, left);
    const { lead, body } = partsOf(document, codec, room);
    const unit = unitOf(windowsOfDocument(lead, body.slice(0, room), codec, context), document);
    if (unit.tokens > 0) units.push(unit);
    left -= unit.tokens;
    isWhole &&= body.length <= room;
  }
  return { units, context, isWhole };
}

/** Joins neighbours into groups of about equal size, and never parts a document. */
function grouped(units: Unit[], tokens: number): Unit[] {
  const least = Math.max(LEAST_GROUP_TOKENS, tokens / MOST_GROUPS);
  const groups: Window[][] = [[]];
  let [inGroup, left] = [0, tokens];
  for (const unit of units) {
    if (inGroup >= least && left >= LEAST_GROUP_TOKENS) {
      groups.push([]);
      inGroup = 0;
    }
    groups.at(-1)?.push(...unit.windows);
    inGroup += unit.tokens;
    left -= unit.tokens;
  }
  return groups.map((windows) => unitOf(windows));
}

export interface Sizes {
  /** Unset, it is the default, or less where a model or a short running text needs that. */
  context: number | undefined;
  longestContext: number;
  limit: number;
}

function ungrouped(text: Text, codec: Codec, { context, longestContext, limit }: Sizes): Windows {
  const usual = context ?? Math.min(DEFAULT_WINDOW, longestContext);
  if ('documents' in text) return documentWindows(text.documents, codec, usual, limit);
  let found = runningWindows(text.running, codec, usual, limit);
  if (context !== undefined || found.units.length >= 2) return found;
  while (found.units.length < LEAST_DOCUMENTS && found.context >= 2 * LEAST_CONTEXT)
    found = runningWindows(text.running, codec, Math.floor(found.context / 2), limit);
  return found;
}

export function windowsOf(text: Text, codec: Codec, sizes: Sizes): Windows {
  const found = ungrouped(text, codec, sizes);
  const tokens = scoredIn(found.units.flatMap(({ windows }) => windows));
  if (tokens < LEAST_GROUP_TOKENS) {
    const need = 'running' in text ? `one window of ${found.context} tokens` : `${LEAST_GROUP_TOKENS} tokens`;
    const remedy = `Give a longer text${found.context > LEAST_CONTEXT && 'running' in text ? ', or a smaller --context' : ''}.`;
    throw new LabError('bad_usage', `The text is too short: it has less than ${need}.`, remedy);
  }
  return text.corpus === null ? { ...found, units: grouped(found.units, tokens) } : found;
}
