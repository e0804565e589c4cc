import { expect, test } from 'vitest';
import { dryRun } from '../../lab/cli/views/dry-run.ts';
import { pivotRows } from '../../lab/cli/views/sweep.ts';
import { knownObstacles } from '../../lab/experiment/plan/obstacles.ts';
import { planExperiment } from '../../lab/experiment/plan/plan.ts';
import { synthesizeModel } from '../../lab/models/synth/synthesize.ts';
import { compare } from '../../lab/report/compare/compare.ts';
import { scriptedRuntime } from '../support/scripted-runtime.ts';
import { lab } from './support.ts';

const ONCE = { model: 'org/name', warmups: 0, repetitions: 1 };

test('launch: true keeps the cells of a runtime that the lab always starts', async () => {
  const { run } = lab({ ...ONCE, launch: true, matrix: { runtime: ['native', 'llama-server'] } });
  const { experiment } = await run({ openRuntime: scriptedRuntime() });
  expect(experiment.cells.map(({ status }) => status)).toEqual(['completed', 'completed']);
});

test('a dry run names the cells that cannot run, and so does a real one before it measures', async () => {
  const { path, run } = lab({
    ...ONCE,
    spec: 4,
    context: 512,
    matrix: { runtime: ['native', 'ollama'], depth: [0, 1024] },
  });
  const plan = await planExperiment(path('x.yaml'));
  const { json, text } = dryRun(plan, await knownObstacles(plan));
  expect(json.cells.map(({ cannot_run }) => cannot_run)).toEqual([
    null,
    'It needs at least 1032 tokens of context, and the context is 512.',
    ...Array(2).fill('--spec has no effect on the ollama runtime.'),
  ]);
  expect(text).toMatch(/Cannot run +native at depth 1k: It needs[\s\S]*ollama: --spec has no effect/);

  const events = [];
  const onProgress = ({ unit }) => unit === 'requests' && events.push('measuring');
  await run({ openRuntime: scriptedRuntime(), onProgress, onReady: ({ length }) => events.push(length) });
  expect(events.slice(0, 2)).toEqual([3, 'measuring']);
});

test('files in a matrix go by the names in their headers', async () => {
  const { path } = lab({ runtime: 'native', matrix: { model: ['a.gguf', 'b.gguf', 'c.gguf'] } });
  for (const [name, quant] of [
    ['a', 'Q8_0'],
    ['b', 'Q4_0'],
    ['c', 'Q4_0'],
  ])
    await synthesizeModel({ shape: 'tiny', out: path(`${name}.gguf`), quant });
  const names = (await planExperiment(path('x.yaml'))).cells.map(({ axes }) => axes.model);
  expect(names).toEqual(
    [/tiny.* Q8_0$/i, /tiny.* Q4_0 \(2\)$/i, /tiny.* Q4_0 \(3\)$/i].map((name) => expect.stringMatching(name)),
  );
});

test('a sweep of a setting has ratios along it, and its table turns to fit a narrow terminal', async () => {
  const { run, path } = lab({ ...ONCE, runtime: 'native', matrix: { seed: [1, 2], threads: [1, 2, 3, 4] } });
  const { experiment } = await run({ openRuntime: scriptedRuntime() });
  expect([100, 40, 20].map((width) => pivotRows(experiment, 'tokens/s', width)[0].length - 1)).toEqual([4, 2, 1]);
  const { axes, rows } = await compare([path('extracts')]);
  expect(axes).toContainEqual({ name: 'threads', baseline: '1' });
  expect(rows.map(({ along }) => along.threads.ratio)).toEqual([null, 1, 1, 1, null, 1, 1, 1]);
});
