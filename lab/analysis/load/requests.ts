// What one request of a load test says. All its times count from when it was due, not from when it was sent.
import type { LoadRequest, Objectives, Step } from '../../record/generated/load.ts';
import { quotient } from '../statistics/describe.ts';

export const succeeded = ({ failure }: LoadRequest): boolean => failure === null;

/** The lab stopped waiting for it, so its times are lower bounds. */
export const neverEnded = ({ failure }: LoadRequest): boolean =>
  failure === 'unfinished' || failure === 'timeout' || failure === 'stalled';

export const endSeconds = ({ due_s, e2e_ms }: LoadRequest): number => due_s + e2e_ms / 1000;

/** The requests that a step is judged by, in the order in which they were due. One that hangs counts even from the warm-up. */
export function measuredRequests({ requests, from_s, to_s }: Step): LoadRequest[] {
  return requests
    .filter(({ due_s, failure }) => due_s < to_s && (due_s >= from_s || failure === 'unfinished'))
    .sort((a, b) => a.due_s - b.due_s);
}

/** Null for an answer of one token, and for a stream that does not show when its tokens were made. */
export function tpotOf({ stream }: LoadRequest): number | null {
  return typeof stream === 'object' ? stream.ms / stream.tokens : null;
}

/** The time per token, or the most that it can have been. Null if there is known to have been only one token. */
export function longestTpotOf(request: LoadRequest): number | null {
  const { chunks, completion_tokens: tokens, ttft_ms, e2e_ms } = request;
  // A single chunk that nobody counted is slowest, token for token, if it held two.
  const bound = chunks > 1 ? (e2e_ms - (ttft_ms ?? 0)) / (chunks - 1) : quotient(e2e_ms, (tokens ?? 2) - 1);
  return tpotOf(request) ?? bound;
}

/** A failed request meets no objective, and neither does one that is not known to have met it. */
export function meets(request: LoadRequest, { ttft = Infinity, tpot = Infinity, e2e = Infinity }: Objectives): boolean {
  const { ttft_ms, e2e_ms } = request;
  return succeeded(request) && (ttft_ms ?? e2e_ms) <= ttft && (longestTpotOf(request) ?? 0) <= tpot && e2e_ms <= e2e;
}

export function secondsInWindow(from: number, to: number, { from_s, to_s }: Step): number {
  return Math.max(0, Math.min(to, to_s) - Math.max(from, from_s));
}

/**
 * How much of a request was answered inside the window. Counting whole requests would be off by those at its edges,
 * and counting from when they were due would credit a saturated server with work that it did later.
 */
export function shareInWindow(request: LoadRequest, step: Step): number {
  const { due_s, ttft_ms, e2e_ms } = request;
  const [first, end] = [due_s + (ttft_ms ?? e2e_ms) / 1000, endSeconds(request)];
  return end > first
    ? secondsInWindow(first, end, step) / (end - first)
    : Number(end >= step.from_s && end <= step.to_s);
}
