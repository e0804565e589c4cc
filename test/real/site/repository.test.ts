// The workflow's own commands, in a shell. GitHub's actions are stood in for by copying folders.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadWorkload } from '../../../lab/workloads/load.ts';
import { addResult } from '../../site/support.ts';
import { aiglab } from '../../support/cli.ts';
import { outcome, request, trial } from '../../support/records.ts';
import { scratchFolder } from '../../support/scratch.ts';

const TITLE = `It's "ours": $(touch ran)`;
const [workspace, temporary] = [scratchFolder(), scratchFolder()];
const [base, submission] = ['base', 'submission'].map((name) => join(workspace, name));
const { digest } = await loadWorkload('standard@1.0.0');

async function submit(id: string, tokens: number) {
  const folder = await addResult(scratchFolder(), id, {}, (own) => {
    const answer = (index) =>
      request({ prompt_tokens: 512, completion_tokens: tokens, chunks: tokens, ttft_ms: 210 + tokens + index / 7 });
    own.trials = [-1, 0, 1, 2, 3, 4].map((index) =>
      trial(index, { outcomes: [outcome({ task_id: 'story', requests: [answer(index)] })] }),
    );
    Object.assign(own.workload, { id: 'standard', version: '1.0.0', definition_sha256: digest });
    Object.assign(own.config, { context: 768, max_output_tokens: tokens, warmups: 1, repetitions: 5 });
  });
  expect((await aiglab(['pack', folder, '--out', join(submission, 'results', `${id}.tgz`)])).exitCode).toBe(0);
}

async function runJob(job: string, cwd: string, { installs = false } = {}) {
  const { steps } = parse(readFileSync(join(base, '.github/workflows/results.yaml'), 'utf8')).jobs[job];
  const GITHUB_PATH = join(temporary, 'path');
  rmSync(join(temporary, 'site'), { recursive: true, force: true });
  for (const { name, run, env } of steps.filter((step) => step.run && (installs || step.name !== 'Install aiglab'))) {
    const added = existsSync(GITHUB_PATH) ? [readFileSync(GITHUB_PATH, 'utf8').trim()] : [];
    const PATH = [...added, process.env.PATH].join(delimiter);
    const options = { cwd, all: true, reject: false, env: { ...env, PATH, GITHUB_PATH, RUNNER_TEMP: temporary } };
    const { failed, all } = await execa('bash', ['-eo', 'pipefail', '-c', run], options);
    if (failed) return `${name}: ${all}`;
  }
  return 'passed';
}

test('a new repository accepts the standard suite, refuses a shortened one, and publishes', async () => {
  expect((await aiglab(['init-repo', base, '--title', TITLE])).exitCode).toBe(0);
  cpSync(base, submission, { recursive: true });
  expect(await runJob('verify', workspace, { installs: true })).toBe('passed');

  await submit('honest', 128);
  expect(await runJob('verify', workspace)).toBe('passed');

  await submit('short', 2);
  writeFileSync(join(submission, 'policy.yaml'), 'min_repetitions: 1\n');
  writeFileSync(join(submission, 'results', 'stray.zip'), 'PK');
  const refusal = await runJob('verify', workspace);
  expect(refusal).toContain('a request has 2 output tokens, and must have 128');
  expect(refusal).toContain('stray.zip');

  cpSync(join(submission, 'results'), join(base, 'results'), { recursive: true });
  expect(await runJob('build', base)).toBe('passed');
  const read = (name) => readFileSync(join(temporary, 'site', name), 'utf8');
  expect(read('index.html')).toContain('$(touch ran)</h1>');
  expect([read('index.html'), read('left-out.html')]).toEqual([
    expect.stringContaining('<b>1</b> verified result<'),
    expect.stringContaining('results/short.tgz'),
  ]);
});

test('files that are there already are kept', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'README.md'), 'mine');
  const { kept, written } = JSON.parse((await aiglab(['init-repo', folder, '--json'])).stdout);
  expect([kept, written.length, readFileSync(join(folder, 'README.md'), 'utf8')]).toEqual([['README.md'], 7, 'mine']);
});
