import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { STORED_JSON_LIMIT_MIB } from '../files/stored.ts';
import { readText, unreadable } from '../files/text.ts';
import { LabError } from '../format/errors.ts';
import { EXPERIMENT_FILE, EXTRACT_FILES } from '../format/versions.ts';
import { isRunFolder, isSealed } from '../seal/sealed-run.ts';

export interface Found {
  path: string;
  kind: 'run' | 'experiment' | 'extract-folder' | 'extract-file';
}

const MAX_DEPTH = 6;

/** One that cannot be read is counted in, so that it is reported and not passed over. */
async function mayBeExtract(path: string): Promise<boolean> {
  const text = await readText(path, STORED_JSON_LIMIT_MIB).catch(() => null);
  return text === null || /extract[^/\\]*$/i.test(path)
    ? !path.endsWith('.schema.json')
    : /"schema"\s*:\s*"aig\.public/.test(text);
}

async function search(folder: string, depth: number): Promise<Found[]> {
  if (isRunFolder(folder)) return [{ path: folder, kind: 'run' }];
  const holds = (name: string): boolean => existsSync(join(folder, name));
  if (holds(EXPERIMENT_FILE)) return [{ path: folder, kind: 'experiment' }];
  if (holds(EXTRACT_FILES.detail) || (holds(EXTRACT_FILES.extract) && isSealed(folder))) {
    return [{ path: folder, kind: 'extract-folder' }];
  }
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) =>
    Promise.reject(unreadable(folder, error)),
  );
  const found: Found[] = [];
  for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory() && depth < MAX_DEPTH) found.push(...(await search(path, depth + 1)));
    else if (/\.json$/i.test(entry.name) && (await mayBeExtract(path))) found.push({ path, kind: 'extract-file' });
  }
  return found;
}

/** The runs and extracts at or below `path`. Links to folders are not followed. */
export async function discover(path: string): Promise<Found[]> {
  const status = await stat(path).catch((error) => Promise.reject(unreadable(path, error)));
  const found: Found[] = status.isDirectory() ? await search(path, 0) : [{ path, kind: 'extract-file' }];
  if (found.length > 0) return found;
  throw new LabError(
    'unreadable_input',
    `${path} holds no run and no extract.`,
    'Name a run, an extract folder, an extract.json, or a folder of them.',
  );
}
