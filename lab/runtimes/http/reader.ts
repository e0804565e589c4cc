import { StringDecoder } from 'node:string_decoder';
import { LIMITS } from '../../base/limits.ts';
import { isObject, jsonIn } from '../../files/json-object.ts';
import { findExcess, SHALLOW_LENGTH } from '../../files/json-scan.ts';
import { RequestFailure } from '../runtime.ts';
import type { Client } from './client.ts';
import { quote, streamFailure } from './failures.ts';
import { textOf } from './fields.ts';
import type { Framing } from './framing.ts';
import type { Protocol, Reply } from './reply.ts';

/** Wide enough for a server that streams single letters, or log-probabilities beside each token. */
const ALLOWED = { chunks: 256, chunksPerToken: 8, bytes: 8 * 2 ** 20, bytesPerToken: 8192 };
const OPENING_BYTES = 2 ** 16;

/** Makes a reply of a stream's bytes. Its methods throw a `RequestFailure` for a stream that is no good. */
export class ReplyReader {
  readonly reply: Reply = { chunks: [], toolCalls: new Map(), usage: {}, reason: null };
  /** `[DONE]` has come, and nothing after it counts. */
  isDone = false;
  readonly #client: Client;
  readonly #protocol: Protocol;
  readonly #maxTokens: number;
  readonly #framing: Framing;
  readonly #decoder = new StringDecoder();
  #at = 0;
  #bytes = 0;
  #bytesAtMessage = 0;
  /** The text before the first message. If the response is not a stream, this is its body. */
  #opening = '';

  constructor(client: Client, protocol: Protocol, maxTokens: number) {
    this.#client = client;
    this.#protocol = protocol;
    this.#maxTokens = maxTokens;
    this.#framing = protocol.framing((data, isError) => this.#read(data, isError));
  }

  push(piece: Buffer, at: number): void {
    const decoded = this.#decoder.write(piece);
    const text = this.#opening === '' ? decoded.replace(/^\uFEFF/, '') : decoded;
    if (this.#bytesAtMessage === 0 && this.#bytes < OPENING_BYTES) this.#opening += decoded;
    this.#at = at;
    this.#bytes += piece.length;
    this.#framing.push(text);
    if (
      this.reply.chunks.length > ALLOWED.chunks + ALLOWED.chunksPerToken * this.#maxTokens ||
      this.#bytes > ALLOWED.bytes + ALLOWED.bytesPerToken * this.#maxTokens ||
      this.#bytes - this.#bytesAtMessage > LIMITS.streamMessageMib * 2 ** 20
    ) {
      throw new RequestFailure(
        'oversized_stream',
        `The stream ran far past the ${this.#maxTokens} tokens that were asked for.`,
      );
    }
  }

  end(): void {
    this.#framing.end();
    const { completion_tokens: tokens = null } = this.reply.usage;
    // Some servers never give a finish reason. Their counts and `[DONE]` show that nothing is missing.
    if (this.isDone && tokens !== null) this.reply.reason ??= tokens >= this.#maxTokens ? 'length' : 'other';
    if (this.reply.reason !== null) return;
    if (this.#bytesAtMessage > 0 || /^\s*(:|data:|$)/.test(this.#opening))
      throw new RequestFailure('stream_cut', 'The stream ended without a finish reason.');
    throw streamFailure(
      this.#client,
      `The server answered, but not with a stream: ${quote(this.#client, this.#opening)}`,
    );
  }

  #read(data: string, isError: boolean): void {
    this.#bytesAtMessage = this.#bytes;
    this.isDone ||= data.trim() === '[DONE]';
    if (this.isDone) return;
    const excess = findExcess(data, SHALLOW_LENGTH);
    if (excess)
      throw new RequestFailure('stream_error', `A message of the stream is not read, since ${excess.problem}.`);
    const message = jsonIn(data);
    if (isError || (isObject(message) && (message.error || message.object === 'error')))
      throw streamFailure(this.#client, data);
    if (!isObject(message))
      throw new RequestFailure(
        'stream_error',
        `The stream held something other than JSON: ${quote(this.#client, data)}`,
      );
    this.reply.model = textOf(message.model) ?? this.reply.model;
    this.#protocol.read(message, this.#at, this.reply);
  }
}
