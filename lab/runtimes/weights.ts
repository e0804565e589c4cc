import { dirname, resolve } from 'node:path';
import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { digestShards, inspectCheckpoint, shardsOf } from '../models/checkpoint/describe.ts';
import { digestArtifact } from '../models/digest.ts';
import { originOf } from '../models/hub/hub-cache.ts';
import { formatParameters, inspectModel, type ModelInfo } from '../models/inspect.ts';
import { type ModelFile, resolveModel } from '../models/resolve.ts';
import type { ModelIdentity } from '../record/generated/identity.ts';
import type { Settings } from '../record/generated/settings.ts';
import type { CheckCode } from '../record/generated/trial.ts';
import { isLocalModel } from './local-model.ts';
import { noModelNamed } from './refusals.ts';

export const UNKNOWN_MODEL: ModelIdentity = {
  ref: null,
  name: null,
  family: null,
  parameter_size: null,
  quantization: null,
  size_bytes: null,
  digest: null,
  synthetic: null,
  source: null,
};

export function identityOfWeights(file: ModelFile, info: ModelInfo): ModelIdentity {
  return {
    ref: file.source?.repository ?? null,
    name: info.name,
    family: info.family,
    parameter_size: info.parameterSize,
    quantization: info.quantization,
    size_bytes: file.sizeBytes,
    digest: `sha256:${file.sha256}`,
    synthetic: info.synthetic,
    source: file.source,
    ...(file.recipe && { recipe: file.recipe }),
  };
}

/** Weights on this machine, hashed. `info` is for a GGUF. */
export interface Weights {
  file: ModelFile;
  info: ModelInfo | undefined;
  identity: ModelIdentity;
}

async function describeWeights(file: ModelFile): Promise<Weights> {
  const info = await inspectModel(file.path).catch(() => undefined);
  const hashed = { ...UNKNOWN_MODEL, size_bytes: file.sizeBytes, digest: `sha256:${file.sha256}` };
  return { file, info, identity: info ? identityOfWeights(file, info) : hashed };
}

async function describeCheckpoint(file: ModelFile): Promise<Weights> {
  const { path, files, source } = file;
  const { parameters, ...info } = await inspectCheckpoint(path, files).catch(() => ({ parameters: null }));
  const { identity } = await describeWeights(file);
  const size = parameters === null ? null : formatParameters(parameters);
  const described = { ...identity, ...info, ref: source?.repository ?? null, parameter_size: size, source };
  return { file, info: undefined, identity: described };
}

/** A file, a first shard or a folder, in any format. */
export async function weightsAt(path: string, observed: Observed): Promise<Weights> {
  const digest = await digestArtifact(path, observed);
  return describeWeights({ ...digest, path: resolve(path), recordedSha256: null, source: null });
}

/** The same for a server, which loads a safetensors checkpoint whole, whether its folder or a shard is named. */
export async function servedWeightsAt(path: string, observed: Observed): Promise<Weights> {
  const named = resolve(path);
  const folder = (await shardsOf(dirname(named)))?.includes(named) ? dirname(named) : named;
  const shards = await shardsOf(folder);
  if (!shards) return weightsAt(path, observed);
  const [digest, origin] = [await digestShards(shards, observed), await originOf(folder, shards)];
  return describeCheckpoint({ ...digest, ...origin, path: folder, shards });
}

/** The `artifact_hash` check. An unchanged file is not read again, so this does not disturb the page cache. */
export async function checkWeights(
  file: Pick<ModelFile, 'path' | 'shards' | 'sha256' | 'recordedSha256'>,
): Promise<CheckCode> {
  if (file.recordedSha256 !== null && file.recordedSha256 !== file.sha256) return 'weights_differ_from_source';
  try {
    const now = await (file.shards ? digestShards(file.shards) : digestArtifact(file.path));
    return now.sha256 === file.sha256 ? 'passed' : 'weights_changed';
  } catch (error) {
    if (error instanceof LabError) return 'weights_changed';
    throw error;
  }
}

/** The GGUF that `--model` means, pulled or converted if need be. */
export async function ggufOf({ model, quant }: Settings, { signal, onProgress }: Observed): Promise<Weights> {
  if (model === undefined) throw noModelNamed();
  return describeWeights(await resolveModel(model, { signal, onProgress, quant }));
}

/** The weights that `--artifact`, or else `--model`, names by a path. */
export async function namedWeights({ artifact, model }: Settings, observed: Observed): Promise<Weights | undefined> {
  const path = artifact ?? (isLocalModel(model) ? model : undefined);
  return path === undefined ? undefined : servedWeightsAt(path, observed);
}
