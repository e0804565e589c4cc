import { orNull } from '../base/errors.ts';
import type { RuntimeId } from '../record/generated/settings.ts';
import { MODELS_PATH, parseAddress, shownAddress } from './http/address.ts';
import { Client } from './http/client.ts';
import { listOf } from './http/fields.ts';
import { DIALECTS } from './openai/dialects.ts';
import { namesOf } from './openai/models.ts';
import { recognise } from './openai/recognise.ts';
import { findExecutable } from './programs.ts';
import { adapterOf, RUNTIMES } from './registry.ts';
import { redactorOf } from './secrets.ts';

export interface FoundServer {
  runtime: RuntimeId;
  /** The program that `--launch` would start. */
  program: string | null;
  url: string;
  running: boolean;
  version: string | null;
  /** Null where the server asks for a key. */
  models: string[] | null;
}

const TIMEOUT_MS = 2000;

async function programOf(runtime: RuntimeId): Promise<string | null> {
  const program = adapterOf(runtime)?.server?.program;
  return program ? findExecutable(program, '.').catch(() => null) : null;
}

/** Sends no key, since the user has not chosen these addresses. `usual` is the runtime whose address this is. */
async function discoverAt(root: URL, usual: RuntimeId, signal: AbortSignal): Promise<FoundServer | undefined> {
  const client = new Client(root, { redact: redactorOf({ url: root.href }), signal, timeoutMs: TIMEOUT_MS });
  const firstResponse = await client.ask(MODELS_PATH).catch(() => undefined);
  if (!firstResponse) return undefined;
  const isLocked = firstResponse.status === 401;
  const entries = listOf(firstResponse.json.data);
  const { id, version } = await recognise({ client, firstResponse, entries });
  if (id === 'openai' && !isLocked && !('data' in firstResponse.json)) return undefined;
  const runtime = id === 'openai' && isLocked ? usual : id;
  const models = firstResponse.status === 200 ? namesOf(entries) : null;
  return { runtime, program: await programOf(runtime), url: client.address, running: true, version, models };
}

/** Whatever answers at a usual address, and the servers that the lab can start and that do not run. */
export async function discoverServers(signal: AbortSignal): Promise<FoundServer[]> {
  const addresses = new Map<string, [URL, RuntimeId]>();
  // The addresses of the dialects are those of `openai`, in place of which the user may have named one.
  for (const [id, { server }] of RUNTIMES.filter(([id]) => !(id in DIALECTS))) {
    for (const root of server?.usualAddresses().flatMap((address) => orNull(() => parseAddress(address)) ?? []) ?? [])
      addresses.set(root.href, [root, addresses.has(root.href) ? 'openai' : id]);
  }
  const running = await Promise.all([...addresses.values()].map(([root, id]) => discoverAt(root, id, signal)));
  const servers: FoundServer[] = [];
  for (const [runtime, { server }] of RUNTIMES) {
    const found = running.flatMap((own) => (own?.runtime === runtime ? own : []));
    const program = await programOf(runtime);
    servers.push(...found);
    if (found.length > 0 || !server?.program || (runtime in DIALECTS && !program)) continue;
    const root = orNull(() => parseAddress(server.usualAddresses()[0] ?? ''));
    const url = root ? shownAddress(root) : 'an address that is not a URL';
    servers.push({ runtime, program, url, running: false, version: null, models: [] });
  }
  return servers;
}
