import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { orNull } from '../base/errors.ts';
import { PACKAGE_ROOT } from '../files/locations.ts';
import type { HostHarness } from '../record/generated/host.ts';
import type { System } from './system.ts';
import { readingOf } from './values.ts';

/** Written by the build, so it exists beside the built code and never beside the source. */
export const STAMP_PATH: string = fileURLToPath(new URL('../stamp.json', import.meta.url));

const MEASURING_CODE = ['lab', 'native', 'schemas', 'workloads', 'package.json', 'package-lock.json', 'tsconfig.json'];
const NO_CHECKOUT = 'the package was not built in a git checkout of its own, or git could not read it';

export interface Revision {
  commit: string | null;
  dirty: boolean | null;
}

/** The revision of a checkout at exactly `root`, or null. By default git would search the parent folders too. */
export async function readRevision(root: string, system: System, builtFrom?: string): Promise<Revision | null> {
  const repository = join(root, '.git');
  if ((await system.identify(repository)) === 'missing') return null;
  const git = async (...args: string[]): Promise<string | null> => {
    const where = ['-C', root, '--git-dir', repository, '--work-tree', root, '--no-optional-locks'];
    const { stdout, succeeded } = await system.run('git', [...where, ...args]);
    return succeeded ? stdout.trim() : null;
  };
  const [commit, ...changes] = await Promise.all([
    git('rev-parse', '--verify', 'HEAD'),
    git('status', '--porcelain', '--untracked-files=normal', '--', ...MEASURING_CODE),
    builtFrom ? git('diff-tree', '-r', '--name-only', builtFrom, 'HEAD', '--', ...MEASURING_CODE) : '',
  ]);
  return { commit, dirty: changes.some(Boolean) || (commit === null || changes.includes(null) ? null : false) };
}

/** The stamp describes the built code. The engine's source and the workloads are read live, so they are checked now. */
async function builtRevision(root: string, system: System, stamp: Revision): Promise<Revision> {
  if (stamp.commit === null || stamp.dirty !== false) return stamp;
  const now = await readRevision(root, system, stamp.commit);
  return now ? { commit: stamp.commit, dirty: now.dirty } : stamp;
}

async function readJson<T>(system: System, path: string): Promise<T | null> {
  const text = await system.readFile(path);
  return orNull(() => JSON.parse(text ?? 'null'));
}

export async function describeHarness(
  system: System,
  root = PACKAGE_ROOT,
  stampPath = STAMP_PATH,
): Promise<HostHarness> {
  const manifest = await readJson<{ version: string }>(system, join(root, 'package.json'));
  const stamp = await readJson<Revision>(system, stampPath);
  const revision = stamp ? await builtRevision(root, system, stamp) : await readRevision(root, system);
  const when = stamp ? ', when the package was built' : '';
  return {
    name: 'aiglab',
    version: manifest?.version ?? 'unknown',
    git_commit: readingOf(revision?.commit, `git rev-parse HEAD${when}`, NO_CHECKOUT),
    lab_tree_dirty: readingOf(
      revision?.dirty,
      `git status --porcelain -- ${MEASURING_CODE.join(' ')} (the measuring code, against that commit)`,
      NO_CHECKOUT,
    ),
  };
}
