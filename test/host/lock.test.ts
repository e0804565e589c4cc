import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { acquireHostLock, hostLockPath } from '../../lab/host/lock.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startNode } from './children.ts';

beforeEach(() => void vi.stubEnv('AIGLAB_LOCK', join(scratchFolder(), 'new folder', 'host.lock')));
afterEach(() => void vi.unstubAllEnvs());

function contender(signal?: AbortSignal) {
  const state = { steps: [] as string[], holds: false };
  const lock = acquireHostLock({ signal, onProgress: ({ step }) => state.steps.push(step) }).then((held) => {
    state.holds = true;
    return held;
  });
  return { state, lock, waits: () => vi.waitFor(() => expect(state.steps).toHaveLength(1), 20_000) };
}

test('a second measurement waits for the first and says so', async () => {
  const first = contender();
  const held = await first.lock;
  const second = contender();
  await second.waits();
  expect(first.state.steps).toEqual([]);
  expect(second.state).toEqual({ steps: [expect.stringContaining('Waiting')], holds: false });
  await held.release();
  await held.release();
  await (await second.lock).release();
});

test('a suspended holder keeps the lock, and a killed one loses it', async () => {
  const holder = await startNode();
  const built = new URL('../../dist/host/lock.js', import.meta.url);
  await holder.ask(`import('${built}').then(async (lock) => kept.push(await lock.acquireHostLock()))`);
  process.kill(holder.pid, 'SIGSTOP');
  const next = contender();
  await next.waits();
  await setTimeout(700);
  expect(next.state.holds).toBe(false);
  await holder.end();
  await (await next.lock).release();
});

test('a child that outlives the release does not keep the lock', async () => {
  const held = await acquireHostLock();
  await startNode();
  await held.release();
  const next = contender();
  await (await next.lock).release();
  expect(next.state.steps).toEqual([]);
});

test('waiting can be interrupted', async () => {
  const held = await acquireHostLock();
  const controller = new AbortController();
  const waiting = contender(controller.signal);
  await waiting.waits();
  controller.abort(new Error('interrupted'));
  await expect(waiting.lock).rejects.toThrow('interrupted');
  await held.release();
});

test("other users can read the file, and its place does not follow the user's folders", async () => {
  const mask = process.umask(0o077);
  await (await acquireHostLock().finally(() => process.umask(mask))).release();
  expect(statSync(hostLockPath()).mode & 0o777).toBe(0o644);
  vi.stubEnv('AIGLAB_LOCK', '');
  vi.stubEnv('TMPDIR', scratchFolder());
  expect(hostLockPath()).toBe('/tmp/aiglab.lock');
});

test('a lock that cannot be made is an error of the environment, with a remedy', async () => {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, '');
  vi.stubEnv('AIGLAB_LOCK', join(file, 'host.lock'));
  await expect(acquireHostLock()).rejects.toMatchObject({
    exitCode: 3,
    remedy: expect.stringContaining('AIGLAB_LOCK'),
  });
});
