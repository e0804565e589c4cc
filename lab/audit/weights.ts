import { stat } from 'node:fs/promises';
import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { type ModelFile, resolveModel } from '../models/resolve.ts';
import { Missing } from '../reproduce/original.ts';
import { findWeights } from '../reproduce/weights.ts';
import type { Recording } from './recording.ts';
import type { WeightsOptions } from './result.ts';

export const digestOf = (file: ModelFile): string => `sha256:${file.sha256}`;

async function stillInPlace({ files, identity }: Recording, observed: Observed): Promise<ModelFile | undefined> {
  for (const path of identity.model.digest === null ? [] : files) {
    // Anything but a file would be converted or downloaded.
    if (!(await stat(path).catch(() => undefined))?.isFile()) continue;
    const file = await resolveModel(path, observed).catch((error) => {
      if (!(error instanceof LabError)) throw error;
    });
    if (file && digestOf(file) === identity.model.digest) return file;
  }
  return undefined;
}

async function claimedWeights(recording: Recording, options: WeightsOptions): Promise<ModelFile | Missing> {
  const { signal, onProgress, fetch = true } = options;
  const inPlace = await stillInPlace(recording, { signal, onProgress });
  if (inPlace) return inPlace;
  const found = await findWeights(recording.original);
  if (found instanceof Missing) return found;
  const { settings, description, fetches } = found;
  if (fetches && !fetch) return new Missing(`Its weights are not in the cache: ${description}.`, 'Pull them first.');
  if (fetches) onProgress?.({ step: `Fetching ${description}` });
  return resolveModel(settings.model as string, { quant: settings.quant, signal, onProgress, repair: fetch });
}

/** The GGUF to score with. It has the digest that the result states, unless there is none or the caller allows it. */
export async function weightsFor(recording: Recording, options: WeightsOptions): Promise<ModelFile | Missing> {
  const { model, quant, allowOtherWeights, signal, onProgress } = options;
  if (model === undefined && quant !== undefined) {
    throw new LabError('bad_usage', '--quant names a quantisation of --model.', 'Give both, or neither.');
  }
  const file =
    model === undefined
      ? await claimedWeights(recording, options)
      : await resolveModel(model, { quant, signal, onProgress });
  const claimed = recording.identity.model.digest;
  if (file instanceof Missing || claimed === null || claimed === digestOf(file) || allowOtherWeights) return file;
  return new Missing(
    `These are other weights: their digest is ${digestOf(file)}, and the result states ${claimed}.`,
    'Name the same weights with --model, or give --allow-other-weights to ask whether these wrote its tokens.',
  );
}
