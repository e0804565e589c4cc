import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../lab/files/locations.ts';
import { resolveModel } from '../../../lab/models/resolve.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { readJson } from '../../support/workspace.ts';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const SMALLEST = ['--warmups', '0', '--repetitions', '1', '--json'];

const clone = join(scratchFolder(), 'a clone');
const git = (cwd, ...args) =>
  execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd });
/** As a user's shell has it, without what `npm run` adds. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|userconfig|cache))|^NODE_ENV$/i.test(name)),
);
const npm = (cwd, ...args) => execa('npm', args, { cwd, env, extendEnv: false });

let commit: string;

beforeAll(async () => {
  await git(PACKAGE_ROOT, 'clone', '--quiet', '.', clone);
  commit = (await git(clone, 'rev-parse', 'HEAD')).stdout;
});

test('`npm start` alone, in a fresh clone, measures the real model on vector kernels and publishes what verifies', async () => {
  const { stdout } = await npm(clone, 'start', '--silent', '--', ...SMALLEST);
  const { identity, accuracy, extract_dir, run_dir } = JSON.parse(stdout);
  expect(identity.model).toMatchObject({
    ref: MODEL,
    synthetic: false,
    source: { revision: expect.stringMatching(/^[0-9a-f]{40}$/) },
  });
  expect(identity.runtime.backend).not.toBe('scalar');
  expect(accuracy.right).toBeGreaterThanOrEqual(2);
  expect(readJson(clone, extract_dir, 'extract.json').host.harness).toMatchObject({
    git_commit: { value: commit },
    lab_tree_dirty: { value: false },
  });
  await execa(process.execPath, ['dist/cli/main.js', 'verify', extract_dir, '--source', run_dir], { cwd: clone });
});

test("installed from a tarball into someone's repository, it builds its engine into the cache and reports its own commit", async () => {
  const project = join(scratchFolder(), 'their project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await git(project, 'init', '--quiet');
  await git(project, 'commit', '--quiet', '--allow-empty', '--message', 'Theirs');
  await npm(clone, 'run', 'deps');
  await npm(clone, 'pack', '--pack-destination', project);
  await npm(project, 'install', '--prefer-offline', `./${readdirSync(project).find((name) => name.endsWith('.tgz'))}`);
  const installed = join(project, 'node_modules/aiglab');
  expect(readdirSync(installed).sort()).toEqual([
    'LICENSE',
    'README.md',
    'dist',
    'native',
    'package.json',
    'schemas',
    'workloads',
  ]);

  const listing = () => readdirSync(installed, { recursive: true });
  const before = listing();
  const cache = join(project, 'the cache');
  const run = ['run', 'quick', '--runtime', 'native', '--model', (await resolveModel(MODEL)).path, ...SMALLEST];
  const { stdout } = await execa(join(project, 'node_modules/.bin/aiglab'), run, {
    cwd: project,
    env: { AIGLAB_CACHE: cache },
  });
  const { host } = readJson(project, JSON.parse(stdout).extract_dir, 'extract.json');
  expect(host.harness).toMatchObject({ git_commit: { value: commit }, lab_tree_dirty: { value: false } });
  expect(existsSync(join(cache, 'engine'))).toBe(true);
  expect(listing()).toEqual(before);
});
