import { maximumOf } from '../analysis/statistics/describe.ts';
import { systemCodeOf } from '../base/errors.ts';
import { elapsedMs } from '../host/clock.ts';
import { collect, streamOf, textOf } from '../measure/request.ts';
import { firstCountedAt, type Stream, spanOf, storedSpan } from '../measure/stream-span.ts';
import type { LoadRequest } from '../record/generated/load.ts';
import {
  type Chunk,
  type GenerateRequest,
  RequestFailure,
  type Runtime,
  type SentRequest,
} from '../runtimes/runtime.ts';
import type { Reply } from '../workloads/task.ts';

export type ObservedRequest = Omit<LoadRequest, 'session' | 'turn' | 'lane' | 'due_s'>;

export interface Sent {
  observed: ObservedRequest;
  /** Absent unless it succeeded. */
  reply?: Reply;
  stream?: Stream;
  failure?: RequestFailure;
}

/** These say that this machine has no socket left, and nothing about the server. */
const OUT_OF_SOCKETS = ['EMFILE', 'ENFILE', 'EADDRNOTAVAIL', 'EADDRINUSE', 'ENOBUFS'];

export const ranOutOfSockets = ({ cause }: RequestFailure): boolean =>
  OUT_OF_SOCKETS.includes(systemCodeOf(cause) ?? '');

/** To the checks, a request that the lab gave up is one that timed out: the server may still be at work on it. */
export const asSent = (request: LoadRequest): SentRequest => ({
  ...request,
  failure: request.failure === 'unfinished' ? 'timeout' : request.failure,
});

/** Sends one request, and times it from `dueMs`. If `signal` is aborted meanwhile, it is on record as unfinished. */
export async function send(
  runtime: Runtime,
  request: GenerateRequest,
  dueMs: number,
  limits: { timeoutSeconds: number; signal: AbortSignal },
): Promise<Sent> {
  const sinceDue = (at?: number): number => Math.max(0, elapsedMs(dueMs, at));
  const chunks: Chunk[] = [];
  const lateMs = sinceDue();
  const end = await collect(runtime, request, limits, chunks).catch((error) => {
    if (!limits.signal.aborted) throw error;
  });
  const observed: ObservedRequest = {
    late_ms: lateMs,
    ttft_ms: chunks[0] ? sinceDue(chunks[0].at) : null,
    e2e_ms: sinceDue(),
    failure: null,
    done_reason: null,
    fixed_length: request.fixedLength ? request.maxOutputTokens : null,
    chunks: chunks.length,
    prompt_tokens: end?.usage.prompt_tokens ?? null,
    prompt_cached_tokens: end?.usage.prompt_cached_tokens ?? null,
    completion_tokens: end?.usage.completion_tokens ?? null,
  };
  if (!end) return { observed: { ...observed, failure: 'unfinished' } };
  if (end instanceof RequestFailure) return { observed: { ...observed, failure: end.category }, failure: end };

  const stream = { ...streamOf(end, chunks, dueMs), mayQueue: true, asExperienced: true };
  // A server may count tokens before it sends any text, and may hold its connection open after the last one.
  const firstCounted = firstCountedAt(stream);
  if (firstCounted !== undefined) observed.ttft_ms = Math.min(firstCounted, observed.ttft_ms ?? Infinity);
  const lastAt = maximumOf([chunks.at(-1)?.at, end.pieces?.at(-1)?.at]);
  if (lastAt !== null) observed.e2e_ms = sinceDue(lastAt);
  observed.done_reason = end.reason;
  observed.stream = storedSpan(await spanOf(stream));
  const text = end.output?.text ?? textOf(chunks, 'content');
  return { observed, stream, reply: { text, toolCalls: end.toolCalls ?? [], wasCut: end.reason === 'length' } };
}
