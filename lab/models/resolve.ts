import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import { LabError, systemCodeOf } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { sha256, sha256OfFile } from '../files/sha256.ts';
import type { ModelSource, Recipe } from '../record/generated/identity.ts';
import { findCachedModel, listCachedModels, modelsPath, type RecordKey, saveRecord } from './cache.ts';
import { digestArtifact } from './digest.ts';
import { DEFAULT_QUANT, isWritableType } from './gguf/quantize.ts';
import { readGguf } from './gguf/read.ts';
import { fileTypeWithId, UNQUANTIZED } from './gguf/tensor-types.ts';
import { isInputOf } from './hub/choose.ts';
import { keysToFind, keysToSave } from './hub/keys.ts';
import { type HubReference, isPlainlyPath, parseHubReference } from './hub/reference.ts';

export interface ModelFile {
  /** The GGUF, or the first part of a split one. For a server, it may be a checkpoint's folder. */
  path: string;
  files: string[];
  /** Present for a checkpoint, whose digest covers these files alone. */
  shards?: string[];
  sizeBytes: number;
  /** Of what is on disk now. */
  sha256: string;
  /** What the hub or our conversion says that it must be; null for a local file. */
  recordedSha256: string | null;
  source: ModelSource | null;
  recipe?: Recipe;
}

export interface ResolveOptions extends Observed {
  /** Leave it unset for the default: Q8_0, a repository's only file, or a local GGUF as it is. */
  quant?: string;
  /** The path of an importance matrix, with which llama-quantize is to make `quant`. */
  imatrix?: string;
  /** Fetches a cached model again if it no longer has its recorded digest. Without this, the caller compares the two. */
  repair?: boolean;
}

/**
 * Finds the GGUF that `ref` means: a file, a checkpoint folder to convert, or a Hugging Face name to pull. A
 * quantisation that none of these gives is made from the unquantised weights, by llama-quantize.
 */
export async function resolveModel(ref: string, options: ResolveOptions = {}): Promise<ModelFile> {
  const stats = await stat(ref).catch(() => undefined);
  if (stats?.isDirectory()) return resolveFolder(resolve(ref), options);
  if (stats !== undefined || isPlainlyPath(ref)) return resolveFile(ref, options);
  return resolveOnHub(parseHubReference(ref, options.quant), options);
}

async function resolveOnHub(reference: HubReference, options: ResolveOptions): Promise<ModelFile> {
  const { file, quant } = reference;
  const input = (type?: string) => (own: ResolveOptions) => resolveOnHub({ ...reference, quant: type }, own);
  if (options.imatrix !== undefined) return made(input(file ? undefined : 'F16'), quant, options);
  if (file && quant && isInputOf(file, quant)) return made(input(), quant, options);
  return fromCache(keysToFind(reference), options, async (isDone) => {
    const { pullModel } = await import('./hub/pull.ts');
    const { makeFrom } = await pullModel(reference, isDone, options);
    if (makeFrom === undefined) return;
    const { path, sha256, source, recipe } = await made(input(makeFrom), quant, options);
    const keys = keysToSave(reference, source?.revision ?? reference.revision, undefined);
    await saveRecord(keys, { path: relative(modelsPath(), path), sha256, source, recipe });
  });
}

async function typeOf(path: string): Promise<string | undefined> {
  return fileTypeWithId((await readGguf(path)).metadata.number('general.file_type'));
}

async function resolveFile(path: string, options: ResolveOptions): Promise<ModelFile> {
  const [type, quant] = [await typeOf(path), options.quant?.toUpperCase()];
  if (options.imatrix !== undefined || (quant !== undefined && quant !== type)) {
    // The type is checked before the program is looked for, since installing it would not help.
    await unquantizedType(path, quant);
    return made((own) => resolveFile(path, own), quant, options);
  }
  const file = await onDisk(path, options);
  // A file that the lab quantised keeps its recipe when it is named by its path.
  const cached = (await listCachedModels()).find((model) => model.recipe && model.path === file.path);
  return { recordedSha256: null, source: null, ...cached, ...file };
}

async function unquantizedType(path: string, quant: string = DEFAULT_QUANT): Promise<string> {
  const type = await typeOf(path);
  if (type !== undefined && UNQUANTIZED.includes(type)) return type;
  throw new LabError(
    'bad_usage',
    `${path} is ${type ?? 'unlabelled'}, not ${type === quant ? 'unquantised' : quant}.`,
    `Leave out the quantisation to use the file as it is. Only an ${UNQUANTIZED.join(', ')} file is quantised further.`,
  );
}

/** `quant`, made from the weights that `findInput` gives. */
async function made(
  findInput: (options: ResolveOptions) => Promise<ModelFile>,
  quant: string | undefined,
  options: ResolveOptions,
): Promise<ModelFile> {
  if (quant === undefined)
    throw new LabError('bad_usage', '--imatrix needs a quantisation to make.', 'Name one, such as --quant IQ4_XS.');
  const { signal, onProgress } = options;
  const [{ findQuantizer }, { makeIntoCache }, { whileLocked }] = await Promise.all([
    import('./recipe/llama-quantize.ts'),
    import('./recipe/make.ts'),
    import('./lock.ts'),
  ]);
  // A missing program or a mistyped name must show before gigabytes are fetched.
  const quantizer = await findQuantizer(quant);
  const imatrix = options.imatrix === undefined ? undefined : await imatrixAt(options.imatrix);
  const input = await findInput({ signal, onProgress, repair: true });
  const order = { input, inputType: await unquantizedType(input.path, quant), quant, imatrix };
  const { source } = input;
  const id = sha256(JSON.stringify([input.sha256, source, quant, imatrix?.sha256]));
  const key: RecordKey = ['quantized', id, quant];
  const inputHome = source ? join('hub', source.repository, source.revision) : join('local', input.sha256);
  const home = join(inputHome, 'quantized', id.slice(0, 12));
  return fromCache([key], options, (isDone) =>
    whileLocked(modelsPath(home), options, async () => {
      if (!(await isDone())) await saveRecord([key], await makeIntoCache(quantizer, order, home, options));
    }),
  );
}

async function imatrixAt(path: string): Promise<{ path: string; sha256: string }> {
  try {
    return { path, sha256: await sha256OfFile(path) };
  } catch (error) {
    const message = `Cannot read the importance matrix ${path} (${systemCodeOf(error)}).`;
    throw new LabError('unreadable_input', message, 'Name the file that llama-imatrix wrote.');
  }
}

async function resolveFolder(folder: string, options: ResolveOptions): Promise<ModelFile> {
  if (!existsSync(join(folder, 'config.json'))) {
    throw new LabError(
      'model_not_found',
      `${folder} is a folder with no config.json.`,
      'Name a GGUF file, or the folder of a safetensors checkpoint.',
    );
  }
  const quant = (options.quant ?? DEFAULT_QUANT).toUpperCase();
  if (options.imatrix !== undefined || !isWritableType(quant))
    return made((own) => resolveFolder(folder, { ...own, quant: 'F16' }), quant, options);
  const name = basename(folder);
  const { sha256 } = await digestArtifact(folder, options);
  const key: RecordKey = [name, sha256, quant];
  return fromCache([key], options, async (isDone) => {
    const [{ convertIntoCache }, { whileLocked }] = await Promise.all([
      import('./convert/cached.ts'),
      import('./lock.ts'),
    ]);
    const home = join('local', sha256);
    await whileLocked(modelsPath(home), options, async () => {
      if (await isDone()) return;
      await saveRecord([key], { ...(await convertIntoCache({ ...options, folder, name, quant }, home)), source: null });
    });
  });
}

async function fromCache(
  keys: RecordKey[],
  options: ResolveOptions,
  fill: (isDone: () => Promise<boolean>) => Promise<void>,
): Promise<ModelFile> {
  const find = async (): Promise<ModelFile | undefined> => {
    const cached = (await Promise.all(keys.map(findCachedModel))).find(Boolean);
    if (cached === undefined) return undefined;
    const model = { ...cached, ...(await onDisk(cached.path, options)) };
    return options.repair && model.sha256 !== model.recordedSha256 ? undefined : model;
  };
  const present = await find();
  if (present !== undefined) return present;
  await fill(async () => (await find()) !== undefined);
  const filled = await find();
  if (filled !== undefined) return filled;
  throw new LabError(
    'digest_mismatch',
    `The model changed in ${modelsPath()} just after it was stored.`,
    'Check the disk, then try again.',
  );
}

async function onDisk(path: string, options: Observed): Promise<Omit<ModelFile, 'recordedSha256' | 'source'>> {
  const digest = await digestArtifact(path, options);
  return { path: digest.files[0] as string, ...digest };
}
