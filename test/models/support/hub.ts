import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { scratchFolder } from '../../support/scratch.ts';
import type { Files } from './checkpoint.ts';

export const COMMIT = 'c0ffee'.padEnd(40, '0');
export const sha256 = (bytes: Buffer | string) => createHash('sha256').update(bytes).digest('hex');

export async function listen(handler: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    server.closeAllConnections();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close, server };
}

const isLarge = (name: string) => /\.(gguf|safetensors)$/.test(name);

/**
 * A hub with one repository, org/model, and an empty cache. Like the real one, it pages its file list and
 * redirects large files to storage on another origin, whose ETag is not their digest.
 */
export async function standInHub(files: Files, api: ('revision' | 'tree')[] = ['revision', 'tree']) {
  const digestOf = (name: string) =>
    isLarge(name)
      ? sha256(files[name])
      : createHash('sha1').update(`blob ${files[name].length}\0`).update(files[name]).digest('hex');
  const state = {
    hubRequests: [] as IncomingMessage[],
    storageRequests: [] as IncomingMessage[],
    /** Answers in the hub's place when it returns true. */
    intercept: (_request: IncomingMessage, _response: ServerResponse): boolean => false,
    sendLarge: sendRange,
  };
  const storage = await listen((request, response) => {
    state.storageRequests.push(request);
    response.setHeader('etag', `"${'e'.repeat(64)}"`);
    state.sendLarge(request, response, files[decodeURIComponent(request.url.slice(1))]);
  });
  const hub = await listen((request, response) => {
    state.hubRequests.push(request);
    if (state.intercept(request, response)) return;
    const url = new URL(request.url, hub.url);
    const route = /^\/(?:api\/models\/)?org\/model\/(\w+)\/([^/]+)\/?(.*)$/.exec(decodeURIComponent(url.pathname));
    const [, kind, revision, name] = route ?? [];
    const names = Object.keys(files);
    if (!['main', 'v1', COMMIT].includes(revision)) return response.writeHead(404).end();
    if (kind === 'revision' && api.includes(kind)) {
      return response.end(JSON.stringify({ sha: COMMIT, siblings: names.map((rfilename) => ({ rfilename })) }));
    }
    if (kind === 'tree' && api.includes(kind)) {
      const from = Number(url.searchParams.get('cursor'));
      if (from + 2 < names.length)
        response.setHeader('link', `<${hub.url}${url.pathname}?cursor=${from + 2}>; rel="next"`);
      const entry = (path: string) => ({
        type: 'file',
        path,
        size: files[path].length,
        ...(isLarge(path) ? { oid: '1'.repeat(40), lfs: { oid: digestOf(path) } } : { oid: digestOf(path) }),
      });
      return response.end(JSON.stringify(names.slice(from, from + 2).map(entry)));
    }
    if (kind !== 'resolve' || !(name in files)) return response.writeHead(404).end();
    response.setHeader('x-repo-commit', COMMIT);
    response.setHeader(isLarge(name) ? 'x-linked-etag' : 'etag', `"${digestOf(name)}"`);
    if (!isLarge(name)) return sendRange(request, response, files[name]);
    response
      .writeHead(302, { location: `${storage.url}/${encodeURIComponent(name)}`, 'x-linked-size': files[name].length })
      .end();
  });
  const cache = scratchFolder();
  vi.stubEnv('AIGLAB_CACHE', cache);
  vi.stubEnv('HF_ENDPOINT', hub.url);
  for (const name of ['hf_token', 'http_proxy', 'https_proxy', 'all_proxy', 'no_proxy']) {
    vi.stubEnv(name, undefined);
    vi.stubEnv(name.toUpperCase(), undefined);
  }
  onTestFinished(() => void vi.unstubAllEnvs());
  return Object.assign(state, hub, { cache });
}

export function sendRange(request: IncomingMessage, response: ServerResponse, bytes: Buffer) {
  const from = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? '')?.[1] ?? 0);
  if (from > 0) response.setHeader('content-range', `bytes ${from}-${bytes.length - 1}/${bytes.length}`);
  response.writeHead(from > 0 ? 206 : 200, { 'content-length': bytes.length - from }).end(bytes.subarray(from));
}
