import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { unreadable } from '../files/text.ts';
import {
  EXPERIMENT_FILE,
  EXTRACT_FILES,
  IMPORT_FILE,
  isRunFolder,
  LOAD_FILE,
  QUALITY_FILE,
} from '../record/file-names.ts';
import { ARCHIVE_NAME, startsAsArchive } from '../seal/archive-format.ts';
import { readSeal, type Seal } from '../seal/check.ts';
import { holds, isSealed } from '../seal/folders.ts';
import type { Unopened } from './answers.ts';

type FolderKind = 'run' | 'experiment' | 'extract' | 'import' | 'quality' | 'load';

export interface Found {
  path: string;
  kind: FolderKind | 'file' | 'archive' | 'collection';
  /** The user named it, and no search came upon it. */
  isNamed?: boolean;
  /** The nearest `SHA256SUMS` above a file. */
  cover?: { folder: string; seal: Seal };
  /** The folder that an archive was unpacked into, outside which nothing of that archive is looked for. */
  within?: string;
}

function folderKind(folder: string): FolderKind | undefined {
  if (isRunFolder(folder)) return 'run';
  if (holds(folder, EXTRACT_FILES.detail)) return 'extract';
  if (!isSealed(folder)) return undefined;
  if (holds(folder, EXPERIMENT_FILE)) return 'experiment';
  if (holds(folder, EXTRACT_FILES.extract)) return 'extract';
  if (holds(folder, QUALITY_FILE)) return 'quality';
  if (holds(folder, LOAD_FILE)) return 'load';
  return holds(folder, IMPORT_FILE) ? 'import' : undefined;
}

function isArchive(path: string): boolean {
  const start = Buffer.alloc(512);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return ARCHIVE_NAME.test(path) || startsAsArchive(start);
}

/** Other tools seal several extracts together. Checksums that name no JSON, as of a download, are not about results. */
function coverAt(folder: string): Found['cover'] {
  const seal = readSeal(folder);
  return [...seal.manifest.keys()].some((name) => /\.json$/i.test(name)) ? { folder, seal } : undefined;
}

function* search(folder: string, depth: number, above: Found['cover']): Generator<Found | Unopened> {
  try {
    const kind = folderKind(folder);
    if (kind) return yield { path: folder, kind };
    if (depth > LIMITS.searchLevels) throw new Error(`it lies more than ${LIMITS.searchLevels} folders deep`);
    const own = coverAt(folder);
    if (own) yield { path: folder, kind: 'collection' };
    const cover = own ?? above;
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      // A link is followed to a result, but never searched through: it might lead anywhere.
      if (entry.isDirectory() || (entry.isSymbolicLink() && folderKind(path))) yield* search(path, depth + 1, cover);
      else if (/\.json$/i.test(entry.name)) yield { path, kind: 'file', cover };
      else if (entry.isFile() && ARCHIVE_NAME.test(entry.name)) yield { path, kind: 'archive' };
    }
  } catch (cause) {
    yield { path: folder, error: unreadable(folder, cause) };
  }
}

/** Whatever may be a result, at or below `path`. Experiments come first, since they bring their extracts with them. */
export function discover(path: string): (Found | Unopened)[] {
  try {
    const status = statSync(path);
    if (status.isFile() && isArchive(path)) return [{ path, kind: 'archive', isNamed: true }];
    if (!status.isDirectory()) return [{ path, kind: 'file', isNamed: true }];
  } catch (cause) {
    return [{ path, error: unreadable(path, cause) }];
  }
  const rank = (found: Found | Unopened): number => ('kind' in found && found.kind === 'experiment' ? 0 : 1);
  return [...search(path, 0, undefined)].sort((a, b) => rank(a) - rank(b));
}

export function nothingAt(path: string): Unopened {
  const remedy = 'Name a run, an extract folder, an extract.json, an archive, or a folder of them.';
  return { path, error: new LabError('unreadable_input', `${path} holds no run and no extract.`, remedy) };
}
