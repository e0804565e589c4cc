import { known, maximumOf } from '../analysis/statistics/describe.ts';
import { elapsedMs } from '../host/clock.ts';
import type { Transcript } from '../record/generated/journal.ts';
import type { Request } from '../record/generated/trial.ts';
import {
  type Chunk,
  type GenerateRequest,
  RequestFailure,
  type Runtime,
  type StreamEvent,
} from '../runtimes/runtime.ts';
import { promptDigest } from './prompts.ts';
import { firstCountedAt, type Stream, spanOf, storedSpan } from './stream-span.ts';

export interface TimedRequest {
  request: Request;
  transcript: Transcript;
  failure: RequestFailure | undefined;
  /** False for a runtime that need not show its output, such as a command. */
  showsOutput: boolean;
}

type Done = Extract<StreamEvent, { type: 'done' }>;

/** Fills `chunks` as they are handed on, so that the caller has them even if this throws. */
export async function collect(
  runtime: Runtime,
  request: GenerateRequest,
  { timeoutSeconds, signal }: { timeoutSeconds: number; signal: AbortSignal },
  chunks: Chunk[],
): Promise<Done | RequestFailure> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(signal.reason);
  signal.addEventListener('abort', abort);
  const timer = setTimeout(() => controller.abort(), timeoutSeconds * 1000);
  try {
    let done: Done | undefined;
    for await (const event of runtime.generate(request, controller.signal)) {
      if (event.type === 'chunk') chunks.push(event);
      else if (event.type === 'chunks') for (const chunk of event.chunks) chunks.push(chunk);
      else done = event;
    }
    if (!done) return new RequestFailure('stream_cut', 'The stream ended without saying why.');
    const isVoid = chunks.length === 0 && !done.output && !done.toolCalls?.length && !done.usage.completion_tokens;
    return isVoid ? new RequestFailure('no_result', 'The reply holds no text and no token.', done) : done;
  } catch (error) {
    // Ctrl-C may kill the runtime first, which must not count as a failed request.
    signal.throwIfAborted();
    if (controller.signal.aborted) {
      return new RequestFailure(
        chunks.length > 0 ? 'stalled' : 'timeout',
        `No end within ${timeoutSeconds} s (--timeout).`,
      );
    }
    if (error instanceof RequestFailure) return error;
    throw error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}

export function textOf(chunks: Chunk[], kind: Chunk['kind']): string {
  return chunks.map((chunk) => (chunk.kind === kind ? chunk.text : '')).join('');
}

/** Most servers send a token a piece, so these give the ids back without asking the server for anything. */
function pieceLengthsOf(chunks: Chunk[]): number[] {
  return ['reasoning', 'content'].flatMap((kind) =>
    chunks.filter((chunk) => chunk.kind === kind).map(({ text }) => text.length),
  );
}

export function streamOf(done: Done, chunks: Chunk[], sentAt: number): Omit<Stream, 'mayQueue'> {
  const pieces = done.pieces ?? chunks.map(({ at, text, ids }) => ({ at, text, tokens: ids?.length }));
  return {
    pieces: pieces.map((piece) => ({ ...piece, at: elapsedMs(sentAt, piece.at) })),
    promptTokens: done.usage.prompt_tokens ?? null,
    outputTokens: done.usage.completion_tokens ?? null,
    hiddenTokens: chunks.some(({ kind }) => kind === 'reasoning') ? 0 : (done.reasoningTokens ?? 0),
  };
}

/** Sends one request and times it on the monotonic clock. It records; it computes no rate. */
export async function timeRequest(
  runtime: Runtime,
  sent: GenerateRequest,
  limits: { timeoutSeconds: number; signal: AbortSignal; mayQueue?: boolean },
): Promise<TimedRequest> {
  limits.signal.throwIfAborted();
  const chunks: Chunk[] = [];
  const startedAt = new Date().toISOString();
  const started = performance.now();
  const end = await collect(runtime, sent, limits, chunks);
  const wallMs = elapsedMs(started);

  const [failure, done] = end instanceof RequestFailure ? [end, undefined] : [undefined, end];
  const sentAt = done?.sentAt ?? started;
  const timeOf = (chunk: Chunk | undefined): number | null => (chunk ? elapsedMs(sentAt, chunk.at) : null);
  const arrivals = [...new Set(chunks.map(({ at }) => at))];
  const { mayQueue = false } = limits;
  const stream =
    done && !done.output ? { ...streamOf(done, chunks, sentAt), mayQueue, countText: runtime.countText } : undefined;
  const span = stream && (await spanOf(stream));
  // Tokens without text, which a server may count as it goes, can come before the first chunk and after the last.
  const times = [timeOf(chunks[0]), timeOf(chunks.at(-1)), stream && firstCountedAt(stream)];
  const tokenTimes = known([...times, ...(typeof span === 'object' ? [span.from, span.to] : [])]);
  const ids = done?.output?.ids ?? done?.tokenIds ?? chunks.flatMap((chunk) => chunk.ids ?? []);
  const { draft, process, custom, ...usage } = end.usage;
  return {
    failure,
    showsOutput: !done?.output,
    request: {
      started_at: startedAt,
      wall_ms: wallMs,
      failure: failure?.category ?? null,
      cold: !sent.reusePrefix,
      fixed_length: sent.fixedLength ? sent.maxOutputTokens : null,
      done_reason: done?.reason ?? null,
      first_chunk_kind: chunks[0]?.kind ?? null,
      ttft_ms: tokenTimes.length > 0 ? Math.min(...tokenTimes) : null,
      first_answer_ms: timeOf(chunks.find(({ kind }) => kind === 'content')),
      last_token_ms: maximumOf(tokenTimes),
      chunks: done?.output ? null : arrivals.length,
      ...(span && { stream: storedSpan(span) }),
      prompt_tokens: usage.prompt_tokens ?? null,
      prompt_cached_tokens: usage.prompt_cached_tokens ?? null,
      completion_tokens: usage.completion_tokens ?? null,
      prompt_eval_ms: usage.prompt_eval_ms ?? null,
      decode_ms: usage.decode_ms ?? null,
      load_ms: usage.load_ms ?? null,
      runtime_total_ms: usage.runtime_total_ms ?? null,
      ...(draft && { draft }),
      ...(process && { process }),
      ...(custom && { custom }),
    },
    transcript: {
      prompt_sha256: promptDigest(sent),
      ...(sent.opening && { opening: sent.opening }),
      ...(sent.filler && { filler: sent.filler }),
      text: done?.output?.text ?? textOf(chunks, 'content'),
      reasoning: textOf(chunks, 'reasoning'),
      ...(done?.toolCalls?.length && { tool_calls: done.toolCalls }),
      token_ids: ids,
      ...(ids.length === 0 && chunks.length > 0 && { piece_lengths: pieceLengthsOf(chunks) }),
      chunk_ms: arrivals.map((at) => elapsedMs(sentAt, at)),
      error: failure?.message ?? null,
    },
  };
}
