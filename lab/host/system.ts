import { readFileSync, readlinkSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import os from 'node:os';
import { orNull, systemCodeOf } from '../base/errors.ts';
import { followLines, type LineListener } from './follow.ts';

const PROBE_TIMEOUT_MS = 10_000;

export interface ProbeOutput {
  stdout: string;
  stderr: string;
  succeeded: boolean;
}

export interface FileIdentity {
  device: bigint;
  inode: bigint;
}

/** The only fields that are taken from systeminformation, which also returns host names and serials. */
interface Inventory {
  cpu: { manufacturer: string; brand: string; physicalCores: number };
  gpu: { model: string; bus?: string; busAddress?: string; vram?: number | null }[];
  osInfo: { distro: string; release: string; build: string };
  battery: { acConnected: boolean }[];
}

/** Everything that the host layer asks of a machine. Nothing here throws: what cannot be read is null or empty. */
export interface System {
  platform: NodeJS.Platform;
  os: Pick<typeof os, 'type' | 'release' | 'machine' | 'cpus' | 'loadavg' | 'totalmem' | 'freemem'>;
  /** Runs a probe with no shell, in the C locale, under a timeout. */
  run(program: string, args: readonly string[]): Promise<ProbeOutput>;
  /** Starts a program that runs until the returned function is called. A listener gets its output. */
  start(program: string, args: readonly string[], listener?: LineListener): () => Promise<void>;
  readFile(path: string): Promise<string | null>;
  /** A file of /proc. The kernel answers from memory, for a fraction of the CPU time of an asynchronous read. */
  readProc(path: string): string | null;
  /** A link of /proc. */
  readProcLink(path: string): string | null;
  list(folder: string): Promise<string[]>;
  identify(path: string): Promise<FileIdentity | 'missing' | null>;
  inventory<Topic extends keyof Inventory>(topic: Topic): Promise<Inventory[Topic] | null>;
}

function probeEnvironment(): NodeJS.ProcessEnv {
  // GIT_DIR and its relatives would point git at another repository.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  return { ...Object.fromEntries(inherited), LC_ALL: 'C', TZ: 'UTC' };
}

async function launch(
  program: string,
  args: readonly string[],
  limit: { timeout: number } | { cancelSignal: AbortSignal },
): Promise<ProbeOutput> {
  const { execa } = await import('execa');
  const result = await execa(program, args, {
    ...limit,
    env: probeEnvironment(),
    extendEnv: false,
    stdin: 'ignore',
    killSignal: 'SIGKILL',
    reject: false,
  });
  // Output that was cut off could parse as a smaller number.
  const stdout = result.isTerminated ? '' : (result.stdout ?? '');
  return { stdout, stderr: result.stderr ?? '', succeeded: !result.failed };
}

const INVENTORY: { [Topic in keyof Inventory]: () => Promise<Inventory[Topic]> } = {
  cpu: async () => (await import('systeminformation/cpu')).cpu(),
  gpu: async () => (await import('systeminformation/gpu')).gpu(),
  osInfo: async () => (await import('systeminformation/os-info')).osInfo(),
  battery: async () => (await import('systeminformation/battery')).battery(),
};

export const realSystem: System = {
  platform: process.platform,
  os,
  run: (program, args) => launch(program, args, { timeout: PROBE_TIMEOUT_MS }),
  start(program, args, listener) {
    if (listener) return followLines(program, args, listener);
    const controller = new AbortController();
    const ended = launch(program, args, { cancelSignal: controller.signal });
    return async () => {
      controller.abort();
      await ended;
    };
  },
  readFile: (path) => readFile(path, 'utf8').catch(() => null),
  readProc: (path) => orNull(() => readFileSync(`/proc/${path}`, 'utf8')),
  readProcLink: (path) => orNull(() => readlinkSync(`/proc/${path}`)),
  list: (folder) => readdir(folder).catch(() => []),
  identify: (path) =>
    stat(path, { bigint: true }).then(
      ({ dev, ino }) => ({ device: dev, inode: ino }),
      (error) => (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '') ? 'missing' : null),
    ),
  inventory: (topic) =>
    Promise.race([
      INVENTORY[topic]().catch(() => null),
      new Promise<null>((resolve) => setTimeout(resolve, PROBE_TIMEOUT_MS, null).unref()),
    ]),
};
