import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAtomically } from '../files/atomic.ts';
import { sha256, sha256OfFile } from '../files/sha256.ts';
import { listContents } from './contents.ts';
import { formatManifest, MANIFEST_FILE, type Manifest } from './manifest.ts';

/** Writes `SHA256SUMS` over `names`, or over every file, and returns the seal digest: that file's own sha256. */
export async function sealFolder(folder: string, names?: readonly string[]): Promise<string> {
  const manifest: Manifest = new Map();
  for (const name of names ?? listContents(folder).files) manifest.set(name, await sha256OfFile(join(folder, name)));
  const text = formatManifest(manifest);
  await createAtomically(join(folder, MANIFEST_FILE), (path) => writeFile(path, text, { flush: true }));
  return `sha256:${sha256(text)}`;
}
