import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { compare, experiment, importFile, LabError, run, verify } from '../../lab/library/index.ts';
import { scriptedRuntime } from '../support/scripted-runtime.ts';
import { workspace } from '../support/workspace.ts';
import { measure, ONCE, paris, toy } from './support.ts';

test('progress counts the requests, and an abort while measuring gives a sealed run that resumes', async () => {
  const { folder: out, path } = workspace();
  const [controller, events] = [new AbortController(), []];
  const onProgress = (progress) => events.push(progress) && progress.done === 2 && controller.abort();
  const again = (options) =>
    run(path('smoke.yaml'), { ...ONCE, repetitions: 4 }, { out, runtimes: [toy()], ...options });

  const stopped = await again({ signal: controller.signal, onProgress });
  expect(events.at(0)).toEqual({ step: 'Repetition 1 of 4', done: 0, total: 4, unit: 'requests' });
  expect(stopped.status).toBe('interrupted');
  expect((await verify([stopped.folder], { source: stopped.runFolder })).ok).toBe(true);

  const resumed = await again({ resume: true });
  expect([resumed.status, resumed.extract.repetitions.length]).toEqual(['completed', 4]);
});

test("an abort before there is a result rejects with the signal's reason, and writes nothing", async () => {
  const { folder: out, path } = workspace();
  const reason = new Error('Enough');
  const options = { out, signal: AbortSignal.abort(reason) };
  const controller = new AbortController();
  const hanging = { ...toy(), open: () => new Promise(() => controller.abort(reason)) };
  for (const call of [
    () => run('quick', ONCE, options),
    () => experiment(path('none.yaml'), options),
    () => verify([out], options),
    () => compare([out], options),
    () => importFile(path('none.json'), options),
    () => run(path('smoke.yaml'), ONCE, { out, runtimes: [hanging], signal: controller.signal }),
  ])
    await expect(call()).rejects.toBe(reason);
  expect(existsSync(path('runs'))).toBe(false);
});

test('an experiment on two plug-ins gets a verdict, and its cells compare', async () => {
  const variants = { old: { runtime: 'plugin:toy' }, new: { runtime: 'plugin:other' } };
  const { folder: out, path } = workspace({
    'ab.yaml': { id: 'ab', workload: './smoke.yaml', variants, pairs: 2, warmups: 0 },
  });
  async function* lyon() {
    for await (const event of paris()) yield event.text === ' Paris.' ? { ...event, text: ' Lyon.' } : event;
  }
  const runtimes = [toy({ canSkipCache: true }), toy({ canSkipCache: true, generate: lyon }, 'other')];
  const result = await experiment(path('ab.yaml'), { out, runtimes });
  expect(result).toMatchObject({ status: 'completed', flipped: { new: { gained: [], lost: ['capital'] } } });
  expect(result.objections).toContain('new gives other outputs');

  const { ok, rows } = await compare([path('extracts')]);
  expect(ok).toBe(true);
  expect(rows.map(({ runtime }) => runtime).sort()).toEqual(['plugin:other', 'plugin:toy']);
  for (const { cautions } of rows) expect(cautions).toContain('plugged-in runtime');
});

test('two calls in one process take turns', async () => {
  const steps = [];
  const open = () => {
    steps.push('open');
    return { generate: paris, close: () => steps.push('close') };
  };
  await Promise.all([1, 2].map(() => measure({ runtimes: [{ ...toy(), open }] })));
  expect(steps).toEqual(['open', 'close', 'open', 'close']);
});

test.each([
  ['no paths', () => verify([]), /No list of paths/],
  ['a path in place of a list', () => compare('extracts'), /No list of paths/],
  ['an unknown axis', () => compare(['extracts'], { vary: 'runtimes' }), /no axis named "runtimes"/],
  ['a shard counted from 0', () => experiment('x.yaml', { shard: { index: 0, count: 2 } }), /no shard 0 of 2/],
  ['an unknown setting', () => run('quick', { runtime: 'native', thread: 2 }), /thread is not a known key/],
  ['a plug-in twice', () => measure({ runtimes: [toy(), toy()] }), /toy is given twice/],
  ['a name that is no id', () => measure({ runtimes: [toy({}, '../x')] }), /needs a name/],
  ['a plug-in without a version', () => measure({ runtimes: [{ ...toy(), version: 1 }] }), /needs a version/],
])('%s is a LabError', async (_, call, message) => {
  const error = await call().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(LabError);
  expect(error).toMatchObject({ code: 'bad_usage', message: expect.stringMatching(message) });
});

test('no option stands in for a built-in runtime', async () => {
  const [openRuntime, open] = [vi.fn(scriptedRuntime()), vi.fn()];
  const options = { settings: { runtime: 'native' }, runtimes: [{ name: 'native', version: '1', open }], openRuntime };
  await expect(measure(options)).rejects.toThrow('No model is named');
  expect([openRuntime.mock.calls, open.mock.calls]).toEqual([[], []]);
});
