// The cache of Hugging Face's own libraries: models--ORG--NAME/{refs/BRANCH, snapshots/COMMIT/FILE, blobs/DIGEST}.
import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { ModelSource } from '../../record/generated/identity.ts';
import { shardsOf } from '../checkpoint/describe.ts';
import { digestOfParts } from '../digest.ts';
import { COMMIT } from './reference.ts';

type Environment = Record<string, string | undefined>;

const SNAPSHOT = /models--([^/\\]+?)--([^/\\]+)[/\\]snapshots[/\\]([\da-f]{40})$/;

export function hubHomeOf({ HF_HOME, XDG_CACHE_HOME, HOME }: Environment): string {
  const home = HOME || homedir();
  return (HF_HOME || join(XDG_CACHE_HOME || join(home, '.cache'), 'huggingface')).replace(/^~(?=\/)/, home);
}

export function hubCacheOf(environment: Environment): string {
  return environment.HF_HUB_CACHE || environment.HUGGINGFACE_HUB_CACHE || join(hubHomeOf(environment), 'hub');
}

export function repositoryFolder(cache: string, repository: string): string {
  return join(cache, `models--${repository.replaceAll('/', '--')}`);
}

/** The checkpoints in a repository's folder that have all their weights, with the shards of each. */
async function wholeSnapshots(repository: string): Promise<Map<string, string[]>> {
  const whole = new Map<string, string[]>();
  for (const commit of await readdir(join(repository, 'snapshots')).catch(() => [])) {
    const folder = join(repository, 'snapshots', commit);
    const shards = await shardsOf(folder);
    if (shards) whole.set(folder, shards);
  }
  return whole;
}

/** The checkpoint that a revision meant at the time `at`. Undefined if the branch may have moved since. */
export async function cachedSnapshot(repository: string, revision: string, at = Infinity): Promise<string | undefined> {
  const ref = join(repository, 'refs', revision);
  const commit = COMMIT.test(revision) ? revision : (await readFile(ref, 'utf8').catch(() => '')).trim();
  const [folder, whole] = [join(repository, 'snapshots', commit), await wholeSnapshots(repository)];
  if (!whole.has(folder)) return undefined;
  return commit === revision || whole.size === 1 || (await stat(ref)).mtimeMs < at ? folder : undefined;
}

async function blobsOf(shards: readonly string[]): Promise<string[]> {
  return Promise.all(shards.map(async (shard) => basename(await readlink(shard).catch(() => ''))));
}

/** The checkpoints that have this blob as a shard. */
export async function snapshotsWith(blob: string): Promise<string[]> {
  const found: string[] = [];
  for (const [folder, shards] of await wholeSnapshots(dirname(dirname(blob))))
    if ((await blobsOf(shards)).includes(basename(blob))) found.push(folder);
  return found;
}

/** Where a checkpoint in such a cache came from, and the digest that the hub gave for it. */
export async function originOf(
  folder: string,
  shards: readonly string[],
): Promise<{ source: ModelSource | null; recordedSha256: string | null }> {
  const [, owner, name, revision] = SNAPSHOT.exec(folder) ?? [];
  if (!revision) return { source: null, recordedSha256: null };
  const blobs = await blobsOf(shards);
  return {
    source: { repository: `${owner}/${name}`, revision, file: null, converted: false },
    recordedSha256: blobs.every((blob) => /^[\da-f]{64}$/.test(blob)) ? digestOfParts(blobs) : null,
  };
}
