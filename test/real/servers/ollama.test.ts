import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startNode } from '../../host/children.ts';
import { replayedMac } from '../../support/replayed-mac.ts';
import { workloadFile } from '../../support/scripted-server.ts';
import { IDENTITY_PASSES, meddling, ollama, post, smaller, smol, tooLongWorkload } from './support.ts';

const OURS = { model: 'smol', truncate: false, shift: false };
const COMPATIBLE = { runtime: 'openai', context: undefined, threads: undefined };

test('a running Ollama passes every check, and its runner is what is sampled', async () => {
  const { run, pid } = await ollama();
  for (const [settings, options] of [[{}], [{ pid }], [{}, { system: replayedMac() }], [COMPATIBLE]]) {
    const { checks, identity, median, requests } = await run(settings, options);
    // <|im_start|>, user, a line break and the [ that opens a cold prompt.
    expect(requests[0].prompt_cached_tokens).toBe(4);
    expect(checks).toMatchObject({ ...IDENTITY_PASSES, manifest_digest: 'passed' });
    expect(identity).toMatchObject({
      runtime: { name: 'Ollama', slots: 1 },
      model: { ref: 'smol:latest', digest: `sha256:${smol.sha256}` },
      placement: { where: 'local', device: 'cpu' },
    });
    expect(median('peak_phys_footprint_bytes')).toBeGreaterThan(smol.sizeBytes);
  }
  await expect(run({ model: 'large' })).rejects.toMatchObject({ remedy: expect.stringContaining('smol:latest') });
  await expect(run({ think: 'on' })).rejects.toMatchObject({ code: 'unsupported_model' });
  await expect(run({}, { workload: 'tools' })).rejects.toMatchObject({ code: 'unsupported_model' });
});

test('a long prompt, a clamped context, the wrong pid and a damaged file fail a check; the wrong file is refused', async () => {
  const { run, home } = await ollama();
  expect((await run({}, { workload: tooLongWorkload() })).checks.effective_context).toBe('context_too_small');
  expect(
    (await run({ extra_body: { truncate: null } }, { workload: tooLongWorkload() })).checks.effective_context,
  ).toBe('prompt_cut');
  expect((await run({ pid: (await startNode()).pid })).checks.memory_sampling_target).toBe('wrong_process');
  await expect(run({ artifact: smaller.path })).rejects.toThrow('its weights have the digest');
  expect((await run({ context: 16384 })).checks.effective_context).toBe('context_differs');
  appendFileSync(join(home, 'models', 'blobs', `sha256-${smol.sha256}`), '\0');
  expect((await run()).checks.artifact_hash).toBe('weights_differ_from_source');
});

test('a reload, an unloading and a new manifest during the run each fail a check', async () => {
  const { run, url } = await ollama();
  const during = async (path: string, body: object) =>
    (
      await run(
        { repetitions: 2 },
        meddling(() => post(url + path, body)),
      )
    ).checks;
  expect((await during('/api/generate', { ...OURS, options: { num_ctx: 512 } })).no_reload_during_run).toBe('reloaded');
  expect((await during('/api/create', { model: 'smol', from: 'smol', system: 'Be brief.' })).manifest_digest).toBe(
    'manifest_changed',
  );
  const fleeting = await run({ repetitions: 2, cooldown: 2, extra_body: { keep_alive: '1s' } });
  expect([fleeting.checks.model_resident, fleeting.status]).toEqual(['not_resident', 'wrong_thing_measured']);
});

test('a second model is contention, and is unloaded only with --allow-unload', async () => {
  const { run, url, create } = await ollama();
  await create('second', smaller.path);
  await post(`${url}/api/generate`, { model: 'second', options: { num_ctx: 256 } });
  const loaded = async () => (await (await fetch(`${url}/api/ps`)).json()).models.map(({ name }) => name).sort();
  const crowded = await run();
  expect([crowded.checks.no_contention_during_run, crowded.status]).toEqual(['other_model', 'completed']);
  expect(crowded.checks).toMatchObject(IDENTITY_PASSES);
  expect(await loaded()).toEqual(['second:latest', 'smol:latest']);
  expect((await run({ allow_unload: true })).checks.no_contention_during_run).not.toBe('other_model');
  expect(await loaded()).toEqual(['smol:latest']);
});

test("a wait behind another client's request is contention", async () => {
  const { run, url } = await ollama();
  let other = Promise.resolve('');
  async function cutIn() {
    const options = { num_ctx: 2048, num_thread: 1, num_predict: 1 };
    other = post(`${url}/api/generate`, { ...OURS, prompt: 'one two three four '.repeat(150), options });
    await setTimeout(300);
  }
  const { checks } = await run({ repetitions: 2, context: 2048 }, { workload: workloadFile(), ...meddling(cutIn) });
  await other;
  expect(checks).toMatchObject({ no_contention_during_run: 'other_client', no_reload_during_run: 'passed' });
});
