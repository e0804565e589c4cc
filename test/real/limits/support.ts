import { join } from 'node:path';
import { aiglab } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';

export const MIB = 2 ** 20;

/** Runs the built command under a cap on memory and time. It has a lock of its own, so it waits for no other. */
export async function capped(args: string[], cwd: string, variables = {}) {
  const env = { ...variables, AIGLAB_LOCK: join(scratchFolder(), 'lock'), NODE_OPTIONS: '--max-old-space-size=512' };
  const { exitCode, all } = await aiglab(args, { cwd, env, all: true, timeout: 30_000, killSignal: 'SIGKILL' });
  return { exitCode, all: all.slice(-3000) };
}
