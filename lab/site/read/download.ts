// A result is offered as an archive, never as loose files: a stranger's folder may hold HTML, and JSON packs to an eighth.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header, Pax } from 'tar';
import { LabError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { sha256 } from '../../files/sha256.ts';
import { listContents } from '../../seal/contents.ts';
import { MANIFEST_FILE, SIGNATURE_FILE } from '../../seal/manifest.ts';
import type { Result } from '../result.ts';

/** A file on disk, and its path in the archive. */
export type Member = [path: string, name: string];

const BLOCK = 512;
const NAME_DIGITS = 16;

/** A signature that does not fit is no part of a result. */
export function membersOf(folder: string, name: string, isSigned: boolean): Member[] {
  const files = [...listContents(folder).files, MANIFEST_FILE, ...(isSigned ? [SIGNATURE_FILE] : [])];
  return files.map((file) => [join(folder, file), `extracts/${name}/${file}`]);
}

function blocksOf([path, name]: Member): Buffer[] {
  const bytes = readFileSync(path);
  const block = Buffer.alloc(BLOCK);
  const header = new Header({ path: name, type: 'File', mode: 0o644, size: bytes.length, mtime: new Date(0) });
  const longName = header.encode(block) ? [new Pax({ path: name }).encode()] : [];
  return [...longName, block, bytes, Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK)];
}

/** Writes what `aiglab pack` would, without its streams and at gzip's quickest level. */
export function writeDownload(members: readonly Member[], folder: string): Result['download'] {
  const size = members.reduce((sum, [path]) => sum + statSync(path).size, 0);
  if (size > LIMITS.archiveMib * 2 ** 20 || members.length > LIMITS.archiveEntries) {
    const message = `Its download would exceed ${LIMITS.archiveMib} MiB or ${LIMITS.archiveEntries} files.`;
    throw new LabError('unreadable_input', message, 'Seal it without the files that are no part of the result.');
  }
  const archive = gzipSync(Buffer.concat([...members.flatMap(blocksOf), Buffer.alloc(2 * BLOCK)]), { level: 1 });
  // Two threads that choose one name write the same bytes.
  const name = `${sha256(archive).slice(0, NAME_DIGITS)}.tgz`;
  writeFileSync(join(folder, name), archive);
  return { name, bytes: archive.length };
}
