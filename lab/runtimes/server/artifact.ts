import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { LabError } from '../../format/errors.ts';
import type { ModelIdentity } from '../../format/generated/identity.ts';
import type { Settings } from '../../format/generated/settings.ts';
import type { Observed } from '../../format/progress.ts';
import { digestArtifact } from '../../models/digest.ts';
import { inspectModel, type ModelInfo } from '../../models/inspect.ts';
import { type ModelFile, resolveModel } from '../../models/resolve.ts';
import { identityOfWeights, UNKNOWN_MODEL } from '../weights.ts';

/** Weights on this machine, hashed. `info` is for a GGUF. */
export interface Weights {
  file: ModelFile;
  info: ModelInfo | undefined;
  identity: ModelIdentity;
}

async function described(file: ModelFile): Promise<Weights> {
  const info = await inspectModel(file.path).catch(() => undefined);
  const hashed = { ...UNKNOWN_MODEL, size_bytes: file.sizeBytes, digest: `sha256:${file.sha256}` };
  return { file, info, identity: info ? identityOfWeights(file, info) : hashed };
}

/** A file, a first shard or a folder, in any format. */
export async function weightsAt(path: string, observed: Observed): Promise<Weights> {
  const digest = await digestArtifact(path, observed);
  return described({ ...digest, path: resolve(path), recordedSha256: null, source: null });
}

/** The GGUF that `--model` means, pulled or converted if need be. */
export async function ggufOf({ model, quant }: Settings, { signal, onProgress }: Observed): Promise<Weights> {
  if (model === undefined) {
    throw new LabError('bad_usage', 'No model is named.', 'Give a GGUF path or a Hugging Face name with --model.');
  }
  const file = await resolveModel(model, { signal, onProgress, quant });
  return described(file);
}

/** A bare word is a server's name for a model, even where a folder here happens to share it. */
export function isLocalModel(model: string | undefined): model is string {
  return model !== undefined && /[/\\]|\.gguf$/i.test(model) && existsSync(model);
}

/** The weights that `--artifact`, or else `--model`, names by a path. */
export async function namedWeights({ artifact, model }: Settings, observed: Observed): Promise<Weights | undefined> {
  const path = artifact ?? (isLocalModel(model) ? model : undefined);
  return path === undefined ? undefined : weightsAt(path, observed);
}
