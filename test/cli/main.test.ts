import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { isAlive } from '../../lab/host/process.ts';
import { synthesizeModel } from '../../lab/models/synth/synthesize.ts';
import { ensureEngine } from '../../lab/runtimes/native/engine/build.ts';
import { aiglab, CLI } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { readJournal, readJson, workspace } from '../support/workspace.ts';

const tiny = join(scratchFolder(), 'tiny.gguf');
const RUN = ['run', 'smoke.yaml', '--runtime', 'native', '--model', tiny, '--threads', '1'];

beforeAll(() => Promise.all([synthesizeModel({ shape: 'tiny', out: tiny }), ensureEngine()]));

test('run prints a summary whose next command works, and stock sha256sum accepts both folders', async () => {
  const { folder: cwd, path } = workspace();
  const { stdout, stderr, exitCode } = await aiglab([...RUN, '--repetitions', '2'], { cwd });
  expect(exitCode).toBe(0);
  for (const line of [
    /^ {2}Decode +[\d,.]+ tokens\/s +[\d,.]+ to [\d,.]+ +[\d.]+%/m,
    /^ {2}Peak RSS .*lower bound/m,
    /^Tasks +0 of 1 right/m,
    /^Confidence +low: /m,
  ]) {
    expect(stdout).toMatch(line);
  }
  expect(stderr).toMatch(/^Repetition 2 of 2, 66%/m);
  expect(stdout + stderr).not.toContain('\x1b');

  expect((await execa(/^Next +(.*)$/m.exec(stdout)[1], { shell: true, cwd })).stdout).toContain('1 verified');
  const checker = process.platform === 'darwin' ? ['shasum', ['-a', '256']] : ['sha256sum', []];
  for (const label of ['Private', 'Public']) {
    const folder = path(new RegExp(`^${label} +(.*)$`, 'm').exec(stdout)[1]);
    expect(
      (await execa(checker[0], [...checker[1], '-c', '--strict', 'SHA256SUMS'], { cwd: folder })).stdout,
    ).toContain(': OK');
  }
});

test('with --json, stdout is one document', async () => {
  const { folder: cwd } = workspace();
  const result = JSON.parse(
    (await aiglab([...RUN, '--repetitions', '1', '--label', 'a=b=c', '--out', 'o', '--json'], { cwd })).stdout,
  );
  expect(result).toMatchObject({
    status: 'completed',
    config: { labels: { a: 'b=c' } },
    metrics: { decode_tokens_per_s: { status: 'measured' } },
  });
  expect(readJson(cwd, result.extract_dir, 'extract.json').run_id).toBe(result.run_id);
});

test('Ctrl-C, which reaches the whole process group, seals what is done and leaves no process behind', async () => {
  const { folder: cwd, path } = workspace();
  const child = aiglab([...RUN, '--repetitions', '10000', '--json'], { cwd, detached: true });
  for await (const line of child.iterable({ from: 'stderr' }))
    if (line.startsWith('Repetition 3 ')) process.kill(-child.pid, 'SIGINT');
  const { exitCode, stdout } = await child;
  const result = JSON.parse(stdout);
  expect([exitCode, result.status, result.runtime_completion]).toMatchObject([
    130,
    'interrupted',
    { status: 'incomplete', requests_failed: 0 },
  ]);
  expect(result.metrics.decode_tokens_per_s.all.n).toBeGreaterThanOrEqual(2);
  expect(isAlive(readJournal(path(result.run_dir)).find(({ type }) => type === 'identity').private.pid)).toBe(false);
  expect((await aiglab(['verify', '.'], { cwd })).exitCode).toBe(0);
});

test.each([
  [2, /no command "rnu"\.\nDid you mean "run"/, ['rnu']],
  [2, /Did you mean "runtime"/, ['compare', '.', '--vary', 'runtme']],
  [2, /Did you mean "tiny"/, ['model', 'synth', 'tiy', '--out', 'x.gguf']],
  [2, /Did you mean "on" or "off"/, [...RUN, '--think', 'of']],
  [2, /--publish cannot be "comand"/, [...RUN, '--publish', 'comand']],
  [2, /--repetitions must be >= 1/, [...RUN, '--repetitions', '0']],
  [2, /--runtime cannot be "natve"\.\nDid you mean "native"/, ['run', 'quick', '--runtime', 'natve']],
  [
    2,
    /broken\.yaml:5:5: tasks\[0\]\.promt is not a known key\.\nDid you mean "prompt"/,
    ['run', 'broken.yaml', '--runtime', 'native'],
  ],
  [2, /smoke\.yaml.*not a GGUF/, ['run', 'quick', '--runtime', 'native', '--model', './smoke.yaml']],
  [3, /Cannot write smoke\.yaml/, [...RUN, '--out', 'smoke.yaml']],
  [3, /compiler/, RUN, { CXX: 'no-such-compiler', AIGLAB_CACHE: scratchFolder() }],
])('exit %i with %s, and no stack trace', async (code, message, args, env = {}) => {
  const { folder: cwd } = workspace({ 'broken.yaml': 'id: b\nversion: 1\ntasks:\n  - id: a\n    promt: Hello\n' });
  const { exitCode, stderr, stdout } = await aiglab([...args, '--json'], { cwd, env });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(exitCode).toBe(code);
  expect(JSON.parse(stdout).error).toMatchObject({ code: expect.any(String), remedy: expect.stringMatching(/\w/) });
});

test('a disk that fills during a run is exit 3, and publishes nothing', async () => {
  const { folder: cwd } = workspace();
  const { exitCode, stderr } = await execa(
    'sh',
    ['-c', 'ulimit -f 24; exec "$@"', 'sh', process.execPath, CLI, ...RUN, '--repetitions', '50'],
    { cwd, reject: false },
  );
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('no room on the disk')]);
  expect(readdirSync(cwd).sort()).toEqual(['runs', 'smoke.yaml']);
});

test.each([[['--help']], [['engine', '--help']]])('a closed pipe is no fault of %j', async (args) => {
  const child = aiglab(args, { stdout: 'pipe', buffer: { stdout: false } });
  child.stdout.destroy();
  expect(await child).toMatchObject({ exitCode: 0, stderr: '' });
});

test.runIf(process.platform === 'linux')('a result that cannot be written is exit 3', async () => {
  const { exitCode, stderr } = await execa('sh', ['-c', '"$@" > /dev/full', 'sh', process.execPath, CLI, 'workloads'], {
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('no room on the disk to write the standard output')]);
});
