import { expect, test } from 'vitest';
import { planExperiment } from '../../../lab/experiment/plan/plan.ts';
import { verify } from '../../../lab/library/index.ts';
import { runWorkload } from '../../../lab/measure/run.ts';
import { cacheOf } from '../../../lab/record/cache.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { scriptedRuntime } from '../../support/scripted-runtime.ts';
import { workspace } from '../../support/workspace.ts';

const PROMPT = 'What is the capital of France?';
const FILES = {
  'prompts.jsonl': JSON.stringify({ prompt: PROMPT }),
  'warm.yaml': { id: 'mine', version: '1.0.0', cache: 'warm', dataset: { file: 'prompts.jsonl' } },
};
const WITH_SWITCH = { runtime: 'llama-server', url: 'http://127.0.0.1:1' };
const WITHOUT = { runtime: 'openai', url: 'http://127.0.0.1:1' };

/** Runs on a runtime that has every prompt which it has seen in its cache, starting with `seen`. */
async function run(file, settings, seen = []) {
  const hasSwitch = settings.runtime === 'llama-server';
  const cached = [];
  const openRuntime = scriptedRuntime({
    promptCache: hasSwitch ? 'switchable' : 'always',
    reply({ messages: [{ content }], reusePrefix }) {
      cached.push(seen.includes(content) && (reusePrefix || !hasSwitch) ? 19 : 0);
      seen.push(content);
      return { usage: { prompt_cached_tokens: cached.at(-1) } };
    },
  });
  const { detail, folder } = await runWorkload(workspace(FILES).path(file), settings, {
    out: scratchFolder(),
    openRuntime,
  });
  expect((await verify([folder])).ok).toBe(true);
  return {
    cache: detail.record.workload.cache,
    cached,
    sent: openRuntime.requests.map(({ messages }) => messages[0].content),
  };
}

test('where the cache has a switch, repeated prompts are read anew, and as they are written', async () => {
  expect(await run('prompts.jsonl', { ...WITH_SWITCH, warmups: 1, repetitions: 2 })).toEqual({
    cache: 'cold',
    cached: [0, 0, 0],
    sent: [PROMPT, PROMPT, PROMPT],
  });
});

test('so is a prompt that an earlier run left with the server', async () => {
  expect(await run('prompts.jsonl', WITH_SWITCH, [PROMPT])).toEqual({ cache: 'cold', cached: [0], sent: [PROMPT] });
});

test.each([{ repetitions: 2 }, { warmups: 1 }, { concurrency: 2 }])(
  'without a switch, %j gives each an opening',
  async (more) => {
    const opened = expect.stringMatching(/^\[\d{8}\] What/);
    expect(await run('prompts.jsonl', { ...WITHOUT, ...more })).toEqual({
      cache: 'cold',
      cached: [0, 0],
      sent: [opened, opened],
    });
  },
);

test('without a switch, a prompt that is sent once keeps its text', async () => {
  expect(await run('prompts.jsonl', WITHOUT)).toEqual({ cache: 'warm', cached: [0], sent: [PROMPT] });
});

test('a workload that asks for a warm cache gets it', async () => {
  expect(await run('warm.yaml', { ...WITH_SWITCH, repetitions: 2 })).toMatchObject({ cache: 'warm', cached: [0, 19] });
});

test.each([
  ['cold', { ...WITH_SWITCH, variants: { a: {}, b: { temperature: 1 } } }],
  ['cold', { ...WITHOUT, matrix: { temperature: [0, 1] } }],
  ['warm', { ...WITHOUT, matrix: { model: ['a', 'b'] } }],
  ['warm', { ...WITH_SWITCH, cache: 'warm', matrix: { temperature: [0, 1] } }],
])('the cells of an experiment are %s with %j', async (cache, definition) => {
  const { path } = workspace({ ...FILES, 'experiment.yaml': { id: 'mine', workload: 'prompts.jsonl', ...definition } });
  expect((await planExperiment(path('experiment.yaml'))).cells.map(cacheOf)).toEqual([cache, cache]);
});
