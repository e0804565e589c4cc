import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { sha256 } from '../../lab/files/sha256.ts';
import { verify } from '../../lab/library/index.ts';
import { planReproduction } from '../../lab/reproduce/reproduce.ts';
import { aiglab } from '../support/cli.ts';
import { SMOKE, workspace } from '../support/workspace.ts';
import { measure, paris, toy } from './support.ts';

const codesOf = ({ detail }) =>
  Object.fromEntries(Object.entries(detail.analysis.checks).map(([name, { code }]) => [name, code]));
const yielding = (...events) => ({
  async *generate() {
    yield* events;
  },
});

async function* endless() {
  for (;;) yield { type: 'chunk', text: 'again' };
}

test('a stranger without the plug-in verifies its result, is told what rests on it, and cannot rerun it', async () => {
  const result = await measure({ settings: { model: 'toy-1b' }, session: { id: 'native', name: 'aiglab engine' } });
  const { extract, detail, folder, runFolder, findings } = result;
  expect(extract).toMatchObject({
    runtime: { id: 'plugin:toy', version: '1.2' },
    artifact_digest: null,
    hardware: { chip: null },
  });
  expect(detail.record.identity).toMatchObject({ runtime: { name: null }, model: { ref: 'toy-1b' } });
  expect(Object.values(codesOf(result))).not.toContain('passed');
  expect(findings).toContain('plugged_in_runtime');

  const { stdout, exitCode } = await aiglab(['verify', folder, '--source', runFolder]);
  expect(stdout).toMatch(/source +passed/);
  expect(stdout).toMatch(/plugins +not checked +token counts.* as plugin:toy stated them/);
  expect(exitCode).toBe(0);

  const policy = workspace({ 'policy.yaml': { allow_plugins: false } }).path('policy.yaml');
  const { results } = await verify([join(folder, 'extract.json')], { policy });
  expect(results[0].policy.problems[0].message).toMatch(/^allow_plugins: /);
  await expect(planReproduction(folder)).rejects.toMatchObject({ remedy: expect.stringContaining('loads no code') });
});

test('the lab hashes the weights and looks at the process itself', async () => {
  const { path, write } = workspace({ 'weights.bin': 'weights' });
  const session = { weights: path('weights.bin'), pid: process.pid, context: 512 };
  const held = openSync(session.weights);
  const holding = await measure({ session }).finally(() => closeSync(held));
  expect(holding.extract.artifact_digest).toBe(`sha256:${sha256('weights')}`);
  expect(holding.detail.analysis.metrics.peak_rss_bytes.status).toBe('measured');
  expect(holding.findings).toContain('shared_process');
  expect(codesOf(holding)).toMatchObject({
    artifact_hash: 'passed',
    serving_requested_artifact: 'passed',
    effective_context: 'plugin_only',
  });

  const generate = () => {
    write('weights.bin', 'other weights');
    return paris();
  };
  const swapped = await measure({ session: { ...session, generate }, settings: { context: 1024 } });
  expect(swapped.status).toBe('wrong_thing_measured');
  expect(codesOf(swapped)).toMatchObject({
    artifact_hash: 'weights_changed',
    serving_requested_artifact: 'weights_not_mapped',
    effective_context: 'context_differs',
  });
});

test("token times are the lab's, and an empty chunk is no first token", async () => {
  async function* generate() {
    yield { type: 'chunk', text: '' };
    await setTimeout(30);
    yield { type: 'chunk', text: 'Paris', at: 0 };
    yield { type: 'done', reason: 'stop', sentAt: performance.now() };
  }
  const [request] = (await measure({ session: { generate } })).outcomes[0].requests;
  expect(request.ttft_ms).toBeGreaterThan(25);
  expect(request).toMatchObject({ chunks: 1, completion_tokens: null, decode_ms: null });
});

test.each([
  ['an exception', { generate: () => JSON.parse('secret') }, 'server_error', /secret/],
  ['no end', yielding({ type: 'chunk', text: 'Paris' }), 'stream_cut', /without saying why/],
  ['an endless stream', { generate: endless }, 'oversized_stream', /far past/],
  ['bare text', yielding('Paris'), 'stream_error', /neither chunk nor done/],
  [
    'half a token',
    yielding({ type: 'done', reason: 'stop', usage: { completion_tokens: 2.5 } }),
    'stream_error',
    /2\.5/,
  ],
  ['a mistyped figure', yielding({ type: 'done', reason: 'stop', usage: { decodeMs: 2 } }), 'stream_error', /decodeMs/],
  [
    'parsed arguments',
    yielding({ type: 'done', reason: 'stop', toolCalls: [{ id: '1', name: 'f', arguments: {} }] }),
    'stream_error',
    /not text/,
  ],
])('%s fails the request, and the run is still published', async (_, session, failure, words) => {
  const { status, outcomes, errors, detail } = await measure({ session });
  expect([status, outcomes[0].failure_category]).toEqual(['requests_failed', failure]);
  expect(errors[0]).toMatch(words);
  expect(JSON.stringify(detail)).not.toContain(errors[0]);
});

test('a plug-in that ignores a timeout is not measured again, and one that fails to close loses nothing', async () => {
  async function* generate() {
    yield await new Promise(() => {});
  }
  const close = () => Promise.reject(new Error('still busy'));
  const { status, outcomes, runFolder } = await measure({
    session: { generate, close },
    settings: { timeout: 0.02, repetitions: 3 },
  });
  expect([status, ...outcomes.map((outcome) => outcome.failure_category)]).toEqual([
    'runtime_lost',
    'timeout',
    'runtime_gone',
  ]);
  expect(readFileSync(join(runFolder, 'runtime.log'), 'utf8')).toContain('did not close: still busy');
});

test.each([
  [{ session: { threads: 1.5 } }, /describes itself wrongly: runtime.threads/],
  [{ session: { pid: -1 } }, /process -1, which is not running/],
  [{ session: { generate: undefined } }, /nothing that has generate/],
  [{ files: { 'smoke.yaml': { ...SMOKE, tasks: [{ id: 'ids', tokens: [1, 2] }] } } }, /takes no token ids/],
  [
    { files: { 'smoke.yaml': { ...SMOKE, tools: [{ name: 'c', description: 'c', builtin: 'calculator' }] } } },
    /calls tools/,
  ],
])(
  'what cannot work is refused before measuring, and the session is closed: %j',
  async ({ session, files }, message) => {
    const close = vi.fn();
    await expect(measure({ session: { ...session, close }, files })).rejects.toThrow(message);
    expect(close).toHaveBeenCalledOnce();
  },
);

test('a plug-in is found only among those given, and gets no setting that it would ignore', async () => {
  await expect(measure({ runtimes: [toy({}, 'other')] })).rejects.toMatchObject({
    message: 'The runtime plugin:toy is missing.',
    remedy: expect.stringMatching(/loads no code.*Given are: plugin:other/),
  });
  await expect(measure({ settings: { spec: 4 } })).rejects.toThrow('--spec has no effect on the plugin:toy runtime');
});
