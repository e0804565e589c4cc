import { messageOf } from '../../base/errors.ts';
import type { JsonObject } from '../../files/json-object.ts';
import { RequestFailure } from '../runtime.ts';
import { Backlog } from './backlog.ts';
import type { Client } from './client.ts';
import { connectionFailure, statusFailure } from './failures.ts';
import type { ReplyReader } from './reader.ts';
import { ResponseParser } from './response.ts';

const ERROR_LIMIT_BYTES = 2 ** 16;
const BATCH = { milliseconds: 500, bytes: 2 ** 13 };
/** How long a server that leaves its stream open has to send the counts after the finish reason. */
const LINGER_MS = 2000;
/** All connections read into this buffer, and copy from it at once. */
const READ_BUFFER = Buffer.allocUnsafeSlow(2 ** 16);

/**
 * Sends a measured request and gives its answer to `reader`. Resolves to what went wrong, or to nothing. A piece is
 * only stamped when it arrives: parsing in batches, with warm caches, costs a fraction of the CPU time.
 */
export function exchange(
  client: Client,
  path: string,
  body: JsonObject,
  reader: ReplyReader,
  signal: AbortSignal,
): Promise<unknown> {
  const request = client.serialise(path, body);
  const response = new ResponseParser();
  const backlog = new Backlog(BATCH.bytes);
  /** A piece for which the backlog has no room. It is parsed at once, after the others. */
  let overflow: [piece: string, at: number] | undefined;
  let errorBody = '';
  let batch: NodeJS.Timeout | undefined;
  let linger: NodeJS.Timeout | undefined;

  function lost(error: unknown): RequestFailure {
    if (response.status === undefined) return connectionFailure(client, error);
    return new RequestFailure('stream_cut', `The connection broke in the middle of the stream: ${messageOf(error)}.`);
  }

  function read(piece: string, at: number): void {
    const part = response.push(piece);
    if (response.status === 200) reader.push(Buffer.from(part, 'latin1'), at);
    else errorBody += part;
  }

  /** Parses what is pending, and says whether the request is over. `end` is given once the connection has ended. */
  function isOver(end?: { error?: unknown }): boolean {
    backlog.drain(read);
    if (overflow) read(...overflow);
    overflow = undefined;
    if (end && !end.error) response.end();
    const { status = 200, isComplete } = response;
    if (status !== 200 && (isComplete || end || errorBody.length > ERROR_LIMIT_BYTES))
      throw statusFailure(client, status, Buffer.from(errorBody, 'latin1').toString());
    if (isComplete || reader.isDone) return true;
    if (end) throw end.error ?? new Error('the server closed it');
    return false;
  }

  return new Promise((resolve) => {
    function settle(failure?: unknown): void {
      clearTimeout(batch);
      clearTimeout(linger);
      signal.removeEventListener('abort', abort);
      socket.destroy();
      resolve(failure);
    }
    function parse(end?: { error?: unknown }, hasLingered = false): void {
      clearTimeout(batch);
      batch = undefined;
      try {
        if (isOver(end) || hasLingered) {
          reader.end();
          settle();
        } else if (reader.reply.reason !== null) linger ??= setTimeout(parse, LINGER_MS, undefined, true);
      } catch (error) {
        settle(error instanceof RequestFailure ? error : lost(error));
      }
    }
    function stamp(length: number): boolean {
      const at = performance.now();
      const piece = READ_BUFFER.toString('latin1', 0, length);
      if (!backlog.add(piece, at)) overflow = [piece, at];
      if (overflow || piece.includes('[DONE]') || piece.endsWith('0\r\n\r\n')) parse();
      else batch ??= setTimeout(parse, BATCH.milliseconds);
      return true;
    }
    const abort = (): void => parse({ error: signal.reason });
    const socket = client.connect({ buffer: READ_BUFFER, callback: stamp }, () => {
      reader.reply.sentAt = performance.now();
      socket.write(request);
    });
    socket.on('end', () => parse({})).on('error', (error) => parse({ error }));
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
  });
}
