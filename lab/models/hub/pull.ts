import { basename, join } from 'node:path';
import { LabError } from '../../base/errors.ts';
import type { Observed } from '../../base/progress.ts';
import { type ModelRecord, modelsPath, saveRecord } from '../cache.ts';
import { weightFileNames } from '../checkpoint/safetensors.ts';
import { convertIntoCache } from '../convert/cached.ts';
import { DESCRIPTION_FILES, describeCheckpoint } from '../convert/convert.ts';
import { digestOfParts } from '../digest.ts';
import { parseWritableType } from '../gguf/quantize.ts';
import { shardNames } from '../gguf/shards.ts';
import { whileLocked } from '../lock.ts';
import { chooseGguf, chooseInput } from './choose.ts';
import { HubClient } from './client.ts';
import { download } from './download.ts';
import { keysToSave } from './keys.ts';
import type { HubReference } from './reference.ts';
import { openSnapshot, type RemoteFile, type Snapshot } from './snapshot.ts';

interface Pull {
  client: HubClient;
  snapshot: Snapshot;
  reference: HubReference;
  /** The commit's folder, relative to the models folder. */
  home: string;
  options: Observed;
}

type Stored = Omit<ModelRecord, 'source'>;

/**
 * Brings a model into the cache and records it, unless `isDone` finds that another process just did. Where the
 * quantisation has to be made, nothing is fetched, and the answer is the type to make it from.
 */
export async function pullModel(
  reference: HubReference,
  isDone: () => Promise<boolean>,
  options: Observed,
): Promise<{ makeFrom?: string }> {
  const { repository } = reference;
  const client = new HubClient(options.signal);
  try {
    options.onProgress?.({ step: `Asking ${client.host} for ${repository}` });
    const snapshot = await openSnapshot(client, reference);
    const makeFrom = chooseInput(snapshot.names, reference);
    if (makeFrom) return { makeFrom };
    const file = chooseGguf(snapshot.names, reference);
    const pull = { client, snapshot, reference, home: join('hub', repository, snapshot.commit), options };
    await whileLocked(modelsPath('hub', repository), options, async () => {
      if (await isDone()) return;
      const stored = file === undefined ? await pullAndConvert(pull) : await pullGguf(pull, file);
      const source = { repository, revision: snapshot.commit, file: file ?? null, converted: file === undefined };
      await saveRecord(keysToSave(reference, snapshot.commit, file), { ...stored, source });
    });
    return {};
  } finally {
    await client.close();
  }
}

async function pullGguf(pull: Pull, file: string): Promise<Stored> {
  const digests = await downloadAll(pull, await findAll(pull, shardNames(file)));
  return { path: join(pull.home, 'files', file), sha256: digestOfParts(digests) };
}

async function pullAndConvert(pull: Pull): Promise<Stored> {
  const { snapshot, reference, home, options } = pull;
  const quant = parseWritableType(reference.quant);
  const folder = modelsPath(home, 'files');
  const required = await findAll(pull, DESCRIPTION_FILES.required);
  const optional = await Promise.all(DESCRIPTION_FILES.optional.map(snapshot.find));
  await downloadAll(pull, [...required, ...optional.filter((file) => file !== undefined)]);
  await describeCheckpoint(folder);
  await downloadAll(pull, await findAll(pull, await weightFileNames(folder)));
  return convertIntoCache({ ...options, folder, name: basename(reference.repository), quant }, join(home, 'converted'));
}

async function findAll({ snapshot, reference }: Pull, names: readonly string[]): Promise<RemoteFile[]> {
  const files: RemoteFile[] = [];
  for (const name of names) {
    const file = await snapshot.find(name);
    if (file === undefined) {
      throw new LabError(
        'model_not_found',
        `${reference.repository} has no ${name} at ${reference.revision}.`,
        'Name a GGUF file that it has, or a repository with config.json, tokenizer.json and safetensors weights.',
      );
    }
    files.push(file);
  }
  return files;
}

async function downloadAll({ client, home, options }: Pull, files: RemoteFile[]): Promise<string[]> {
  const digests: string[] = [];
  for (const file of files) digests.push(await download(client, file, modelsPath(home, 'files', file.name), options));
  return digests;
}
