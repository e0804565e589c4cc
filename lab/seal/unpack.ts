import { closeSync, createReadStream, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { explainWriteError, LabError, messageOf, systemCodeOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { MIB } from '../base/units.ts';
import { ARCHIVE_LIMITS, type ArchiveLimits, isCompressed } from './archive-format.ts';
import { staysInside } from './manifest.ts';

/** The archive can be read, and holds what no bundle may. */
export class RefusedArchive extends Error {}

const FILE_TYPES = new Set(['File', 'OldFile', 'ContiguousFile']);

/** Vets each entry, and gives the name to write it under, or nothing for a folder. */
function entryVetter(limits: ArchiveLimits): (entry: ReadEntry) => string | undefined {
  const seen = new Set<string>();
  let [entries, bytes] = [0, 0];
  return ({ path, type, size }) => {
    const name = path.replace(/^(\.\/)+/, '').replace(/\/$/, '');
    const refuse = (problem: string): RefusedArchive => new RefusedArchive(`${path} ${problem}`);
    bytes += size;
    if (++entries > limits.entries) throw new RefusedArchive(`it has more than ${limits.entries} entries`);
    if (bytes > limits.mib * MIB) throw refuse(`takes the archive past its limit of ${limits.mib} MiB, unpacked`);
    if (type === 'Directory' && (path === '.' || (name === '' && path !== '/'))) return undefined;
    if (!staysInside(name)) throw refuse('leads outside the folder');
    if (name.split('/').length > LIMITS.archiveLevels)
      throw refuse(`lies more than ${LIMITS.archiveLevels} folders deep`);
    if (type === 'Directory') return undefined;
    if (!FILE_TYPES.has(type)) throw refuse('is a link or a device, not a plain file');
    // On a Mac, names that differ in case or in the form of their accents are one file.
    const key = name.normalize().toLowerCase();
    if (seen.has(key)) throw refuse('stands twice in the archive');
    seen.add(key);
    return name;
  };
}

function createFile(folder: string, name: string): number {
  const path = join(folder, name);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return openSync(path, 'wx', 0o600);
  } catch (error) {
    if (!/^(EEXIST|ENOTDIR|EISDIR|ENAMETOOLONG|EILSEQ|ERR_INVALID_ARG_VALUE)$/.test(systemCodeOf(error) ?? ''))
      throw error;
    throw new RefusedArchive(`${name} is both a file and a folder, or a name that no file can have`);
  }
}

async function startsCompressed(archive: string): Promise<boolean> {
  const file = await open(archive);
  const { buffer } = await file.read({ buffer: Buffer.alloc(4) }).finally(() => file.close());
  return isCompressed(buffer);
}

/**
 * Writes the plain files of a tar archive, gzipped or not, into an empty folder, and returns their names. It makes
 * no link and takes no mode, owner or time from the archive, so nothing can land outside that folder.
 */
export async function unpack(
  archive: string,
  folder: string,
  { signal, limits = ARCHIVE_LIMITS }: { signal?: AbortSignal; limits?: ArchiveLimits } = {},
): Promise<string[]> {
  const names: string[] = [];
  const vet = entryVetter(limits);
  let descriptor: number | undefined;
  let hasEnded = false;
  const closeFile = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  function write(entry: ReadEntry): void {
    const name = hasEnded ? undefined : vet(entry);
    closeFile();
    if (name === undefined) return void entry.resume();
    const own = createFile(folder, name);
    descriptor = own;
    names.push(name);
    entry.on('data', (chunk) => writeFileSync(own, chunk));
  }
  // The parser is synchronous, so whatever a listener throws comes out of `write`.
  const parser = new Parser({ strict: true, onReadEntry: write })
    .on('ignoredEntry', ({ path }) => {
      throw new RefusedArchive(`${path} is not a plain file`);
    })
    .on('error', (error) => {
      throw error;
    })
    .on('eof', () => {
      hasEnded = true;
    });

  async function parse(chunks: AsyncIterable<Buffer>): Promise<void> {
    // Headers and padding are bounded too, since they compress as well as any file.
    const mostBytes = limits.mib * MIB + limits.entries * 2048;
    let bytes = 0;
    for await (const chunk of chunks) {
      if (bytes === 0 && isCompressed(chunk)) throw new Error('it is compressed twice');
      bytes += chunk.length;
      if (bytes > mostBytes) throw new RefusedArchive(`it exceeds the limit of ${limits.mib} MiB, unpacked`);
      if (!hasEnded) parser.write(chunk);
    }
    if (!hasEnded) throw new Error('it ends early');
  }

  // A pipeline that is torn down reports its own abort, and not what caused it.
  let cause: unknown;
  const consume = (chunks: AsyncIterable<Buffer>): Promise<void> =>
    parse(chunks).catch((error) => {
      cause = error;
      throw error;
    });
  try {
    if (await startsCompressed(archive)) {
      await pipeline(createReadStream(archive), createGunzip({ chunkSize: MIB / 4 }), consume, { signal });
    } else await pipeline(createReadStream(archive), consume, { signal });
    return names;
  } catch (error) {
    signal?.throwIfAborted();
    const reason = cause ?? error;
    if (reason instanceof RefusedArchive) throw reason;
    if (systemCodeOf(reason) === 'ENOSPC') throw explainWriteError(reason, folder);
    const message = `${archive} is not a whole tar archive: ${messageOf(reason)}.`;
    throw new LabError('unreadable_input', message, 'Get a whole copy of it.', { cause: reason });
  } finally {
    closeFile();
  }
}
