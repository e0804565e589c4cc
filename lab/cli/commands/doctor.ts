import { mkdir, mkdtemp, rm, statfs } from 'node:fs/promises';
import { execa } from 'execa';
import { EXIT, messageOf } from '../../base/errors.ts';
import { cachePath } from '../../files/locations.ts';
import { listCachedModels } from '../../models/cache.ts';
import { formatBytes } from '../../report/numbers.ts';
import { discoverServers, type FoundServer } from '../../runtimes/discover.ts';
import { findCompiler, findMake, TOOLCHAIN_REMEDY } from '../../runtimes/native/engine/toolchain.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { commandLine } from '../command-line.ts';
import { EXAMPLE_MODEL } from '../flags.ts';
import { table } from '../table.ts';
import { type Diagnosis, powerSensors } from './doctor-sensors.ts';

/** The default model, as safetensors and as a GGUF. */
const ROOM_FOR_DEFAULT_MODEL = 450 * 2 ** 20;

function diagnose(name: string, found: string, fault: false | Pick<Diagnosis, 'status' | 'remedy'>): Diagnosis {
  return { name, found, ...(fault || { status: 'ok', remedy: null }) };
}

function node(): Diagnosis {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const isOld = major < 20 || (major === 20 && minor < 19);
  return diagnose(
    'Node.js',
    process.versions.node,
    isOld && { status: 'missing', remedy: 'Install Node.js 20.19 or later.' },
  );
}

async function toolchain(): Promise<Diagnosis[]> {
  const [compiler, make] = await Promise.all([findCompiler(), findMake()]);
  const fault = { status: 'limited', remedy: `Only the bundled engine needs it. ${TOOLCHAIN_REMEDY}` } as const;
  return [
    diagnose('C++ compiler', compiler?.name ?? 'none', !compiler && fault),
    diagnose('make', make ?? 'none', !make && fault),
  ];
}

async function hostLock(): Promise<Diagnosis[]> {
  if (process.platform !== 'linux') return [];
  const { code } = await execa('flock', ['--version'], { reject: false });
  const fault = {
    status: 'missing',
    remedy: 'Install util-linux. It keeps two measurements from running at once.',
  } as const;
  return [diagnose('flock', code === 'ENOENT' ? 'none' : 'installed', code === 'ENOENT' && fault)];
}

async function cache(): Promise<Diagnosis> {
  const remedy = 'Set AIGLAB_CACHE to a folder that you may write to, on a disk with room for models.';
  try {
    await mkdir(cachePath(), { recursive: true });
    await rm(await mkdtemp(cachePath('.probe-')), { recursive: true });
    const { bavail, bsize } = await statfs(cachePath());
    const free = bavail * bsize;
    return diagnose(
      'Cache',
      `${cachePath()}, ${formatBytes(free)} free`,
      free < ROOM_FOR_DEFAULT_MODEL && { status: 'limited', remedy },
    );
  } catch (error) {
    return diagnose('Cache', messageOf(error), { status: 'limited', remedy });
  }
}

async function models(): Promise<Diagnosis> {
  const names = (await listCachedModels()).map(({ path, source }) => source?.repository ?? path);
  const remedy = `A run pulls its model by itself, or: ${commandLine('model', 'pull', EXAMPLE_MODEL)}`;
  return diagnose(
    'Models',
    [...new Set(names)].join(', ') || 'none',
    names.length === 0 && { status: 'limited', remedy },
  );
}

/** Nothing here is needed, as the bundled engine measures without any server. */
function server({ runtime, program, url, running, version, models }: FoundServer): Diagnosis {
  const serves = `${[url, version].filter(Boolean).join(', version ')}; models: ${models?.join(', ') || (models ? 'none' : 'behind a key')}`;
  const found = [running ? serves : `not at ${url}`, program && `installed as ${program}`].filter(Boolean).join('; ');
  const remedy = `Only --runtime ${runtime} needs it. Install it, or give its address with --url.`;
  return diagnose(runtime, found, !running && !program && { status: 'limited', remedy });
}

export async function doctorCommand(context: CommandContext): Promise<CommandResult> {
  const [servers, ...own] = await Promise.all([
    discoverServers(context.signal),
    node(),
    toolchain(),
    hostLock(),
    cache(),
    models(),
    powerSensors(),
  ]);
  const checks = [...own.flat(), ...servers.map(server)];
  context.signal.throwIfAborted();
  const ok = checks.every(({ status }) => status !== 'missing');
  const rows = checks.flatMap(({ name, status, found, remedy }) => [
    [name, status, found],
    ...(remedy ? [['', '', remedy]] : []),
  ]);
  return { json: { ok, checks, servers }, text: table(rows), exitCode: ok ? EXIT.done : EXIT.environment };
}
