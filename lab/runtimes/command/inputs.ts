import { constants } from 'node:fs';
import { access, readdir, stat } from 'node:fs/promises';
import { delimiter, join, resolve, sep } from 'node:path';
import { LabError } from '../../format/errors.ts';
import type { InputDigest } from '../../format/generated/identity.ts';
import type { Settings } from '../../format/generated/settings.ts';
import type { Observed } from '../../format/progress.ts';
import { digestArtifact } from '../../models/digest.ts';
import { totalOf } from '../../stats/describe.ts';

export interface Input {
  role: InputDigest['role'];
  path: string;
  sha256: string;
  recordedSha256: null;
  writtenAt: bigint | undefined;
}

/** A larger folder is hashed only if `artifacts` lists it. */
const FOLDER_LIMITS = { entries: 10_000, bytes: 2 ** 30 };

function isFile(path: string): Promise<boolean> {
  return stat(path).then(
    (status) => status.isFile(),
    () => false,
  );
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
      const mayRun = await access(path, constants.X_OK).then(
        () => true,
        () => false,
      );
      if (mayRun && (await isFile(path))) return path;
    }
  }
  throw new LabError(
    'bad_usage',
    `Cannot run ${program}: there is no such executable file ${folders[0] === cwd ? `from ${cwd}` : 'on the PATH'}.`,
    'Check its path and that it may be executed. Give the program and each argument as items of their own.',
  );
}

export function lastWritten(path: string): Promise<bigint | undefined> {
  return stat(path, { bigint: true }).then(
    ({ mtimeNs }) => mtimeNs,
    () => undefined,
  );
}

export async function inputAt(role: Input['role'], path: string, observed: Observed = {}): Promise<Input> {
  const { sha256 } = await digestArtifact(path, observed);
  return { role, path, sha256, recordedSha256: null, writtenAt: await lastWritten(path) };
}

/** Such as `./kernels`. A folder elsewhere, such as /tmp, belongs to others too, and changes by itself. */
async function isSmallFolderIn(cwd: string, path: string): Promise<boolean> {
  const names = path.startsWith(cwd + sep) ? await readdir(path, { recursive: true }).catch(() => []) : [];
  if (names.length > FOLDER_LIMITS.entries) return false;
  const visible = names.filter((name) => !name.split(sep).some((step) => step.startsWith('.')));
  const entries = await Promise.all(visible.map((name) => stat(join(path, name)).catch(() => undefined)));
  const sizes = entries.flatMap((entry) => (entry?.isFile() ? entry.size : []));
  return !entries.includes(undefined) && (totalOf(sizes) ?? Infinity) <= FOLDER_LIMITS.bytes;
}

/** The files and folders that arguments (`path` or `--flag=path`) and variables name, and the listed artifacts. */
export async function inputsOf(settings: Settings, cwd: string, observed: Observed): Promise<Input[]> {
  const { command = [], env = {}, artifacts = [] } = settings;
  const named = [
    ...command.slice(1).map((argument) => ['argument', argument.replace(/^-[\w-]+=/, '')] as const),
    ...Object.values(env).map((value) => ['variable', value] as const),
  ];
  const inputs: Input[] = [];
  for (const [role, name] of named) {
    const path = resolve(cwd, name);
    const isLive = /^\/(proc|sys|dev)\//.test(path);
    if (!isLive && ((await isFile(path)) || (await isSmallFolderIn(cwd, path))))
      inputs.push(await inputAt(role, path, observed));
  }
  for (const artifact of artifacts) inputs.push(await inputAt('artifact', resolve(artifact), observed));
  return inputs;
}
