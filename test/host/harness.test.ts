import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { describeHarness } from '../../lab/host/harness.ts';
import { realSystem } from '../../lab/host/system.ts';
import { scratchFolder } from '../support/scratch.ts';

afterEach(() => void vi.unstubAllEnvs());

function write(root: string, path: string, text = '') {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

async function commit(root: string) {
  const git = execa({ cwd: root, extendEnv: false, env: { PATH: process.env.PATH } });
  await git`git init -q`;
  await git`git add .`;
  await git`git -c user.name=test -c user.email=test@example.invalid commit -qm ${root}`;
  return (await git`git rev-parse HEAD`).stdout;
}

function newPackage(root = scratchFolder()) {
  write(root, 'package.json', '{"version":"1.2.3"}');
  write(root, 'lab/a.ts');
  return root;
}

async function identity(root: string, stamp?: object) {
  const folder = scratchFolder();
  if (stamp) write(folder, 'stamp.json', JSON.stringify(stamp));
  const harness = await describeHarness(realSystem, root, join(folder, 'stamp.json'));
  expect(harness.version).toBe('1.2.3');
  return [harness.git_commit.value, harness.lab_tree_dirty.value];
}

test('only the measuring code makes a checkout dirty, new files included', async () => {
  const root = newPackage();
  const head = await commit(root);
  write(root, 'extracts/result.json');
  expect(await identity(root)).toEqual([head, false]);
  write(root, 'workloads/new.yaml');
  expect(await identity(root)).toEqual([head, true]);
});

test("git's variables do not lead to another repository", async () => {
  const [root, other] = [newPackage(), scratchFolder()];
  write(other, 'lab/b.ts');
  const [head] = await Promise.all([commit(root), commit(other)]);
  vi.stubEnv('GIT_DIR', join(other, '.git'));
  vi.stubEnv('GIT_COMMON_DIR', join(other, '.git'));
  vi.stubEnv('GIT_INDEX_FILE', join(other, '.git', 'index'));
  expect(await identity(root)).toEqual([head, false]);
});

test("a package inside someone's repository knows its stamp and nothing else", async () => {
  const outer = scratchFolder();
  const root = newPackage(join(outer, 'node_modules', 'aiglab'));
  await commit(outer);
  expect(await identity(root)).toEqual([null, null]);
  expect(await identity(root, { commit: 'abc', dirty: false })).toEqual(['abc', false]);
  mkdirSync(join(root, '.git'));
  expect(await identity(root)).toEqual([null, null]);
});

test('a build keeps its commit, and is dirty once the measuring code of its checkout has moved on', async () => {
  const root = newPackage();
  const stamp = { commit: await commit(root), dirty: false };
  write(root, 'docs/page.md');
  await commit(root);
  expect(await identity(root, stamp)).toEqual([stamp.commit, false]);
  expect(await identity(root, { ...stamp, dirty: true })).toEqual([stamp.commit, true]);
  write(root, 'native/kernel.cpp');
  await commit(root);
  expect(await identity(root, stamp)).toEqual([stamp.commit, true]);
});
