import { dirname, join, posix } from 'node:path';
import { LabError } from '../base/errors.ts';
import { isFinderLitter } from '../seal/contents.ts';
import { MANIFEST_FILE } from '../seal/manifest.ts';
import { temporaryFolder } from '../seal/temporary.ts';
import { RefusedArchive, unpack } from '../seal/unpack.ts';
import { faultyCollection, type Opened, type Unopened } from './answers.ts';
import { discover, type Found, nothingAt } from './discover.ts';

/** The temporary folder means nothing to the user, so the archive's name takes its place in all that is said. */
function relabelled(opened: Opened, folder: string, archive: string): Opened {
  const rename = (text: string): string => text.replaceAll(folder, () => archive);
  if ('error' in opened) {
    const { code, message, remedy } = opened.error;
    return { path: rename(opened.path), error: new LabError(code, rename(message), rename(remedy)) };
  }
  const renameText = (_: string, value: unknown): unknown => (typeof value === 'string' ? rename(value) : value);
  const verification = JSON.parse(JSON.stringify(opened.verification), renameText);
  return { ...opened, path: rename(opened.path), unpacked: opened.path, verification };
}

function isAccountedFor(path: string, root: string, results: ReadonlySet<string>): boolean {
  return results.has(path) || (path !== root && isAccountedFor(dirname(path), root, results));
}

/** Unpacks into a temporary folder, has `open` verify what is there, and objects to every file that no result covers. */
export async function* openArchive(
  archive: string,
  open: (found: (Found | Unopened)[]) => AsyncIterable<Opened>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Opened> {
  const { path: folder, remove } = temporaryFolder();
  try {
    const names = await unpack(archive, folder, { signal });
    const found = discover(folder)
      .filter((item) => !('kind' in item && item.kind === 'archive'))
      .map((item) => ({ ...item, within: folder }));
    const results = new Set(found.flatMap((item) => ('kind' in item && item.kind !== 'file' ? item.path : [])));
    let isEmpty = true;
    for await (const opened of open(found)) {
      isEmpty = false;
      results.add(opened.path);
      yield relabelled(opened, folder, archive);
    }
    const strays = names.filter((name) => {
      const fileName = posix.basename(name);
      if (isFinderLitter(fileName) || fileName === '.gitattributes') return false;
      return !isAccountedFor(join(folder, name), folder, results);
    });
    const problems = strays.map((name) => `${name} belongs to no result, and no ${MANIFEST_FILE} covers it`);
    if (isEmpty) yield nothingAt(archive);
    else if (problems.length > 0) yield faultyCollection(archive, problems);
  } catch (error) {
    if (!(error instanceof RefusedArchive)) throw error;
    yield faultyCollection(archive, [error.message]);
  } finally {
    remove();
  }
}
