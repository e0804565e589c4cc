import { readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { LabError } from '../../lab/base/errors.ts';
import { runBench } from '../../lab/bench/bench.ts';
import { secondsPerRepetition } from '../../lab/bench/estimate.ts';
import { checkedSettings } from '../../lab/bench/options.ts';
import { dryOutline } from '../../lab/bench/outline.ts';
import { planBench } from '../../lab/bench/plan.ts';
import { synthesizeModel } from '../../lab/models/synth/synthesize.ts';
import { verify } from '../../lab/review/review.ts';
import { aiglab } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { scriptedRuntime } from '../support/scripted-runtime.ts';
import { readJson } from '../support/workspace.ts';

const models = scratchFolder();
const [q8, q4] = ['q8.gguf', 'q4.gguf'].map((name) => join(models, name));

beforeAll(async () => {
  await synthesizeModel({ shape: 'tiny', out: q8, quant: 'Q8_0' });
  await synthesizeModel({ shape: 'tiny', out: q4, quant: 'Q4_0' });
});

test('one command measures every combination with exact lengths, and names first what cannot run', async () => {
  const cwd = scratchFolder();
  const flags = ['--runtime', 'native,vllm', '--depth', '16k,0,64', '--repetitions', '1', '--threads', '1', '--json'];
  flags.push('--publish', 'tokens');
  const { exitCode, stdout, stderr } = await aiglab(['bench', '--model', q8, q4, ...flags], { cwd });
  expect(exitCode, stderr).toBe(0);
  const [before] = stderr.split('warm-up');
  expect(before).toMatch(/Cannot run +native at depth 16k: The suite needs[\s\S]*vllm: [\s\S]*Estimate +about \d+ s/);

  const { configurations, suite } = JSON.parse(stdout);
  expect(suite).toEqual({ id: 'standard', version: '1.0.0' });
  expect(configurations.map(({ quantization, runtime, status }) => `${quantization} ${runtime} ${status}`)).toEqual([
    'Q8_0 native partial',
    'Q8_0 vllm not_run',
    'Q4_0 native partial',
    'Q4_0 vllm not_run',
  ]);
  const measured = {
    decode_tokens_per_s: expect.any(Number),
    prefill_tokens_per_s: expect.any(Number),
    cold_ttft_ms: expect.any(Number),
  };
  expect(configurations[2].tests).toMatchObject([
    { depth: 0, ...measured },
    { depth: 64, ...measured },
    { depth: 16_384, status: 'out_of_context', decode_tokens_per_s: null },
  ]);
  expect(JSON.stringify(configurations)).not.toMatch(/model-\d|\.gguf/);

  const { cells } = readJson(cwd, 'extracts', 'bench', 'experiment.json');
  for (const { run, axes } of cells.filter((cell) => cell.run)) {
    const { record } = readJson(cwd, 'extracts', run.run_id, 'detail.json');
    expect(record.transcripts).toHaveLength(1);
    const requests = record.trials.flatMap(({ outcomes }) => outcomes[0].requests);
    const lengths = requests.map((own) => [own.prompt_tokens, own.prompt_cached_tokens, own.completion_tokens]);
    expect(lengths).toEqual(Array(2).fill([512 + axes.depth, 0, 128]));
  }
  expect((await verify([join(cwd, 'extracts')])).ok).toBe(true);
});

describe('with a scripted runtime', () => {
  const settings = { models: [q8, q4], runtimes: ['native'], depths: [0], repetitions: 2 };

  test('an interrupted bench shows what is done, and resuming sends only the rest', async () => {
    const [out, stop] = [scratchFolder(), new AbortController()];
    const onProgress = ({ step }) => /Q4_0.*repetition 2/.test(step) && stop.abort();
    const first = await runBench(settings, { out, signal: stop.signal, onProgress, openRuntime: scriptedRuntime() });
    expect([first.status, ...first.comparison.configurations.map(({ status }) => status)]).toEqual([
      'interrupted',
      'completed',
      'not_run',
    ]);

    const steps = [];
    const second = await runBench(settings, {
      out,
      resume: true,
      onProgress: ({ step }) => steps.push(step),
      openRuntime: scriptedRuntime(),
    });
    expect(second.status).toBe('completed');
    expect(steps.filter((step) => /Q8_0.*(warm-up|repetition)|repetition 1/.test(step))).toEqual([]);
    expect(second.outline.configurations.map(({ estimated_s }) => estimated_s === null)).toEqual([true, false]);
  });

  test('a runtime that dies on one file is named, is not tried twice, and costs the other file nothing', async () => {
    const open = scriptedRuntime();
    let tries = 0;
    const openRuntime = (options) => {
      if (options.settings.model === q4) return open(options);
      tries++;
      throw new LabError('runtime_gone', 'It exited with 1.', 'Check it.');
    };
    const { status, outline, comparison } = await runBench(settings, { out: scratchFolder(), openRuntime });
    expect([status, tries, outline.cannot_run.map(({ message }) => message)]).toEqual([
      'failed',
      1,
      ['It exited with 1.'],
    ]);
    expect(comparison.configurations.map((own) => own.status)).toEqual(['not_run', 'completed']);
  });

  test('the estimate leaves out what happens only once, such as building the engine', async () => {
    const [open, now] = [scriptedRuntime(), performance.now.bind(performance)];
    let skipped = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skipped);
    onTestFinished(() => clock.mockRestore());
    const openRuntime = (options) => {
      for (const [step, seconds] of [
        ['Building', 1000],
        ['Loading', 100],
      ]) {
        options.onProgress({ step });
        skipped += seconds * 1000;
      }
      return open(options);
    };
    const { outline } = await runBench({ ...settings, models: [q8] }, { out: scratchFolder(), openRuntime });
    expect(Math.round(outline.estimated_s / 100)).toBe(1);
  });

  test('if its one configuration cannot start, the cause comes first, with a remedy that a bench can follow', async () => {
    const openRuntime = () => Promise.reject(new LabError('network', 'It is down.', 'Use --launch.'));
    await expect(runBench({ ...settings, models: [q8] }, { out: scratchFolder(), openRuntime })).rejects.toMatchObject({
      message: 'It is down.',
      remedy: expect.stringContaining('A bench needs no --launch'),
    });
  });

  test('a mistyped reference stops it before anything is measured', async () => {
    const out = scratchFolder();
    const running = runBench(
      { ...settings, reference: join(models, 'absent.gguf') },
      { out, openRuntime: scriptedRuntime() },
    );
    await expect(running).rejects.toThrow('absent.gguf');
    expect(readdirSync(out)).toEqual([]);
  });
});

test('the plan repeats deep prompts less often, and the estimate grows faster than the depth', async () => {
  const { cells } = await planBench(checkedSettings({ models: [q8], runtimes: ['native'] }));
  expect(cells.map(({ config }) => [config.depth, config.repetitions])).toEqual([
    [0, 6],
    [4096, 3],
  ]);
  const pace = { startSeconds: 0, secondsPerPromptToken: 0.001, secondsPerOutputToken: 0.01, doublingContext: 4608 };
  // 4,608 tokens at 1.5 ms, 128 at 20 ms, and the pause between requests.
  expect(secondsPerRepetition(cells[1], pace)).toBeCloseTo(6.912 + 2.56 + 0.1);
});

test("a server's name for a model stays private, unless it is to be published", async () => {
  const settings = { models: ['acme/secret'], runtimes: ['openai'], url: 'http://127.0.0.1:1' };
  const nameWith = async (publish) => (await planBench(checkedSettings({ ...settings, publish }))).cells[0].axes.model;
  expect([await nameWith([]), await nameWith(['model'])]).toEqual(['model-1', 'acme/secret']);
});

test("a folder is never taken for a server's model, though it is named without a slash", async () => {
  const checkpoint = scratchFolder();
  writeFileSync(join(checkpoint, 'config.json'), '{}');
  const cwd = process.cwd();
  onTestFinished(() => process.chdir(cwd));
  const planOf = (folder) => {
    process.chdir(dirname(folder));
    return planBench(checkedSettings({ models: [basename(folder)], runtimes: ['llama-server'] }));
  };
  await expect(planOf(models)).rejects.toMatchObject({ remedy: expect.stringContaining('*.gguf') });
  expect((await planOf(checkpoint)).cells[0].settings).toMatchObject({ launch: true });
});

test('a dry run names what cannot run, for a model that is not downloaded too', async () => {
  const plan = await planBench(
    checkedSettings({ models: ['acme/absent', 'qwen2.5:7b'], runtimes: ['native'], depths: [0] }),
  );
  const { configurations, cannot_run } = await dryOutline(plan);
  expect(configurations.map(({ model, depths }) => [model, depths])).toEqual([
    ['absent', [0]],
    ['qwen2.5:7b', []],
  ]);
  expect(cannot_run[0].message).toContain('only a server knows');
});

test.each([
  [{ publish: ['token'] }, 'Did you mean "tokens"?'],
  [{ runtimes: ['lama-server'] }, 'Did you mean "llama-server"?'],
  [{ runtimes: ['native', 'ollama'], url: 'http://127.0.0.1:1' }, 'Name its runtime'],
  [{ depths: Array.from({ length: 1001 }, (_, at) => at) }, 'Drop values'],
])('%# a wrong choice is refused with a remedy', (given, remedy) => {
  expect(() => checkedSettings({ models: [q8], ...given })).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining(remedy) }),
  );
});
