import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const scratchFolders: string[] = [];

/** An empty folder, removed when the test file ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'aiglab-test-')));
  scratchFolders.push(folder);
  return folder;
}
