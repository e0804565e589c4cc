import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import net, { type OnReadOpts, type Socket } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import { LabError } from '../../base/errors.ts';
import { readHttpBody } from '../../files/http-body.ts';
import { type JsonObject, jsonIn, objectOf } from '../../files/json-object.ts';
import type { Peer } from '../../host/port.ts';
import type { Redactor } from '../secrets.ts';
import { endpointOf, hostAndPort, shownAddress } from './address.ts';

const PROBE_TIMEOUT_MS = 15_000;
/** A router may forget a connection that is silent for the minutes that a first token can take. */
const KEEP_ALIVE_MS = 30_000;

export interface HttpResponse {
  status: number;
  headers: IncomingMessage['headers'];
  text: string;
  json: JsonObject;
  peer: Peer;
}

export interface AskOptions {
  body?: JsonObject;
  timeoutMs?: number;
}

export interface ClientOptions {
  key?: string | undefined;
  redact: Redactor;
  /** Aborts `ask` and `probe`. A measured request has its own signal. */
  signal?: AbortSignal | undefined;
  timeoutMs?: number;
}

/**
 * Talks to one server, and unlike `fetch` waits for headers as long as it is told to. It follows no redirect and uses
 * no proxy, so the key reaches the named address alone. Each request has a connection of its own: one that met a
 * closing connection would fail, and none is retried.
 */
export class Client {
  readonly root: URL;
  readonly redact: Redactor;
  readonly signal: AbortSignal | undefined;
  readonly #options: ClientOptions;

  constructor(root: URL, options: ClientOptions) {
    if (/[^ -~]/.test(options.key ?? '')) {
      throw new LabError('bad_usage', 'OPENAI_API_KEY holds characters that no key has.', 'Set it to the key alone.');
    }
    this.root = root;
    this.redact = options.redact;
    this.signal = options.signal;
    this.#options = options;
  }

  get address(): string {
    return shownAddress(this.root);
  }

  /** `onReady` is called once the certificate, if there is one, has been verified. */
  connect(onread?: OnReadOpts, onReady?: () => void): Socket {
    const address = hostAndPort(this.root);
    const options = { ...address, onread, servername: net.isIP(address.host) ? undefined : address.host };
    const tls = this.root.protocol === 'https:' ? process.getBuiltinModule('node:tls') : undefined;
    const socket = tls ? tls.connect(options, onReady) : net.connect(options, onReady);
    return socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
  }

  #headers(json: string | undefined): Record<string, string> {
    const { host, username, password } = this.root;
    const credentials = Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64');
    const { key } = this.#options;
    return {
      host,
      connection: 'close',
      'user-agent': 'aiglab',
      'accept-encoding': 'identity',
      ...(json && { 'content-type': 'application/json', 'content-length': String(Buffer.byteLength(json)) }),
      ...(key && { authorization: `Bearer ${key}` }),
      ...((username || password) && { authorization: `Basic ${credentials}` }),
    };
  }

  #target(path: string): string {
    const { pathname, search } = endpointOf(this.root, path);
    return pathname + search;
  }

  /** A POST, ready to be written in one piece. */
  serialise(path: string, body: JsonObject): Buffer {
    const json = JSON.stringify(body);
    const headers = Object.entries(this.#headers(json)).map(([name, value]) => `${name}: ${value}`);
    return Buffer.from([`POST ${this.#target(path)} HTTP/1.1`, ...headers, '', json].join('\r\n'));
  }

  /** Sends a request that is not measured. Throws only if no response comes. */
  async ask(
    path: string,
    { body, timeoutMs = this.#options.timeoutMs ?? PROBE_TIMEOUT_MS }: AskOptions = {},
  ): Promise<HttpResponse> {
    const { signal } = this;
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort(signal?.reason);
    const timer = setTimeout(() => controller.abort(new Error(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      const json = body && JSON.stringify(body);
      const request = http.request({
        method: json ? 'POST' : 'GET',
        path: this.#target(path),
        headers: this.#headers(json),
        createConnection: () => this.connect(),
        signal: controller.signal,
      });
      request.on('error', () => {}).end(json);
      const [response] = (await once(request, 'response')) as [IncomingMessage];
      const { remoteAddress = '', remotePort = 0 } = response.socket;
      const text = this.redact.data(await readHttpBody(response));
      const peer = { address: remoteAddress.replace(/^::ffff:/, ''), port: remotePort };
      return { status: response.statusCode ?? 0, headers: response.headers, text, json: objectOf(jsonIn(text)), peer };
    } catch (error) {
      throw controller.signal.aborted ? controller.signal.reason : error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  /** For an endpoint that a server may lack: the response if it is a 200, and otherwise null. */
  async probe(path: string, options?: AskOptions): Promise<HttpResponse | null> {
    const response = await this.ask(path, options).catch(() => null);
    this.signal?.throwIfAborted();
    return response?.status === 200 ? response : null;
  }
}
