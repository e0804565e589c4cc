import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';
import { LabError } from '../../format/errors.ts';
import type { InputDigest } from '../../format/generated/identity.ts';
import type { Settings } from '../../format/generated/settings.ts';
import type { Observed } from '../../format/progress.ts';
import { digestArtifact } from '../../models/digest.ts';

export interface Input {
  role: InputDigest['role'];
  path: string;
  sha256: string;
  recordedSha256: null;
}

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

export async function inputAt(role: Input['role'], path: string, observed: Observed = {}): Promise<Input> {
  return { role, path, sha256: (await digestArtifact(path, observed)).sha256, recordedSha256: null };
}

/** The files that arguments (`path` or `--flag=path`) and variables name, and the listed artifacts. */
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
    if (!isLive && (await isFile(path))) inputs.push(await inputAt(role, path, observed));
  }
  for (const artifact of artifacts) inputs.push(await inputAt('artifact', resolve(artifact), observed));
  return inputs;
}
