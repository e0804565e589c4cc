import { LabError } from '../format/errors.ts';
import type { ModelIdentity } from '../format/generated/identity.ts';
import type { CheckCode } from '../format/generated/trial.ts';
import { digestArtifact } from '../models/digest.ts';
import type { ModelInfo } from '../models/inspect.ts';
import type { ModelFile } from '../models/resolve.ts';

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
  };
}

/** The `artifact_hash` check. An unchanged file is not read again, so this does not disturb the page cache. */
export async function checkWeights(file: Pick<ModelFile, 'path' | 'sha256' | 'recordedSha256'>): Promise<CheckCode> {
  if (file.recordedSha256 !== null && file.recordedSha256 !== file.sha256) return 'weights_differ_from_source';
  try {
    return (await digestArtifact(file.path)).sha256 === file.sha256 ? 'passed' : 'weights_changed';
  } catch (error) {
    if (error instanceof LabError) return 'weights_changed';
    throw error;
  }
}
