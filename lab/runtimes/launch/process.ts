import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { basename, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LabError } from '../../base/errors.ts';
import { digestArtifact } from '../../models/digest.ts';
import { hostAndPort, parseAddress, shownAddress } from '../http/address.ts';
import { Client } from '../http/client.ts';
import { findExecutable, type Program } from '../programs.ts';
import type { OpenOptions } from '../runtime.ts';
import { apiKey, redactorOf } from '../secrets.ts';
import type { Weights } from '../weights.ts';
import { type Group, startGroup } from './group.ts';

const POLL_MS = 100;
const LEAST_START_SECONDS = 600;
const LOG_LIMIT_CHARACTERS = 2 ** 20;
const LINES_SHOWN = 8;

export interface Launched {
  root: URL;
  /** The executable's digest. */
  digest: string;
  weights: Weights | undefined;
  /** The beginning of its output. */
  log(): string;
  stop(): Promise<void>;
}

export interface Launch extends Omit<Program, 'cwd'> {
  root: URL;
  /** The path that answers 200 once the server is ready, unless the settings name another. */
  ready: string;
  weights: Weights | undefined;
  /** A temporary folder that is deleted when the server stops. */
  scratch?: string;
}

export function programPath(program: string, { settings }: OpenOptions): Promise<string> {
  return findExecutable(program, resolve(settings.cwd ?? '.'), settings.env?.PATH);
}

export async function isListening(url: URL): Promise<boolean> {
  const socket = connect(hostAndPort(url)).on('error', () => {});
  const connected = await once(socket, 'connect', { signal: AbortSignal.timeout(2000) }).catch(() => undefined);
  socket.destroy();
  return connected !== undefined;
}

/** Where a launched server is to listen: at `url`, whose `{port}` is any free one, or else on loopback. */
export async function addressToServe(url = 'http://127.0.0.1:{port}'): Promise<URL> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const root = parseAddress(url.replace('{port}', String(port)));
  if (!(await isListening(root))) return root;
  throw new LabError(
    'bad_usage',
    `Something already listens at ${shownAddress(root)}, and would be measured in place of the server that the lab starts.`,
    'Choose another port, or attach to that server.',
  );
}

async function untilReady(
  launch: Launch,
  group: Group,
  lastLines: string[],
  { settings, config, signal }: OpenOptions,
): Promise<void> {
  const ready = settings.ready?.replace('{port}', String(hostAndPort(launch.root).port)) ?? launch.ready;
  const address = ready.startsWith('/') ? undefined : parseAddress(ready).origin;
  const [root, path] = address ? [new URL(address), ready.replace(/^(\w+:\/\/)?[^/]*/, '')] : [launch.root, ready];
  const key = root.origin === launch.root.origin ? apiKey() : undefined;
  const client = new Client(root, { key, redact: redactorOf(settings), signal });
  const seconds = Math.max(config.timeout_s, LEAST_START_SECONDS);
  const deadline = performance.now() + seconds * 1000;
  while (group.ending() === undefined && performance.now() < deadline) {
    const status = (await client.ask(path).catch(() => undefined))?.status;
    // Waiting does not help with a refused key. The first request after this reports it.
    if (status === 200 || status === 401 || status === 403) return;
    await setTimeout(POLL_MS, undefined, { signal });
  }
  const what = group.ending() ? `${group.ending()} before it was ready` : `was not ready within ${seconds} s`;
  const message = [`${basename(launch.executable)} ${what}.`, ...lastLines].join('\n');
  throw new LabError('runtime_gone', message, 'Check its command, its model and the address that it listens at.');
}

/** Starts a server and waits until it answers. */
export async function launchServer(launch: Launch, options: OpenOptions): Promise<Launched> {
  const { executable, args, env, root, weights, scratch } = launch;
  const { settings, onLog, onProgress } = options;
  const redact = redactorOf(settings);
  const lastLines: string[] = [];
  let log = '';
  function onLine(line: string): void {
    const clean = redact.message(line);
    if (log.length < LOG_LIMIT_CHARACTERS) log += `${line}\n`;
    if (lastLines.push(clean) > LINES_SHOWN) lastLines.shift();
    onLog(`${clean}\n`);
  }
  let group: Group | undefined;
  async function stop(): Promise<void> {
    await group?.stop();
    if (scratch) await rm(scratch, { recursive: true, force: true });
  }
  try {
    const { sha256 } = await digestArtifact(executable, options);
    onProgress?.({ step: `Starting ${basename(executable)}` });
    group = await startGroup({ executable, args, env, cwd: resolve(settings.cwd ?? '.'), scratch }, onLine);
    await untilReady(launch, group, lastLines, options);
    return { root, digest: `sha256:${sha256}`, weights, log: () => log, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
