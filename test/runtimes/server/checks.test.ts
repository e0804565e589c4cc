import { expect, test } from 'vitest';
import { realSystem } from '../../../lab/host/system.ts';
import { checksOf } from '../../../lab/runtimes/server/checks.ts';
import { NOWHERE } from '../../../lab/runtimes/server/locate.ts';
import { BLIND } from '../../../lab/runtimes/server/subject.ts';
import { servingProcess } from '../../../lab/runtimes/serving-process.ts';
import { replayedMac } from '../../support/replayed-mac.ts';

/** The checks of a server that shows nothing of itself but `sight`. */
function checksWith(sight, subject = {}) {
  const seen = { sight: { ...BLIND, ...sight }, location: NOWHERE };
  const baseline = { ...seen, identity: { model: { digest: null } } };
  const evidence = { baseline, previous: seen, before: seen, after: seen, requests: [], clients: 'not_reported' };
  return checksOf(evidence, { subject: { model: {}, ...subject }, config: { context: 512 }, system: realSystem });
}

test('of a server that shows nothing, no check passes', async () => {
  expect(Object.values(await checksWith({}))).not.toContain('passed');
  expect((await checksWith({ context: 512 })).effective_context).toBe('passed');
});

test.each([
  [100, 'process_unknown'],
  [101, 'other_artifact'],
])('a far server that states %i bytes of weights, for a file with 100, is %s', async (weightBytes, code) => {
  const requested = { identity: { digest: null }, info: { weightBytes: 100 } };
  expect((await checksWith({}, { requested, weightBytes })).serving_requested_artifact).toBe(code);
});

test("a process that has taken over the server's id is a reload", async () => {
  let started = 'Fri Jan  2 03:04:05 2026';
  const system = { ...replayedMac(), run: async () => ({ stdout: `S ${started}` }) };
  const serving = await servingProcess(process.pid, system);
  expect(await serving.checkIsSame()).toBe('passed');
  started = 'Fri Jan  2 03:09:00 2026';
  expect(await serving.checkIsSame()).toBe('reloaded');
});
