import { existsSync } from 'node:fs';
import type { ModelIdentity } from '../../format/generated/identity.ts';
import type { Settings } from '../../format/generated/settings.ts';
import type { Observed } from '../../format/progress.ts';
import { digestArtifact } from '../../models/digest.ts';
import { inspectModel } from '../../models/inspect.ts';
import { type ModelFile, resolveModel } from '../../models/resolve.ts';
import { identityOfWeights, UNKNOWN_MODEL } from '../weights.ts';

export interface CommandModel {
  identity: ModelIdentity;
  file?: ModelFile;
}

/** Another engine may take weights in any form, so a local path is only hashed, and described if it is a GGUF. */
export async function commandModel({ model, artifact, quant }: Settings, observed: Observed): Promise<CommandModel> {
  const ref = artifact ?? model;
  if (ref === undefined) return { identity: UNKNOWN_MODEL };
  const file: ModelFile = existsSync(ref)
    ? { ...(await digestArtifact(ref, observed)), path: ref, recordedSha256: null, source: null }
    : await resolveModel(ref, { ...observed, quant });
  const info = await inspectModel(file.path).catch(() => undefined);
  const hashed = { ...UNKNOWN_MODEL, size_bytes: file.sizeBytes, digest: `sha256:${file.sha256}` };
  return { file, identity: info ? identityOfWeights(file, info) : hashed };
}
