import type { IncomingMessage } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { type GenerateRequest, RequestFailure, type StreamEvent } from '../runtime.ts';
import { type Client, readBody } from './client.ts';
import { connectionFailure, quote, statusFailure, streamFailure } from './failures.ts';
import { type Fields, isFields, jsonIn } from './fields.ts';
import { type Reply, type Wire, withoutSecrets, withThinkingApart } from './reply.ts';

const ERROR_LIMIT_BYTES = 2 ** 16;
/** Wide enough for a server that streams single letters, or log-probabilities beside each token. */
const LIMITS = { chunks: 256, chunksPerToken: 8, bytes: 8 * 2 ** 20, bytesPerToken: 8192, message: 8 * 2 ** 20 };
/** How long a server that leaves its stream open has to send the counts after the finish reason, or to close. */
const LINGER_MS = { finished: 2000, done: 50 };

interface Reading {
  client: Client;
  wire: Wire;
  reply: Reply;
  maxTokens: number;
}

/** Stamps each piece as it arrives, before anything is parsed. */
function readStream(
  response: IncomingMessage,
  { client, wire, reply, maxTokens }: Reading,
  settle: (failure?: unknown) => void,
): void {
  const decoder = new StringDecoder();
  let [at, bytes, bytesAtMessage, opening] = [0, 0, 0, ''];
  let isDone = false;
  let linger: NodeJS.Timeout | undefined;

  function finish(): void {
    const wasStream = bytesAtMessage > 0 || /^\s*(:|data:|$)/.test(opening);
    if (reply.reason !== null) settle();
    else if (wasStream) settle(new RequestFailure('stream_cut', 'The stream ended without a finish reason.'));
    else settle(streamFailure(client, `The server answered, but not with a stream: ${quote(client, opening)}`));
  }
  function lingerFor(milliseconds: number): void {
    clearTimeout(linger);
    linger = setTimeout(finish, milliseconds);
  }
  const framing = wire.framing((data, isError) => {
    bytesAtMessage = bytes;
    if (isDone) return;
    isDone = data.trim() === '[DONE]';
    if (isDone) return lingerFor(LINGER_MS.done);
    const message = jsonIn(data);
    if (isError || (isFields(message) && (message.error || message.object === 'error')))
      throw streamFailure(client, data);
    if (!isFields(message))
      throw new RequestFailure('stream_error', `The stream held something other than JSON: ${quote(client, data)}`);
    wire.read(message, at, reply);
    if (reply.reason !== null && !linger) lingerFor(LINGER_MS.finished);
  });

  response.on('data', (piece: Buffer) => {
    at = performance.now();
    const text = bytes === 0 ? decoder.write(piece).replace(/^\uFEFF/, '') : decoder.write(piece);
    if (bytesAtMessage === 0 && bytes < ERROR_LIMIT_BYTES) opening += text;
    bytes += piece.length;
    try {
      framing.push(text);
    } catch (failure) {
      return settle(failure);
    }
    const isOversized =
      reply.chunks.length > LIMITS.chunks + LIMITS.chunksPerToken * maxTokens ||
      bytes > LIMITS.bytes + LIMITS.bytesPerToken * maxTokens ||
      bytes - bytesAtMessage > LIMITS.message;
    if (isOversized)
      settle(
        new RequestFailure('oversized_stream', `The stream ran far past the ${maxTokens} tokens that were asked for.`),
      );
  });
  response.on('end', () => {
    try {
      framing.end();
      finish();
    } catch (failure) {
      settle(failure);
    }
  });
  response.on('error', () =>
    settle(
      isDone && reply.reason !== null
        ? undefined
        : new RequestFailure('stream_cut', 'The connection broke in the middle of the stream.'),
    ),
  );
  response.on('close', () => clearTimeout(linger));
}

/** Resolves to what went wrong, or to nothing. */
function exchange(reading: Reading, body: Fields, signal: AbortSignal): Promise<unknown> {
  const { client, wire } = reading;
  return new Promise((resolve) => {
    const request = client.send(wire.path, body, signal);
    let hasAnswered = false;
    function settle(failure?: unknown): void {
      resolve(failure);
      request.destroy();
    }
    request.on('error', (error) => hasAnswered || settle(connectionFailure(client, error)));
    request.on('response', (response) => {
      hasAnswered = true;
      const { statusCode: status = 0 } = response;
      if (status === 200) return readStream(response, reading, settle);
      readBody(response, ERROR_LIMIT_BYTES)
        .catch(() => '')
        .then((text) => settle(statusFailure(client, status, text)));
    });
  });
}

/** One request. Its chunks carry their times and are handed on at the end, so that reading them costs next to nothing. */
export async function* streamReply(
  client: Client,
  wire: Wire,
  request: GenerateRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamEvent> {
  const reply: Reply = { chunks: [], toolCalls: new Map(), usage: {}, reason: null };
  const failure = await exchange(
    { client, wire, reply, maxTokens: request.maxOutputTokens },
    wire.body(request),
    signal,
  );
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
  yield { type: 'done', reason, usage, ...(toolCalls.length > 0 && { toolCalls }) };
}
