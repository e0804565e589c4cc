import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LabError } from '../../lab/base/errors.ts';
import { gateOf } from '../../lab/experiment/gate.ts';
import { verify } from '../../lab/review/review.ts';
import { replayedMac } from '../support/replayed-mac.ts';
import { scriptedRuntime } from '../support/scripted-runtime.ts';
import { readJson, SMOKE } from '../support/workspace.ts';
import { builds, lab } from './support.ts';

describe('A/B', () => {
  test('finds a 10% gain under 5% drift, reports the drift, and publishes what verify can recompute', async () => {
    const { run, path } = lab(builds({ DECODE_MS: 0.1 / 1.1 }));
    const { experiment, folder } = await run();
    expect(experiment.comparisons).toMatchObject([
      {
        variant: 'new',
        metric: 'decode_tokens_per_s',
        verdict: 'better',
        ratio: expect.closeTo(1.1, 2),
        drift: { drifting: true, per_step: expect.closeTo(1 / 1.05 - 1, 2) },
      },
    ]);
    expect(experiment.outputs).toMatchObject([{ identical: true, compared: 6 }]);
    expect(gateOf(experiment).objections).toEqual([]);
    const { trials } = readJson(path('extracts', experiment.cells[1].run.run_id, 'detail.json')).record;
    expect(trials.map(({ pair }) => pair)).toEqual([null, 0, 1, 2, 3, 4, 5]);
    expect(await verify([folder], { source: path('runs') })).toMatchObject({ ok: true });
    expect(readFileSync(`${folder}/experiment.json`, 'utf8')).not.toMatch(/calls|\.\/engine|DRIFT/);
  });

  test('the same build is equivalent to itself, and a declared metric decides in its own direction', async () => {
    expect((await lab(builds()).run()).experiment.comparisons[0].verdict).toBe('equivalent');
    const metrics = { wait: { pattern: 'decode_ms=([\\d.]+)', unit: 'ms', direction: 'lower' } };
    const { experiment } = await lab(builds({ DECODE_MS: 0.12 }, { metrics, metric: 'wait' })).run();
    expect(experiment.comparisons).toMatchObject([
      { metric: 'wait', unit: 'ms', verdict: 'worse', ratio: expect.closeTo(1.2, 1) },
    ]);
  });

  test('a failed request costs its pair, and is exit 1', async () => {
    const { exitCode, stdout } = await lab(builds({}, { pairs: 4 })).cli(['--json'], { FAIL_AT: '5' });
    const { comparisons, errors } = JSON.parse(stdout);
    expect([exitCode, comparisons]).toMatchObject([1, [{ pairs: 3, verdict: 'insufficient' }]]);
    expect(Object.values(errors)).toEqual(['The command exited with 7: out of cheese']);
  });

  test('any verdict is exit 0, but a gate trips on a worse one and on other outputs', async () => {
    const { cli } = lab(builds({ DECODE_MS: 0.2, IDS: '1 2 9 4' }, { pairs: 4 }));
    expect((await cli()).exitCode).toBe(0);
    const { exitCode, stdout } = await cli(['--gate', '--resume']);
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(
      /failed: new is worse by more than 3.0% in decode_tokens_per_s; new gives\s+other\s+outputs/,
    );
    expect(stdout).toContain('first at token 3 of task capital in pair 1');
  });

  test('accuracy is judged on tasks, and those that flipped are listed privately', async () => {
    const tasks = Array.from({ length: 12 }, (_, at) => ({
      id: `t${at}`,
      prompt: `${at}`,
      check: { equals: 'right' },
    }));
    const { run, path } = lab(
      { runtime: 'native', variants: { q8: { top_k: 8 }, q4: { top_k: 4 } }, metric: 'success_rate', warmups: 0 },
      { 'smoke.yaml': { ...SMOKE, cache: 'warm', tasks } },
    );
    const reply = ({ messages, sampling }) => ({
      text: (sampling.top_k === 8 ? messages[0].content > 0 : messages[0].content < 3) ? 'right' : 'wrong',
    });
    const { experiment } = await run({ openRuntime: scriptedRuntime({ reply }) });
    expect(experiment.accuracy).toMatchObject([
      { tasks: 12, baseline_right: 11, variant_right: 3, gained: 1, lost: 9, p_value: 22 / 1024 },
    ]);
    expect([experiment.comparisons[0].verdict, gateOf(experiment).answer]).toEqual(['worse', 'failed']);
    expect(readJson(path('runs/x/flipped.json')).q4.gained).toEqual(['t0']);
  });

  test('a gate does not pass what could not be judged, nor an arm that has gone mute', async () => {
    const unjudged = await lab(builds({}, { metric: 'ttft_ms', pairs: 1 })).run();
    expect(gateOf(unjudged.experiment).objections).toEqual(['new could not be judged in ttft_ms']);
    const alone = await lab(builds({}, { skip: [{ variant: 'old' }], pairs: 1 })).run();
    expect(gateOf(alone.experiment).objections).toEqual(['new had no baseline to be judged against']);

    const tasks = ['a', 'b'].map((id) => ({ id, prompt: id }));
    const { run } = lab(
      { runtime: 'native', variants: { x: { top_k: 1 }, y: { top_k: 2 } }, pairs: 1 },
      { 'smoke.yaml': { ...SMOKE, cache: 'warm', tasks } },
    );
    const reply = ({ messages, sampling }) => ({
      text: sampling.top_k === 2 && messages[0].content === 'b' ? '' : 'answer',
    });
    const { experiment } = await run({ openRuntime: scriptedRuntime({ reply }) });
    expect(experiment.outputs).toMatchObject([{ identical: false, first_difference: { task_id: 'b', position: 0 } }]);
  });

  test('a binary that is rebuilt on the way fails its cells, and an unsupported setting only its own', async () => {
    const { run, path } = lab(builds({}, { pairs: 2, variants: { old: {}, odd: { spec: 4 } } }));
    const onProgress = ({ step }) => step.endsWith('repetition 1 of 2') && appendFileSync(path('engine'), '#\n');
    const { experiment, folder } = await run({ onProgress });
    expect(experiment.cells.map(({ status }) => status)).toEqual(['failed', 'unsupported']);
    expect((await verify([folder])).ok).toBe(true);
  });

  test('only one runtime is ever open', async () => {
    const events = [];
    const script = scriptedRuntime({ close: async () => events.push('close') });
    await lab({ runtime: 'native', variants: { a: {}, b: {} }, pairs: 2 }).run({
      openRuntime: (options) => events.push('open') && script(options),
    });
    expect(events.join(' ')).toMatch(/^(open close ?){5}$/);
  });
});

describe('sweeps', () => {
  test('what was not run is listed with its reason, has no figures, and trips a gate', async () => {
    const { run } = lab({
      runtime: 'native',
      matrix: { context: [64, 128, 256], sampling: ['greedy', 'coding'] },
      skip: [{ context: 256, sampling: 'coding' }],
      repetitions: 2,
      cache: 'warm',
    });
    const script = scriptedRuntime({
      reply: ({ sampling }, count) => ({
        text: `seed ${sampling.seed}`,
        usage: { prompt_cached_tokens: count > 1 ? 19 : 0 },
      }),
    });
    const tooLong = () => Promise.reject(new LabError('prompt_too_long', 'In /private/place.', ''));
    const openRuntime = async (options) => ({
      ...(await script(options)),
      ...(options.context === 64 && { admit: tooLong }),
    });
    const { experiment, folder } = await run({ openRuntime });
    expect(experiment.cells.map(({ status, figures }) => `${status} ${figures?.requests}`)).toEqual([
      ...['out_of_context undefined', 'out_of_context undefined'],
      ...['completed 2', 'completed 2', 'completed 2', 'skipped undefined'],
    ]);
    const [greedy, coding] = experiment.cells.slice(2);
    expect([greedy.texts, coding.texts]).toEqual([
      { distinct: 1, seed_reproduces: true },
      { distinct: 2, seed_reproduces: true },
    ]);
    expect(coding.figures.cold_ttft_ms).toBe(greedy.figures.cold_ttft_ms);
    expect([coding.figures.cold_ttft_ms, coding.figures.warm_ttft_ms]).toEqual([
      expect.any(Number),
      expect.any(Number),
    ]);
    expect(gateOf(experiment).objections).toHaveLength(2);
    expect(JSON.stringify(experiment)).not.toContain('private');
    expect((await verify([folder])).ok).toBe(true);
  });

  test('print as a pivoted table in Markdown, and as CSV; a dry run starts nothing', async () => {
    const { cli, path } = lab({
      ...builds(),
      pairs: 0,
      repetitions: 1,
      warmups: 0,
      matrix: { seed: [1, 2] },
      skip: [{ variant: 'new', seed: 2 }],
    });
    expect((await cli(['--dry-run'])).stdout).toMatch(/^Order +1 2 3,/m);
    expect([existsSync(path('calls')), existsSync(path('runs'))]).toEqual([false, false]);
    expect((await cli(['--format', 'markdown'])).stdout).toMatch(
      /\| +\| seed=1 \| seed=2 \|\n.*\n\| old \| [\d,]+ \| [\d,]+ \|\n\| new \| [\d,]+ \| skipped \|/,
    );
    const rows = (await cli(['--format', 'csv', '--resume'])).stdout.split('\n').map((row) => row.split(','));
    expect(rows.map((row) => row.slice(0, 4).join())).toEqual([
      'variant,seed,case,status',
      'old,1,,completed',
      'old,2,,completed',
      'new,1,,completed',
      'new,2,,skipped',
    ]);
    expect(rows.at(-1).slice(5).join('')).toBe('');
  });

  test('drift does not pose as an effect of depth', async () => {
    const { run } = lab({
      ...builds(),
      variants: undefined,
      pairs: 0,
      warmups: 0,
      repetitions: 2,
      matrix: { depth: [8, 16] },
    });
    const [near, far] = (await run()).experiment.cells.map(
      ({ figures }) => figures.cases[0].medians.decode_tokens_per_s,
    );
    // One after the other, the second would be 9% slower.
    expect(far / near).toBeCloseTo(1, 1.7);
  });

  test('a shard that gets no cell is no fault', async () => {
    const { experiment, folder } = await lab(builds()).run({ shard: { index: 2, count: 2 } });
    expect([experiment.cells, (await verify([folder])).ok]).toEqual([[], true]);
  });

  test('a mistyped program is refused before anything runs', async () => {
    const { run, path } = lab({ ...builds(), variants: { old: {}, new: { command: ['./missing'] } } });
    await expect(run()).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(/^new: Cannot run \.\/missing/),
    });
    expect(existsSync(path('calls'))).toBe(false);
  });
});

describe('resuming', () => {
  const interruptAt = (step) => {
    const controller = new AbortController();
    return { signal: controller.signal, onProgress: (progress) => progress.step.endsWith(step) && controller.abort() };
  };

  test('killed with -9 again and again, and with a torn line each time, it ends with every pair once and side by side', async () => {
    const { cli, path, calls } = lab(builds({ DECODE_MS: 0.05 }, { pairs: 4 }));
    // In a warm-up, in the first and the second repetition of a pair, and in the very last one.
    for (const at of [1, 4, 8, 13, 21]) {
      expect((await cli(['--resume'], { KILL_LAB_AT: String(at) })).signal).toBe('SIGKILL');
      appendFileSync(path('runs/x/journal.jsonl'), '{"type":"outcome","sl');
    }
    const { exitCode, stdout } = await cli(['--resume', '--json']);
    const { comparisons, resumptions, warnings } = JSON.parse(stdout);
    expect([exitCode, resumptions, comparisons]).toMatchObject([
      0,
      5,
      [{ pairs: 4, verdict: 'better', ratio: expect.closeTo(2, 1) }],
    ]);
    expect(warnings.new.join()).toContain('resumed');
    expect(calls()).toHaveLength(21 + 4);
    expect((await verify([path('extracts'), path('runs')], { source: path('runs') })).ok).toBe(true);
  });

  test('a cell in which every request failed is tried again', async () => {
    const { run } = lab({ ...builds({ FAIL_AT: 2 }), pairs: 0, repetitions: 1, warmups: 0 });
    const statuses = async (options) => (await run(options)).experiment.cells.map(({ status }) => status);
    expect(await statuses({})).toEqual(['completed', 'failed']);
    expect(await statuses({ resume: true })).toEqual(['completed', 'completed']);
  });

  test('Ctrl-C lists the unfinished cells as stopped, and the finished ones keep their runs', async () => {
    const { run, calls, path } = lab({ ...builds(), pairs: 0, repetitions: 2, warmups: 0 });
    const stopped = await run(interruptAt('old: repetition 2 of 2'));
    expect(stopped.experiment.cells.map(({ status }) => status)).toEqual(['stopped', 'completed']);
    const { experiment } = await run({ resume: true });
    expect(experiment.cells.map(({ status }) => status)).toEqual(['completed', 'completed']);
    expect(experiment.cells[1].run).toEqual(stopped.experiment.cells[1].run);
    expect(calls()).toHaveLength(4);

    await run();
    expect(readdirSync(path('runs')).filter((name) => name.startsWith('x'))).toHaveLength(2);
  });

  test.each([
    [/plan changed/, ({ write, path }) => write('x.yaml', { ...readJson(path('x.yaml')), pairs: 8 })],
    [/plan changed/, ({ write }) => write('smoke.yaml', { ...SMOKE, max_output_tokens: 9 })],
    [/binary changed/, ({ path }) => appendFileSync(path('engine'), '# rebuilt\n')],
    [/model changed/, ({ write }) => write('weights.bin', 'other')],
    [/input \(variable\) no longer/, ({ write }) => write('kernels/k.metal', 'other')],
    [/host's CPU changed/, () => ({ system: replayedMac() })],
  ])('is refused when the %s', async (message, change) => {
    const space = lab(builds({ KERNELS: './kernels' }, { model: './weights.bin' }), { 'weights.bin': 'weights' });
    mkdirSync(space.path('kernels'));
    space.write('kernels/k.metal', 'kernel');
    await space.run(interruptAt('repetition 2 of 6'));
    const before = space.calls().length;
    await expect(space.run({ resume: true, ...change(space) })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(message),
    });
    expect(space.calls()).toHaveLength(before);
  });
});
