import { existsSync } from 'node:fs';
import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { LabError } from '../../base/errors.ts';
import type { Observed } from '../../base/progress.ts';
import { modelsPath } from '../cache.ts';
import { shardsOf } from '../checkpoint/describe.ts';
import { WEIGHTS_INDEX, weightFileNames } from '../checkpoint/safetensors.ts';
import { whileLocked } from '../lock.ts';
import { HubClient } from './client.ts';
import { download } from './download.ts';
import { cachedSnapshot, hubCacheOf, repositoryFolder } from './hub-cache.ts';
import { type HubReference, isPlainlyPath, parseHubReference } from './reference.ts';
import { openSnapshot } from './snapshot.ts';

/** What a server reads beside the weights. Python files are left out, so that no repository's code is run. */
const SUPPORTING_FILE = /^[^/]+\.(json|jinja|txt|model|tiktoken)$/;
/** For a mirror that lists no files. */
const USUAL_FILES = [
  WEIGHTS_INDEX,
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'chat_template.jinja',
];

function notCheckpoint(what: string): LabError {
  return new LabError(
    'model_not_found',
    `${what} is no safetensors checkpoint.`,
    'Name a folder or a repository with config.json and safetensors weights. For a GGUF, use --runtime llama-server.',
  );
}

const ownFolder = (repository: string): string => repositoryFolder(modelsPath('checkpoints'), repository);

/** In the lab's cache or in Hugging Face's, which the lab only reads. */
export async function findCheckpoint(repository: string, revision: string): Promise<string | undefined> {
  const theirs = await cachedSnapshot(repositoryFolder(hubCacheOf(process.env), repository), revision);
  // Whoever filled that cache may have wanted the weights alone.
  const isUsable = theirs !== undefined && existsSync(join(theirs, 'tokenizer_config.json'));
  return (await cachedSnapshot(ownFolder(repository), revision)) ?? (isUsable ? theirs : undefined);
}

/** Stores a checkpoint in the layout of Hugging Face's cache, whose names record its origin and its digests. */
async function pull(client: HubClient, reference: HubReference, options: Observed): Promise<string> {
  const { repository, revision } = reference;
  options.onProgress?.({ step: `Asking ${client.host} for ${repository}` });
  const { commit, names, find } = await openSnapshot(client, reference);
  const home = ownFolder(repository);
  const folder = join(home, 'snapshots', commit);
  async function store(name: string): Promise<boolean> {
    const file = await find(name);
    if (!file) return false;
    await download(client, file, join(home, 'blobs', file.digest), options);
    await mkdir(folder, { recursive: true });
    await rm(join(folder, name), { force: true });
    await symlink(join('..', '..', 'blobs', file.digest), join(folder, name));
    return true;
  }
  if (!(await store('config.json'))) throw notCheckpoint(repository);
  for (const name of names.length > 0 ? names.filter((own) => SUPPORTING_FILE.test(own)) : USUAL_FILES)
    await store(name);
  // The weights come last, since a snapshot that has them all counts as whole.
  for (const name of await weightFileNames(folder)) if (!(await store(name))) throw notCheckpoint(repository);
  const ref = join(home, 'refs', revision);
  await mkdir(dirname(ref), { recursive: true });
  await writeFile(ref, commit);
  return folder;
}

/** The folder that `ref` means: a checkpoint on this machine, or a Hugging Face name, pulled if need be. */
export async function resolveCheckpoint(ref: string, options: Observed): Promise<string> {
  if (existsSync(ref) || isPlainlyPath(ref)) {
    if (await shardsOf(ref)) return resolve(ref);
    throw notCheckpoint(ref);
  }
  const reference = parseHubReference(ref);
  if (reference.file ?? reference.quant) throw notCheckpoint(ref);
  const cached = await findCheckpoint(reference.repository, reference.revision);
  if (cached) return cached;
  const client = new HubClient(options.signal);
  try {
    return await whileLocked(ownFolder(reference.repository), options, () => pull(client, reference, options));
  } finally {
    await client.close();
  }
}
