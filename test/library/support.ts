import { setTimeout } from 'node:timers/promises';
import { run } from '../../lab/library/index.ts';
import { workspace } from '../support/workspace.ts';

export const ONCE = { runtime: 'plugin:toy', warmups: 0, repetitions: 1 };

export async function* paris() {
  for (const text of ['It', ' is', ' Paris.']) {
    await setTimeout(1);
    yield { type: 'chunk', text };
  }
  yield { type: 'done', reason: 'stop', usage: { prompt_tokens: 20, completion_tokens: 3 } };
}

export const toy = (session = {}, name = 'toy') => ({
  name,
  version: '1.2',
  open: () => ({ generate: paris, ...session }),
});

/** One repetition of `smoke.yaml`, which `files` may replace, on a plug-in with this session. */
export async function measure({ session = {}, settings = {}, files = {}, ...options } = {}) {
  const { folder: out, path } = workspace(files);
  const result = await run(path('smoke.yaml'), { ...ONCE, ...settings }, { out, runtimes: [toy(session)], ...options });
  const outcomes = result.detail.record.trials.flatMap((trial) => trial.outcomes);
  return { ...result, out, outcomes, findings: result.detail.analysis.findings.map(({ code }) => code) };
}
