import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface TemporaryFolder {
  path: string;
  remove(): void;
}

/** A folder that only this user can read. It goes at the latest when the process ends. */
export function temporaryFolder(): TemporaryFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'aiglab-')));
  function remove(): void {
    process.off('exit', remove);
    rmSync(path, { recursive: true, force: true });
  }
  process.on('exit', remove);
  return { path, remove };
}

export async function inTemporaryFolder<T>(work: (path: string) => Promise<T>): Promise<T> {
  const { path, remove } = temporaryFolder();
  return work(path).finally(remove);
}
