import { aiglab } from '../../support/cli.ts';

export const MIB = 2 ** 20;

/** Runs the built command under a cap on memory and time. */
export async function capped(args: string[], cwd: string, variables = {}) {
  const env = { ...variables, NODE_OPTIONS: '--max-old-space-size=512' };
  const { exitCode, all } = await aiglab(args, { cwd, env, all: true, timeout: 30_000, killSignal: 'SIGKILL' });
  return { exitCode, all: all.slice(-3000) };
}
