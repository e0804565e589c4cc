import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { synthesizeModel } from '../../../lab/models/synth/synthesize.ts';
import { aiglab } from '../../support/cli.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { readJson } from '../../support/workspace.ts';

const ONCE = ['--depth', '0', '--repetitions', '1', '--threads', '1', '--json'];

test('with no runtime named, a bench starts those that are installed, and each does the same work', async () => {
  const cwd = scratchFolder();
  await synthesizeModel({ shape: 'tiny', out: join(cwd, 'tiny.gguf') });
  const env = { PATH: [dirname(realProgram('llama', 'llama-server')), process.env.PATH].join(delimiter) };
  const { exitCode, stdout, stderr } = await aiglab(['bench', '--model', 'tiny.gguf', ...ONCE], { cwd, env });
  expect(exitCode, stderr).toBe(0);
  const wanted = ({ runtime }) => ['native', 'llama-server'].includes(runtime);
  expect(JSON.parse(stdout).configurations.filter(wanted)).toMatchObject(
    ['native', 'llama-server'].map((runtime) => ({
      runtime,
      ratios: { runtime: expect.any(Number) },
      tests: [{ prefill_tokens_per_s: expect.any(Number), cold_ttft_ms: expect.any(Number) }],
    })),
  );
  for (const { run } of readJson(cwd, 'extracts', 'bench', 'experiment.json').cells) {
    const [request] = readJson(cwd, 'extracts', run.run_id, 'detail.json').record.trials[1].outcomes[0].requests;
    expect([request.prompt_tokens, request.completion_tokens]).toEqual([512, 128]);
  }
});

test('quality is joined to the files that were timed', async () => {
  const cwd = scratchFolder();
  for (const quant of ['Q8_0', 'Q4_0'])
    await synthesizeModel({ shape: 'tiny', out: join(cwd, `${quant}.gguf`), quant });
  const flags = ['--model', 'Q8_0.gguf', 'Q4_0.gguf', '--reference', 'Q8_0.gguf', '--runtime', 'native', ...ONCE];
  const { exitCode, stdout, stderr } = await aiglab(['bench', ...flags], { cwd });
  expect(exitCode, stderr).toBe(0);
  const { configurations, choices } = JSON.parse(stdout);
  expect(configurations[0].quality.is_reference).toBe(true);
  expect(configurations[1].quality.kl.low).toBeGreaterThan(0);
  expect(choices[0].why.join()).toContain('the closest to the reference');
});
