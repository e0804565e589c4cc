import { realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import { platformOf } from '../../host/platforms.ts';
import { holdsFile } from '../../host/process.ts';
import type { System } from '../../host/system.ts';
import { shardsOf } from '../../models/checkpoint/describe.ts';
import { cachedSnapshot, hubCacheOf, repositoryFolder, snapshotsWith } from '../../models/hub/hub-cache.ts';
import type { StatedCheckpoint } from './contract.ts';
import { inferenceEvidence } from './inference-evidence.ts';
import { isSameModel } from './model-names.ts';
import type { ModelProcess, Wanted } from './model-process.ts';

/** The folder that a server means by a path or by a repository's name, as its process sees the disk. */
async function statedFolder(pid: number, stated: StatedCheckpoint, system: System): Promise<string | undefined> {
  const { inspector } = platformOf(system);
  const folder = await inspector.reach(pid, stated.location);
  if (folder !== null && (await shardsOf(folder))) return folder;
  const environment = await inspector.environment(pid);
  const cache = stated.cache ?? hubCacheOf(environment ? Object.fromEntries(environment) : process.env);
  const repository = await inspector.reach(pid, repositoryFolder(cache, stated.location));
  if (repository === null) return undefined;
  return cachedSnapshot(repository, stated.revision ?? 'main', (await inspector.startedAt(pid)) ?? 0);
}

/** The checkpoints of which a process has a shard open. The Hugging Face cache names a shard by its digest. */
async function heldFolders(pid: number, held: readonly string[], system: System): Promise<string[]> {
  const folders: string[] = [];
  for (const own of held.filter((path) => /\.safetensors$|[/\\]blobs[/\\][\da-f]{64}$/.test(path))) {
    const path = await platformOf(system).inspector.reach(pid, own);
    if (path !== null) folders.push(...(path.endsWith('.safetensors') ? [dirname(path)] : await snapshotsWith(path)));
  }
  return folders;
}

/**
 * The safetensors checkpoint that a family of processes runs. Such a server spreads a model over workers, so the
 * process that stands for it is the eldest.
 */
export async function findCheckpointProcess(
  family: ReadonlySet<number>,
  { checkpoint, names }: Wanted,
  system: System,
): Promise<ModelProcess | null> {
  const [pid] = family;
  if (pid === undefined || checkpoint === null) return null;
  const held = new Map<number, string[]>();
  for (const member of family) held.set(member, (await platformOf(system).inspector.heldPaths(member)) ?? []);
  const known = [...names, ...(checkpoint ? [checkpoint.location] : [])];
  const stated = checkpoint && (await statedFolder(pid, checkpoint, system));
  const open = new Set<string>();
  for (const [member, paths] of held) for (const folder of await heldFolders(member, paths, system)) open.add(folder);
  const [only, another] = [...open].filter((folder) => known.some((name) => isSameModel(name, folder)));
  // What is open outranks what a name resolves to today.
  const path = only && !another ? only : stated;
  const shards = path && (await shardsOf(path));
  if (!path || !shards) return null;

  let evidence: ModelProcess['evidence'] = 'names';
  for (const shard of shards) {
    const real = await realpath(shard).catch(() => shard);
    for (const [member, paths] of held) {
      if (evidence === 'stale' || !paths.some((name) => real.endsWith(name))) continue;
      evidence = (await holdsFile(member, shard, system)) === false ? 'stale' : 'holds';
    }
  }
  // A proxy repeats what the server behind it states.
  if (evidence === 'names' && !(await inferenceEvidence(family, known, system)).runsModel) return null;
  return { pid, evidence, path, hasWorkers: true };
}
