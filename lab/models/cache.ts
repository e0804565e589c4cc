import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAtomically } from '../files/atomic.ts';
import { objectOf } from '../files/json-object.ts';
import { cachePath } from '../files/locations.ts';
import { sha256 } from '../files/sha256.ts';
import type { ModelSource, Recipe } from '../record/generated/identity.ts';
import { shardNames } from './gguf/shards.ts';

/** What a pull or a conversion left in the cache. */
export interface ModelRecord {
  /** Relative to the models folder, so that a cache can be moved. */
  path: string;
  sha256: string;
  /** Null for the conversion of a local folder. */
  source: ModelSource | null;
  recipe?: Recipe;
}

export interface CachedModel {
  path: string;
  sizeBytes: number;
  recordedSha256: string;
  source: ModelSource | null;
  recipe?: Recipe;
}

/** What was asked for: a repository, a revision, and a quantisation or a file name. */
export type RecordKey = readonly [string, string, string];

export function modelsPath(...segments: string[]): string {
  return cachePath('models', ...segments);
}

export async function saveRecord(keys: readonly RecordKey[], record: ModelRecord): Promise<void> {
  const text = `${JSON.stringify(record, null, 2)}\n`;
  for (const key of keys) await createAtomically(recordPath(key), (temporaryPath) => writeFile(temporaryPath, text));
}

export function findCachedModel(key: RecordKey): Promise<CachedModel | undefined> {
  return loadRecord(recordPath(key));
}

export async function listCachedModels(): Promise<CachedModel[]> {
  const names = await readdir(modelsPath('records')).catch(() => []);
  const found = await Promise.all(names.map((name) => loadRecord(modelsPath('records', name))));
  const byPath = new Map(found.filter((model) => model !== undefined).map((model) => [model.path, model]));
  return [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

function recordPath(key: RecordKey): string {
  return modelsPath('records', `${sha256(JSON.stringify(key)).slice(0, 32)}.json`);
}

/** Undefined if the record is unreadable or its files were deleted, so that the model is fetched again. */
async function loadRecord(location: string): Promise<CachedModel | undefined> {
  try {
    const record = objectOf(JSON.parse(await readFile(location, 'utf8'))) as Partial<ModelRecord>;
    if (typeof record.path !== 'string' || typeof record.sha256 !== 'string') return undefined;
    const path = join(modelsPath(), record.path);
    const parts = await Promise.all(shardNames(path).map((part) => stat(part)));
    const sizeBytes = parts.reduce((sum, { size }) => sum + size, 0);
    const { sha256: recordedSha256, source = null, recipe } = record;
    return { path, sizeBytes, recordedSha256, source, ...(recipe && { recipe }) };
  } catch {
    return undefined;
  }
}
