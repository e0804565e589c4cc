// A rate is a number of tokens over the time in which those very tokens were made. A stream shows only arrivals, so this
// finds two arrivals with a known number of tokens between them, or says why there are none.

import { sum } from 'simple-statistics';
import { roundedMs } from '../host/clock.ts';
import type { UntimedStream } from '../record/generated/trial.ts';
import type { Piece } from '../runtimes/runtime.ts';

export interface Stream {
  /** Times are ms after sending. */
  pieces: readonly Piece[];
  promptTokens: number | null;
  outputTokens: number | null;
  /** Tokens of thinking that the server counted and did not send. */
  hiddenTokens: number;
  /** Other requests were under way, so the wait for the first token says little. */
  mayQueue: boolean;
  /** A load test asks what the user waited, so tokens that came in a burst, or were held back, count as they came. */
  asExperienced?: boolean;
  countText?: ((text: string) => Promise<number | null>) | undefined;
}

export interface Span {
  from: number;
  to: number;
  tokens: number;
}

/** The pieces that hold tokens, and how many of those tokens the first `count` of them hold. */
interface Account {
  pieces: readonly Piece[];
  tokensIn(count: number): number | Promise<number>;
}

/** The share of tokens that may stay unexplained. It is also the largest error that they can cause. */
const TOLERANCE = 0.02;
const SHORTEST_SPAN_MS = 1;

const hasText = ({ text }: Piece): boolean => text !== '';

function accountOf(pieces: readonly Piece[], tokensOf: (piece: Piece) => number): Account & { total: number } {
  const counts = pieces.map(tokensOf);
  return { pieces, total: sum(counts), tokensIn: (count) => sum(counts.slice(0, count)) };
}

/** From running usage, token ids or log-probabilities. A total in the last message alone is none of those. */
function statedAccount({ pieces, outputTokens }: Stream): Account | undefined {
  if (pieces.some((piece) => (piece.tokens ?? (hasText(piece) ? -1 : 0)) < 0)) return undefined;
  const account = accountOf(
    pieces.filter(({ tokens }) => tokens),
    ({ tokens = 0 }) => tokens,
  );
  return account.pieces.length > 1 && account.total <= (outputTokens ?? 0) + 1 ? account : undefined;
}

/** A piece holds at least one token, and hardly any token spans two words. */
function leastTokensIn({ text }: Piece): number {
  // Nearly every piece is one word, and testing for that allocates nothing.
  return /\S\s+\S/.test(text) ? (text.match(/\S+/g)?.length ?? 1) : 1;
}

/** Holds the text against the server's total. If the least that it can hold is all there is, each piece's count is known. */
async function textAccount(stream: Stream): Promise<Account | undefined> {
  const { pieces, outputTokens, hiddenTokens, countText } = stream;
  const opening = pieces.findIndex(hasText);
  const texts = accountOf(pieces.filter(hasText), leastTokensIn);
  const withEmpty = accountOf(
    pieces.slice(opening).filter((piece) => hasText(piece) || !piece.closes),
    leastTokensIn,
  );
  // The first message only names the role. Any others before the text may be tokens, and many servers count the end token.
  const unseen = Math.max(0, opening - 1) + 1;
  // Servers differ on whether their total includes hidden thinking.
  const totals = [(outputTokens ?? 0) - hiddenTokens, outputTokens ?? 0];
  const explains = (count: number, slack = 0): boolean =>
    totals.some((total) => count <= total + Math.ceil(slack) && count >= total - unseen - slack);

  // An empty message is one token only where every other message is.
  if (texts.total === texts.pieces.length && explains(withEmpty.total)) return withEmpty;
  if (explains(texts.pieces.length)) return accountOf(texts.pieces, () => 1);
  if (explains(texts.total, texts.total * TOLERANCE)) return texts;
  const textOf = (count?: number): string => texts.pieces.slice(0, count).reduce((all, { text }) => all + text, '');
  const counted = await countText?.(textOf());
  if (!counted || !explains(counted, counted * TOLERANCE)) return undefined;
  return { pieces: texts.pieces, tokensIn: async (count) => (await countText?.(textOf(count))) ?? Number.NaN };
}

/** The positions of the pieces that begin and end the span. */
function endsOf(pieces: readonly Piece[], isBatched: boolean): [number, number] {
  const at = (position: number): number => pieces[position]?.at ?? 0;
  // A closing message, or a last batch, may have waited for the end token, or state tokens that were made long before.
  const final = pieces.at(-1);
  const isDoubtful = final && (!hasText(final) || ((final.closes || isBatched) && at(pieces.length - 2) > at(0)));
  const last = pieces.length - (isDoubtful ? 2 : 1);
  // What arrives on the heels of the first piece was made before it was sent.
  const burstGap = (at(last) - at(0)) / last / 10;
  let start = 0;
  while (start < last && at(start + 1) - at(start) <= burstGap) start++;
  return [start, last];
}

/**
 * A proxy or a filter may hold an answer back and then play it. That shows as a wait that the prompt cannot explain at
 * the pace of the stream, since a prompt is read faster than an answer is written.
 */
function isReplay({ from, to, tokens }: Span, { promptTokens, hiddenTokens, mayQueue }: Stream): boolean {
  const [ms, tokenMs] = [to - from, (to - from) / tokens];
  const unexplainedMs = from - ((promptTokens ?? 0) / 2 + hiddenTokens) * tokenMs;
  if (tokenMs < 3) return unexplainedMs > Math.max(3 * ms, tokenMs < 0.2 ? 0 : 100);
  return !mayQueue && tokens >= 32 && unexplainedMs > Math.max(8 * ms, 1000);
}

export async function spanOf(stream: Stream): Promise<Span | UntimedStream> {
  if (stream.outputTokens === null) return 'uncounted';
  const stated = statedAccount(stream);
  if (!stated && !stream.pieces.some(hasText)) return 'one_piece';
  const account = stated ?? (await textAccount(stream));
  if (!account) return stream.pieces.filter(hasText).length > 1 ? 'unaccounted' : 'one_piece';
  const { pieces, tokensIn } = account;
  const isBatched = !stated && (await tokensIn(pieces.length)) > pieces.length;
  const [afterBurst, end] = endsOf(pieces, isBatched);
  const start = stream.asExperienced ? 0 : afterBurst;
  const [from = 0, to = 0] = [start, end].map((position) => pieces[position]?.at);
  if (to - from < SHORTEST_SPAN_MS) return 'one_piece';
  const tokens = (await tokensIn(end + 1)) - (await tokensIn(start + 1));
  const mayHoldEnd = isBatched && end === pieces.length - 1;
  if (!(tokens >= (mayHoldEnd ? 1 / TOLERANCE : 1))) return 'unaccounted';
  const span = { from, to, tokens };
  return !stream.asExperienced && isReplay(span, stream) ? 'replayed' : span;
}

/** When the first token came, if the server counted one before it sent any text. */
export function firstCountedAt(stream: Stream): number | undefined {
  return statedAccount(stream)?.pieces[0]?.at;
}

/** As a record has it: a number of tokens and their time, or why there is none. */
export function storedSpan(span: Span | UntimedStream): { tokens: number; ms: number } | UntimedStream {
  return typeof span === 'object' ? { tokens: span.tokens, ms: roundedMs(span.to - span.from) } : span;
}
