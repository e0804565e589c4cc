import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Runs the built command, and never throws for an exit code. */
export function aiglab(args: string[], options = {}) {
  return execa(process.execPath, [CLI, ...args], { reject: false, ...options });
}
