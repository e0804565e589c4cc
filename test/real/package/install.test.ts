import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../lab/files/locations.ts';
import { resolveModel } from '../../../lab/models/resolve.ts';
import { findExecutable } from '../../../lab/runtimes/programs.ts';
import { RELEASES } from '../../compatibility/releases.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { scriptedServer } from '../../support/scripted-server.ts';
import { readJson, workspace } from '../../support/workspace.ts';
import { INSTALL, newProject, npm, pack } from './support.ts';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const SMALLEST = ['--warmups', '0', '--repetitions', '1', '--json'];

const clone = join(scratchFolder(), 'a clone');
const git = (cwd, ...args) =>
  execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd });

let harness: object;

beforeAll(async () => {
  await git(PACKAGE_ROOT, 'clone', '--quiet', '.', clone);
  const { stdout: commit } = await git(clone, 'rev-parse', 'HEAD');
  harness = { git_commit: { value: commit }, lab_tree_dirty: { value: false } };
});

/** Permissions do not bind root, so the folder is mounted read-only, in a namespace that ends with the command. */
function withReadOnly(folder: string, command: string[], options = {}) {
  const script = 'mount --bind -o ro "$0" "$0" && exec "$@"';
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  return execa('unshare', [...asRoot, '--mount', 'sh', '-c', script, folder, ...command], options);
}

/** A PATH of these programs and no others. */
async function pathOf(...programs: string[]) {
  const folder = scratchFolder();
  for (const name of programs) symlinkSync(await findExecutable(name, '.'), join(folder, name));
  return folder;
}

test('`npm start` alone, in a fresh clone, measures the real model on vector kernels and publishes what verifies', async () => {
  const { stdout } = await npm(clone, ['start', '--silent', '--', ...SMALLEST]);
  const { identity, accuracy, extract_dir, run_dir } = JSON.parse(stdout);
  expect(identity.model).toMatchObject({
    ref: MODEL,
    synthetic: false,
    source: { revision: expect.stringMatching(/^[0-9a-f]{40}$/) },
  });
  expect(identity.runtime.backend).not.toBe('scalar');
  expect(accuracy.right).toBeGreaterThanOrEqual(2);
  expect(readJson(clone, extract_dir, 'extract.json').host.harness).toMatchObject(harness);
  await execa(process.execPath, ['dist/cli/main.js', 'verify', extract_dir, '--source', run_dir], { cwd: clone });
});

describe('installed', () => {
  const project = newProject();
  const [modules, cache] = [join(project, 'node_modules'), join(project, 'the cache')];
  const [installed, command] = [join(modules, 'aiglab'), join(modules, '.bin/aiglab')];
  let noCompiler: object;

  beforeAll(async () => {
    noCompiler = { PATH: await pathOf('node', 'npm', 'sh', 'flock'), CXX: undefined };
    await git(project, 'init', '--quiet');
    await git(project, 'commit', '--quiet', '--allow-empty', '--message', 'Theirs');
    await npm(project, [...INSTALL, await pack(clone, project)], noCompiler);
  });

  async function expectMainJob(program: string, readOnly: string) {
    const run = ['run', 'quick', '--runtime', 'native', '--model', (await resolveModel(MODEL)).path, ...SMALLEST];
    const { stdout } = await withReadOnly(readOnly, [program, ...run], { cwd: project, env: { AIGLAB_CACHE: cache } });
    const { status, extract_dir } = JSON.parse(stdout);
    expect(status).toBe('completed');
    expect(readJson(project, extract_dir, 'extract.json').host.harness).toMatchObject(harness);
    expect(readdirSync(join(cache, 'engine'))).toHaveLength(1);
  }

  test('from a tarball, it holds only what it needs', () => {
    const needed =
      /^(LICENSE|README\.md|package\.json|docs\/.*\.(md|png|yaml)|dist\/.*\.(m?js|d\.ts)|dist\/stamp\.json|native\/Makefile|native\/src\/.*\.(cpp|h)|schemas\/.*\.json|workloads\/.*\.yaml)$/;
    const files = readdirSync(installed, { recursive: true }).filter((name) => /\.|LICENSE|Makefile/.test(name));
    expect(files.filter((name) => !needed.test(name))).toEqual([]);
    expect(files.filter((name) => /^dist\/(cli|host)\/.*\.d\.ts$|^dist\/build\//.test(name))).toEqual([]);
    for (const name of Object.keys(readJson(PACKAGE_ROOT, 'package.json').devDependencies))
      expect(existsSync(join(modules, name)), name).toBe(false);
  });

  test("from a tarball and read-only, in someone's repository, it builds its engine into the cache and reports its own commit", async () => {
    await expect(withReadOnly(modules, ['touch', join(installed, 'probe')], { env: { LC_ALL: 'C' } })).rejects.toThrow(
      'Read-only file system',
    );
    expect(existsSync(cache)).toBe(false);
    await expectMainJob(command, modules);
  });

  test('from a git URL, as the README has it, it is the same package', async () => {
    const prefix = join(scratchFolder(), 'their tools');
    mkdirSync(prefix);
    const install = [...INSTALL, '--global', '--prefix', prefix, `git+${pathToFileURL(clone)}`];
    await expect(npm(project, install)).rejects.toThrow('Add --install-links');
    await npm(project, [...install, '--install-links']);
    await execa('diff', ['--recursive', '--exclude=node_modules', installed, join(prefix, 'lib/node_modules/aiglab')]);
    await expectMainJob(join(prefix, 'bin/aiglab'), prefix);
  });

  test('without a compiler, the engine says what to install, and the rest works', async () => {
    const { url } = await scriptedServer();
    const ab = { id: 'ab', workload: './smoke.yaml', runtime: 'openai', url, warmups: 0, pairs: 2 };
    const { folder: cwd } = workspace({ 'ab.yaml': { ...ab, variants: { a: {}, b: {} } } });
    const aiglab = (...args) => execa(command, args, { cwd, env: { ...noCompiler, AIGLAB_CACHE: join(cwd, 'cache') } });
    for (const args of [
      ['model', 'synth', 'tiny', '--out', 'tiny.gguf'],
      ['model', 'inspect', './tiny.gguf'],
      ['run', 'quick', '--runtime', 'openai', '--url', url, ...SMALLEST],
      ['experiment', 'ab.yaml'],
      ['import', RELEASES[0].path('inputs/llama-bench.md')],
      ['pack', 'extracts', '--out', 'results.tgz'],
      ['verify', 'results.tgz'],
      ['compare', 'extracts'],
      ['report', 'extracts'],
      ['host'],
    ])
      expect((await aiglab(...args)).stdout, args[0]).not.toBe('');

    const stderr = expect.stringMatching(/no C\+\+ compiler was found.*apt install g\+\+ make/s);
    for (const args of [['run', 'quick', '--runtime', 'native'], ['engine']])
      await expect(aiglab(...args, '--model', './tiny.gguf')).rejects.toMatchObject({ exitCode: 3, stderr });
  });
});
