import { stat } from 'node:fs/promises';
import { LabError } from '../base/errors.ts';
import { findCachedModel } from './cache.ts';
import { keysToFind } from './hub/keys.ts';
import { isPlainlyPath, parseHubReference } from './hub/reference.ts';
import { inspectModel, type ModelInfo } from './inspect.ts';

async function pathAtHand(ref: string, quant: string | undefined): Promise<string | undefined> {
  const stats = await stat(ref).catch(() => undefined);
  if (stats || isPlainlyPath(ref)) return stats?.isFile() ? ref : undefined;
  const cached = await Promise.all(keysToFind(parseHubReference(ref, quant)).map(findCachedModel));
  return cached.find(Boolean)?.path;
}

/**
 * The header of the GGUF that `ref` means, if it is on this machine already. Nothing is downloaded, converted or hashed.
 * A fault in the name or the file is left for the runtime to report.
 */
export async function modelAtHand(ref: string, quant?: string): Promise<ModelInfo | undefined> {
  try {
    const path = await pathAtHand(ref, quant);
    return path === undefined ? undefined : await inspectModel(path);
  } catch (error) {
    if (error instanceof LabError) return undefined;
    throw error;
  }
}
