import { appendFileSync, renameSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { openRuntime } from '../../../lab/runtimes/registry.ts';
import { burn, startNode } from '../../host/children.ts';
import { aiglab } from '../../support/cli.ts';
import { replayedMac } from '../../support/replayed-mac.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { measure, tunnelTo, workloadFile } from '../../support/scripted-server.ts';
import {
  copyOf,
  IDENTITY_PASSES,
  llamaServer,
  meddling,
  post,
  REPOSITORY,
  smaller,
  smol,
  tooLongWorkload,
} from './support.ts';

test('a running server passes every check, by either protocol, by name, and on a replayed Mac', async () => {
  const { run } = await llamaServer(smol.path);
  for (const [settings, options] of [
    [{ context: 256 }],
    [{ runtime: 'openai' }],
    [{ model: REPOSITORY }],
    [{}, { system: replayedMac() }],
  ]) {
    const { checks, identity, requests } = await run({ repetitions: 2, ...settings }, options);
    expect(checks).toMatchObject(IDENTITY_PASSES);
    expect(checks.no_contention_during_run).not.toBe('other_client');
    expect(identity).toMatchObject({
      runtime: { name: 'llama-server', slots: 1, threads: 1 },
      model: { digest: `sha256:${smol.sha256}`, ref: REPOSITORY },
    });
    expect(requests.map((request) => request.prompt_cached_tokens)).toEqual([0, 0]);
  }
  const warm = await run({ warmups: 1 }, { workload: workloadFile(undefined, { cache: 'warm' }) });
  expect(warm.median('cached_share')).toBeGreaterThan(0.9);
  expect((await run({ concurrency: 2 })).findings).toContain('fewer_slots');
  await expect(run({ model: 'another' })).rejects.toMatchObject({ code: 'model_not_found' });
});

test('the wrong file is refused; the wrong context or pid, and a prompt or an answer that does not fit, each fail a check', async () => {
  const { run, url } = await llamaServer(smol.path);
  await expect(run({ model: smaller.path })).rejects.toThrow('does not serve');
  expect((await run({ context: 512 })).checks.effective_context).toBe('context_differs');
  expect((await run({ pid: (await startNode()).pid })).checks.memory_sampling_target).toBe('wrong_process');
  const nearlyFull = workloadFile([{ prompt: 'Go on.', prompt_tokens: 250, fixed_length: true }]);
  expect((await run({ max_output_tokens: 32 }, { workload: nearlyFull })).checks.effective_context).toBe(
    'context_too_small',
  );

  const { exitCode, stdout } = await aiglab([
    'run',
    tooLongWorkload(),
    '--runtime',
    'llama-server',
    '--url',
    url,
    '--out',
    scratchFolder(),
  ]);
  expect(stdout).toMatch(/effective_context failed: a prompt.* did not fit the context\. Give/);
  expect(exitCode).toBe(1);
});

test('an alias passes, unless it names a model of another size', async () => {
  expect((await (await llamaServer(smol.path, ['--alias', 'mine'])).run()).checks).toMatchObject(IDENTITY_PASSES);
  await expect((await llamaServer(smol.path, ['--alias', 'big-70b'])).run()).rejects.toThrow('135M parameters');
});

test("an output's tokens are counted by the server, without a BOS", async () => {
  const { url } = await tunnelTo((await llamaServer(smol.path)).port);
  let counted: unknown;
  async function counting(options) {
    const runtime = await openRuntime(options);
    counted = await runtime.countText('The capital is Paris.');
    return runtime;
  }
  await measure({ runtime: 'llama-server', url, max_output_tokens: 1 }, { openRuntime: counting });
  expect(counted).toBe(5);
});

test('weights that are swapped before the run, or changed during it, fail', async () => {
  const path = copyOf(smol.path);
  const { run } = await llamaServer(path);
  const changed = await run(
    { repetitions: 2 },
    meddling(async () => appendFileSync(path, '\0')),
  );
  expect(changed.checks.artifact_hash).toBe('weights_changed');
  renameSync(copyOf(smaller.path), path);
  const swapped = await run();
  expect([swapped.checks.serving_requested_artifact, swapped.status]).toEqual([
    'other_artifact',
    'wrong_thing_measured',
  ]);
});

test('without mmap, only a file that is older than the process passes', async () => {
  const path = copyOf(smol.path);
  const { run } = await llamaServer(path, ['--no-mmap']);
  expect((await run()).checks).toMatchObject(IDENTITY_PASSES);
  renameSync(copyOf(smaller.path), path);
  expect((await run()).checks.serving_requested_artifact).toBe('other_artifact');
});

test('a restart is a reload, and a death ends the run', async () => {
  let server = await llamaServer(smol.path);
  const restarted = await server.run(
    { repetitions: 3 },
    meddling(async () => {
      await server.kill();
      server = await llamaServer(smol.path, [], server.url);
    }),
  );
  expect(restarted.checks).toMatchObject({ no_reload_during_run: 'reloaded', serving_requested_artifact: 'passed' });
  expect(restarted.detail.analysis.exclusions).toContainEqual({ repetition: 1, cause: 'reload' });
  const lost = await server.run({ repetitions: 3 }, meddling(server.kill));
  expect([lost.status, lost.checks.no_reload_during_run]).toEqual(['runtime_lost', 'process_gone']);
});

test('another client, and a busy process, are contention, which is no error', async () => {
  const { run, url } = await llamaServer(smol.path);
  const other = () => post(`${url}/completion`, { prompt: 'Once', n_predict: 80, ignore_eos: true });
  const shared = await run({ repetitions: 2 }, meddling(other));
  expect([shared.checks.no_contention_during_run, shared.status]).toEqual(['other_client', 'completed']);

  const hogs = await Promise.all(Array.from({ length: availableParallelism() }, startNode));
  const busy = await run(
    { repetitions: 2 },
    meddling(() => Promise.all(hogs.map((hog) => hog.ask(burn(1))))),
  );
  expect([busy.checks.no_contention_during_run, busy.status]).toEqual(['busy_process', 'completed']);
});

test('through a tunnel the server is not local, though its path exists here, and another file is refused', async () => {
  const server = await llamaServer(smol.path);
  const { url } = await tunnelTo(server.port);
  const far = await server.run({ url });
  expect(far.identity).toMatchObject({ model: { digest: null }, placement: { where: 'unknown' } });
  expect((await server.run({ url, model: smol.path })).checks.serving_requested_artifact).toBe('process_unproven');
  await expect(server.run({ url, model: smaller.path })).rejects.toThrow('its weights take');
  expect((await server.run({ url, pid: server.pid })).checks).toMatchObject(IDENTITY_PASSES);
});

test('in namespaces of its own, its path leads to its own file', async () => {
  const ours = copyOf(smaller.path);
  // OpenMP keeps a file in /dev/shm under its process id, and aborts on the one that an earlier process 1 left.
  const wrapper = [
    'unshare',
    '--user',
    '--map-root-user',
    '--mount',
    '--pid',
    '--fork',
    '--mount-proc',
    'sh',
    '-c',
    'mount -t tmpfs none /dev/shm && mount --bind "$0" "$1" && shift && exec "$@"',
    smol.path,
    ours,
  ];
  const server = await llamaServer(ours, [], undefined, wrapper);
  const { url } = await tunnelTo(server.port);
  const { checks, identity } = await server.run({ url, pid: server.pid });
  expect(checks).toMatchObject(IDENTITY_PASSES);
  expect(identity.model.digest).toBe(`sha256:${smol.sha256}`);
});
