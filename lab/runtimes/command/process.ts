import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { LIMITS } from '../../format/limits.ts';
import { HAS_GROUPS, signalGroup } from '../programs.ts';

export interface Launch {
  executable: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface Ended {
  stdout: string;
  stderr: string;
  /** Null if a signal ended it, or it never started. */
  exitCode: number | null;
  /** Why it failed, if it did. */
  failure: string | undefined;
  wallMs: number;
}

/** Runs a command in a process group of its own, and leaves none of that group behind. */
export async function runProcess(launch: Launch, signal: AbortSignal, onStart: (pid: number) => void): Promise<Ended> {
  const { executable, args, env, cwd } = launch;
  const started = performance.now();
  const child = execa(executable, args, {
    env,
    cwd,
    stdin: 'ignore',
    detached: HAS_GROUPS,
    reject: false,
    maxBuffer: LIMITS.commandOutputMib * 2 ** 20,
  });
  const { pid } = child;
  const killGroup = (): void => signalGroup(pid, 'SIGKILL');
  let ended: number | undefined;
  child.once('exit', () => {
    ended = performance.now();
    killGroup();
  });
  signal.addEventListener('abort', killGroup);
  process.once('exit', killGroup);
  if (signal.aborted) killGroup();
  if (pid !== undefined) onStart(pid);
  const result = await child;
  signal.removeEventListener('abort', killGroup);
  process.off('exit', killGroup);

  const how = result.signal
    ? `was ended by ${result.signal}`
    : result.exitCode
      ? `exited with ${result.exitCode}`
      : `could not run (${result.code})`;
  return {
    stdout: stripVTControlCharacters(result.stdout ?? ''),
    stderr: stripVTControlCharacters(result.stderr ?? ''),
    exitCode: result.exitCode ?? null,
    failure: result.isMaxBuffer ? 'wrote more than 64 MiB' : result.failed ? how : undefined,
    wallMs: (ended ?? performance.now()) - started,
  };
}
