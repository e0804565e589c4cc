import { spawnSync } from 'node:child_process';
import { access, constants, stat } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';
import { LabError } from '../base/errors.ts';
import { inSystem32 } from '../host/windows/programs.ts';

/** Whether a program can be started in a process group of its own. */
export const HAS_GROUPS = process.platform !== 'win32';

/** For execa: a group of its own, whose output the caller reads. */
export const IN_GROUP = { stdin: 'ignore', detached: HAS_GROUPS, buffer: false, reject: false } as const;

export interface Program {
  executable: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export async function isFile(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isFile() ?? false;
}

/** The file that would run, found as a shell finds it, so that what is hashed is what is started. */
export async function findExecutable(
  program: string,
  cwd: string,
  searchPath = process.env.PATH ?? '',
): Promise<string> {
  const folders = /[/\\]/.test(program) ? [cwd] : searchPath.split(delimiter).filter(Boolean);
  for (const folder of folders) {
    for (const extension of process.platform === 'win32' ? ['.exe', ''] : ['']) {
      const path = resolve(cwd, folder, program + extension);
      const refusal = await access(path, constants.X_OK).catch((error) => error);
      if (!refusal && (await isFile(path))) return path;
    }
  }
  throw new LabError(
    'bad_usage',
    `Cannot run ${program}: there is no such executable file ${folders[0] === cwd ? `from ${cwd}` : 'on the PATH'}.`,
    'Check its path and that it may be executed. Give the program and each argument as items of their own.',
  );
}

export function isOnPath(program: string): Promise<boolean> {
  return findExecutable(program, '.').then(Boolean, () => false);
}

/** Signals the group that `pid` leads, if the program started and any of it is left. */
export function signalGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid === undefined) return;
    if (HAS_GROUPS) process.kill(-pid, signal);
    // Windows has no signals, and would leave the children running, such as Ollama's runner with the model in it.
    else spawnSync(inSystem32('taskkill.exe'), ['/PID', String(pid), '/T', '/F'], { windowsHide: true });
  } catch {
    // All of it has ended already.
  }
}
