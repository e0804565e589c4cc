import type { IncomingMessage } from 'node:http';
import { type GenerateRequest, RequestFailure, type StreamEvent } from '../runtime.ts';
import { type Client, readBody } from './client.ts';
import { connectionFailure, statusFailure } from './failures.ts';
import type { Fields } from './fields.ts';
import { ReplyReader } from './reader.ts';
import { type Wire, withoutSecrets, withThinkingApart } from './reply.ts';

const ERROR_LIMIT_BYTES = 2 ** 16;
const BATCH = { milliseconds: 250, bytes: 2 ** 14 };
/** How long a server that leaves its stream open has to send the counts after the finish reason, or to close. */
const LINGER_MS = { finished: 2000, done: 20 };
const DONE = Buffer.from('[DONE]');

/** Takes what went wrong, or nothing. */
type Settle = (failure?: unknown) => void;

/** A piece is only stamped when it arrives. Parsing in batches, with warm caches, costs a fraction of the CPU time. */
function receive(response: IncomingMessage, reader: ReplyReader, settle: Settle): void {
  let pending: { piece: Buffer; at: number }[] = [];
  let pendingBytes = 0;
  let batch: NodeJS.Timeout | undefined;
  let linger: NodeJS.Timeout | undefined;
  let hasFailed = false;

  function parse(then: () => void = keepWatch): void {
    const pieces = pending;
    clearTimeout(batch);
    [pending, pendingBytes, batch] = [[], 0, undefined];
    try {
      if (hasFailed) return;
      for (const { piece, at } of pieces) reader.push(piece, at);
      then();
    } catch (failure) {
      hasFailed = true;
      settle(failure);
    }
  }
  function keepWatch(): void {
    if (!reader.isDone && (reader.reply.reason === null || linger)) return;
    clearTimeout(linger);
    linger = setTimeout(parse, reader.isDone ? LINGER_MS.done : LINGER_MS.finished, finish);
  }
  function finish(): void {
    reader.end();
    settle();
  }
  function breakOff(): void {
    if (!reader.isDone) throw new RequestFailure('stream_cut', 'The connection broke in the middle of the stream.');
    finish();
  }

  response.on('data', (piece: Buffer) => {
    if (reader.isDone) return;
    pending.push({ at: performance.now(), piece });
    pendingBytes += piece.length;
    if (pendingBytes > BATCH.bytes || piece.includes(DONE)) parse();
    else batch ??= setTimeout(parse, BATCH.milliseconds);
  });
  response.on('end', () => parse(finish));
  response.on('error', () => parse(breakOff));
  response.on('close', () => clearTimeout(linger));
}

function exchange(
  client: Client,
  path: string,
  body: Fields,
  reader: ReplyReader,
  signal: AbortSignal,
): Promise<unknown> {
  return new Promise((resolve) => {
    const request = client.send(path, body, signal);
    let hasAnswered = false;
    function settle(failure?: unknown): void {
      resolve(failure);
      request.destroy();
    }
    request.on('socket', (socket) =>
      socket.prependOnceListener(client.root.protocol === 'https:' ? 'secureConnect' : 'connect', () => {
        reader.reply.sentAt = performance.now();
      }),
    );
    request.on('error', (error) => hasAnswered || settle(connectionFailure(client, error)));
    request.on('response', (response) => {
      hasAnswered = true;
      const { statusCode: status = 0 } = response;
      if (status === 200) return receive(response, reader, settle);
      readBody(response, ERROR_LIMIT_BYTES)
        .catch(() => '')
        .then((text) => settle(statusFailure(client, status, text)));
    });
  });
}

/** One request. Its chunks carry the times of their arrival, and are handed on when it has ended or failed. */
export async function* streamReply(
  client: Client,
  wire: Wire,
  request: GenerateRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamEvent> {
  const reader = new ReplyReader(client, wire, request.maxOutputTokens);
  const { reply } = reader;
  const failure = await exchange(client, wire.path, wire.body(request), reader, signal);
  yield* withoutSecrets(withThinkingApart(reply.chunks), client.redact);
  signal.throwIfAborted();
  if (failure) throw failure;

  const { data } = client.redact;
  const toolCalls = [...reply.toolCalls].map(([at, call]) => ({
    id: data(call.id) || `call_${at}`,
    name: data(call.name),
    arguments: data(call.arguments),
  }));
  // Some servers fill in zeros where they counted nothing.
  const usage = { ...reply.usage, prompt_tokens: reply.usage.prompt_tokens || null };
  if (reply.chunks.length > 0) usage.completion_tokens ||= null;
  const reason = toolCalls.length > 0 && reply.reason === 'stop' ? 'tool_calls' : reply.reason;
  yield { type: 'done', reason, usage, sentAt: reply.sentAt, ...(toolCalls.length > 0 && { toolCalls }) };
}
