import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * Puts all temporary files of a test run under one folder, which goes when the run ends. A lab that a test kills, and a
 * test file that fails to load, cannot remove their own.
 */
export function setup() {
  const root = mkdtempSync(join(tmpdir(), 'aiglab-tests-'));
  chmodSync(root, 0o755);
  process.env.TMPDIR = root;
  return () => rmSync(root, { recursive: true, force: true });
}
