import { once } from 'node:events';
import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import { LabError } from '../../format/errors.ts';
import type { Peer } from '../../host/port.ts';
import type { Redactor } from '../secrets.ts';
import { endpointOf, shown } from './address.ts';
import { type Fields, fieldsOf, jsonIn } from './fields.ts';

const PROBE_TIMEOUT_MS = 15_000;
const BODY_LIMIT_BYTES = 32 * 2 ** 20;

export interface Answer {
  status: number;
  headers: IncomingMessage['headers'];
  text: string;
  json: Fields;
  peer: Peer;
}

export interface AskOptions {
  body?: Fields;
  timeoutMs?: number;
}

export interface ClientOptions {
  key?: string | undefined;
  redact: Redactor;
  /** Aborts the lab's own questions. A measured request has a signal of its own. */
  signal?: AbortSignal | undefined;
  timeoutMs?: number;
}

export async function readBody(response: IncomingMessage, limitBytes: number): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of response) {
    parts.push(part);
    size += part.length;
    if (size > limitBytes) break;
  }
  return Buffer.concat(parts).toString();
}

/**
 * Talks to one server over `node:http`, which unlike `fetch` waits for headers as long as it is told to. It follows
 * no redirect and uses no proxy, so the key reaches the named address alone.
 */
export class Client {
  readonly root: URL;
  readonly redact: Redactor;
  readonly #options: ClientOptions;
  readonly #agent: http.Agent;

  static async to(root: URL, options: ClientOptions): Promise<Client> {
    if (/[^ -~]/.test(options.key ?? '')) {
      throw new LabError('bad_usage', 'OPENAI_API_KEY holds characters that no key has.', 'Set it to the key alone.');
    }
    // Each request has a connection of its own: one that met a closing connection would fail, and none is retried.
    const { Agent } = root.protocol === 'https:' ? await import('node:https') : http;
    return new Client(root, options, new Agent({ keepAlive: false }));
  }

  private constructor(root: URL, options: ClientOptions, agent: http.Agent) {
    this.root = root;
    this.redact = options.redact;
    this.#options = options;
    this.#agent = agent;
  }

  get address(): string {
    return shown(this.root);
  }

  send(path: string, body: Fields | undefined, signal: AbortSignal): ClientRequest {
    const { key } = this.#options;
    const headers = {
      'user-agent': 'aiglab',
      'accept-encoding': 'identity',
      ...(body && { 'content-type': 'application/json' }),
      ...(key && !this.root.username && { authorization: `Bearer ${key}` }),
    };
    const options = { method: body ? 'POST' : 'GET', headers, agent: this.#agent, signal };
    return http.request(endpointOf(this.root, path), options).end(body && JSON.stringify(body));
  }

  /** A question outside any measurement. Throws only if no answer comes. */
  async ask(
    path: string,
    { body, timeoutMs = this.#options.timeoutMs ?? PROBE_TIMEOUT_MS }: AskOptions = {},
  ): Promise<Answer> {
    const { signal } = this.#options;
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort(signal?.reason);
    const timer = setTimeout(() => controller.abort(new Error(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      const request = this.send(path, body, controller.signal).on('error', () => {});
      const [response] = (await once(request, 'response')) as [IncomingMessage];
      const { remoteAddress = '', remotePort = 0 } = response.socket;
      const text = this.redact.data(await readBody(response, BODY_LIMIT_BYTES));
      const peer = { address: remoteAddress.replace(/^::ffff:/, ''), port: remotePort };
      return { status: response.statusCode ?? 0, headers: response.headers, text, json: fieldsOf(jsonIn(text)), peer };
    } catch (error) {
      throw controller.signal.aborted ? controller.signal.reason : error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  /** The answer to a question that a server need not know, or null. */
  async probe(path: string, options?: AskOptions): Promise<Answer | null> {
    const answer = await this.ask(path, options).catch(() => null);
    this.#options.signal?.throwIfAborted();
    return answer?.status === 200 ? answer : null;
  }

  close(): void {
    this.#agent.destroy();
  }
}
