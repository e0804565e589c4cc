import { readHttpBody } from '../../files/http-body.ts';
import type { JsonObject } from '../../files/json-object.ts';
import { isObject, objectOf } from '../../files/json-object.ts';
import type { HubClient } from './client.ts';
import { COMMIT, type HubReference, isSafeName } from './reference.ts';

const DIGEST = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const MAX_PAGES = 100;

export interface RemoteFile {
  name: string;
  /** Relative to the endpoint. */
  address: string;
  /** The sha256 of a large file, or git's sha1 of a small one. */
  digest: string;
  sizeBytes: number | undefined;
}

/** A repository at one commit. */
export interface Snapshot {
  commit: string;
  /** Empty where a mirror serves files but no list of them. */
  names: string[];
  find(name: string): Promise<RemoteFile | undefined>;
}

type Facts = { digest?: unknown; size?: unknown };
type Listing = Map<string, Facts>;

/** Mirrors serve different parts of the hub's API, so each fact is taken from the first source that has it. */
export async function openSnapshot(client: HubClient, { repository, revision, file }: HubReference): Promise<Snapshot> {
  const addressOf = (name: string, at: string): string =>
    `${repository}/resolve/${encodeURIComponent(at)}/${name.split('/').map(encodeURIComponent).join('/')}`;
  const api = `api/models/${repository}`;
  const info = objectOf((await getJson(client, `${api}/revision/${encodeURIComponent(revision)}?blobs=true`))?.json);
  const tree = await listTree(
    client,
    `${api}/tree/${encodeURIComponent(commitIn(info.sha) ?? revision)}?recursive=true`,
  );
  const listing = tree ?? listSiblings(info);
  const names = [...(listing?.keys() ?? [])].filter(isSafeName);

  let commit = commitIn(info.sha);
  if (commit === undefined) {
    const probe = await head(client, addressOf(file ?? names[0] ?? 'config.json', revision));
    if (probe.status >= 400) throw client.refusal(probe.status, `${repository}${file ? `/${file}` : ''}@${revision}`);
    commit = commitIn(probe.commit ?? revision);
    if (commit === undefined) throw client.failure(new Error(`it does not say which commit ${revision} is`));
  }
  const pinned = commit;

  async function find(name: string): Promise<RemoteFile | undefined> {
    if (listing !== undefined && !listing.has(name)) return undefined;
    const address = addressOf(name, pinned);
    let facts = listing?.get(name) ?? {};
    // The listing of a gated repository masks its digests.
    if (!DIGEST.test(String(facts.digest))) {
      const probe = await head(client, address);
      if (probe.status === 404) return undefined;
      if (probe.status >= 400) throw client.refusal(probe.status, `${repository}/${name}`);
      facts = probe;
    }
    const { digest, size } = facts;
    if (typeof digest !== 'string' || !DIGEST.test(digest)) {
      throw client.failure(new Error(`it gives no digest to check ${name} against`));
    }
    return { name, address, digest, sizeBytes: Number.isSafeInteger(size) ? (size as number) : undefined };
  }
  return { commit, names, find };
}

function commitIn(value: unknown): string | undefined {
  return typeof value === 'string' && COMMIT.test(value) ? value : undefined;
}

async function head(client: HubClient, address: string): Promise<Facts & { status: number; commit?: string }> {
  const { status, header, body } = await client.request(address, { method: 'HEAD', stopsAtStorage: true });
  await body.dump();
  const size = header('x-linked-size') ?? (status === 200 ? header('content-length') : undefined);
  const digest = (header('x-linked-etag') ?? header('etag'))?.replace(/^W\/|"/g, '');
  return { status, commit: header('x-repo-commit'), digest, size: Number(size) };
}

/** Undefined where the hub lacks or refuses this part of its API. */
async function getJson(client: HubClient, address: string): Promise<{ json: unknown; next?: string } | undefined> {
  const { status, header, body } = await client.request(address);
  const text = await readHttpBody(body).catch((error) => Promise.reject(client.failure(error)));
  if (status === 429 || (status >= 500 && status !== 501)) throw client.refusal(status, 'the list of files');
  if (status !== 200) return undefined;
  try {
    return { json: JSON.parse(text), next: /<([^>]+)>;\s*rel="next"/.exec(header('link') ?? '')?.[1] };
  } catch {
    return undefined;
  }
}

async function listTree(client: HubClient, firstPage: string): Promise<Listing | undefined> {
  const entries: JsonObject[] = [];
  let address: string | undefined = firstPage;
  for (let pages = 0; address !== undefined; pages++) {
    const page = await getJson(client, address);
    if (!Array.isArray(page?.json) || pages === MAX_PAGES) return undefined;
    entries.push(...page.json.filter(isObject).filter(({ type }) => type === 'file'));
    address = page.next;
  }
  return new Map(
    entries.map(({ path, oid, size, lfs }) => [String(path), { digest: isObject(lfs) ? lfs.oid : oid, size }]),
  );
}

function listSiblings({ siblings }: JsonObject): Listing | undefined {
  if (!Array.isArray(siblings)) return undefined;
  return new Map(
    siblings
      .filter(isObject)
      .map(({ rfilename, blobId, size, lfs }) => [
        String(rfilename),
        { digest: isObject(lfs) ? lfs.sha256 : blobId, size },
      ]),
  );
}
