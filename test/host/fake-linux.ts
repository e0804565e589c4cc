import { basename } from 'node:path';
import { realSystem, type System } from '../../lab/host/system.ts';

/** A machine made of the given files, whose programs print what `programs` says. Changes to `files` show at once. */
export function fakeLinux(
  files: Record<string, string>,
  programs: Record<string, (args: readonly string[]) => string> = {},
  overrides: Partial<System> = {},
): System {
  const namesIn = (folder: string) =>
    Object.keys(files).flatMap((path) =>
      path.startsWith(`${folder}/`) ? path.slice(folder.length + 1).split('/', 1) : [],
    );
  return {
    platform: 'linux',
    os: { ...realSystem.os, type: () => 'Linux', release: () => '6.8.0-alices-laptop', machine: () => 'x86_64' },
    async run(program, args) {
      const answer = programs[basename(program.replaceAll('\\', '/'), '.exe')];
      return { stdout: answer?.(args) ?? '', stderr: '', succeeded: answer !== undefined };
    },
    start: () => async () => {},
    readFile: async (path) => files[path] ?? null,
    readProc: (path) => files[`/proc/${path}`] ?? null,
    readProcLink: (path) => files[`/proc/${path}`] ?? null,
    list: async (folder) => [...new Set(namesIn(folder))],
    identify: async (path) =>
      path in files || basename(path.replaceAll('\\', '/'), '.exe') in programs ? { device: 1n, inode: 1n } : 'missing',
    inventory: async () => null,
    ...overrides,
  };
}
