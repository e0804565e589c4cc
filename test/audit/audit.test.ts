import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test, vi } from 'vitest';
import { audit as auditWith, compare, verify } from '../../lab/library/index.ts';
import { modelsPath, saveRecord } from '../../lab/models/cache.ts';
import { addResult, built, textOf } from '../site/support.ts';
import { TEST_CACHE } from '../support/cache.ts';
import { aiglab, CLI } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { workspace } from '../support/workspace.ts';
import { copyOf, editJson, forge } from '../verify/support.ts';
import { claiming, codesOf, measure, STORIES, tinyModel } from './support.ts';

const audit = (path, options = {}) => auditWith(path, { threads: 1, ...options });
const publishing = { workload: { ...STORIES, publish: true }, settings: { publish: ['tokens'] } };
const [eightBit, fourBit] = [await tinyModel(), await tinyModel({ quant: 'Q4_0' })];
const honest = await measure(eightBit, publishing);
const swapped = await measure(fourBit, {
  ...publishing,
  openRuntime: claiming(() => honest.detail.record.identity.model),
});

test('4-bit weights that pass for the 8-bit file verify, and fail the audit', async () => {
  expect((await verify([swapped.folder])).ok).toBe(true);
  const { exitCode, stdout } = await aiglab(['audit', swapped.folder, '--model', eightBit, '--threads', '1', '--json']);
  const result = JSON.parse(stdout);
  expect([exitCode, ...codesOf(result)]).toEqual([1, 'inconsistent', 'beyond_noise']);
  expect(result.evidence.answers.map(({ source }) => source)).toEqual(Array(4).fill('pieces'));
  expect(result.weights.digest).toBe(result.claimed_digest);
});

test('the weights that did write them are refused for their digest, and are consistent once allowed', async () => {
  await expect(audit(swapped.folder, { model: fourBit })).rejects.toMatchObject({ exitCode: 2 });
  const result = await audit(swapped.folder, { model: fourBit, allowOtherWeights: true });
  expect(result).toMatchObject({ verdict: 'consistent', evidence: { tokens: 400, not_top: 0 } });
  expect(result.weights.digest).not.toBe(result.claimed_digest);
});

test('a private run names its own file, and an extract of a local file needs --model', async () => {
  const { exitCode, stdout } = await aiglab(['audit', dirname(honest.runFolder), '--threads', '1']);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^Consistent.*400 distinct, from 4 answers.*not the timings/s);
  await expect(audit(honest.folder)).rejects.toThrow('not in the cache');
  await expect(audit(honest.folder, { tokens: 0 })).rejects.toThrow('--tokens cannot be 0');
});

test('a true digest under the name of another quantisation is inconsistent', async () => {
  const { runFolder } = await measure(fourBit, { openRuntime: claiming((own) => ({ ...own, quantization: 'Q8_0' })) });
  expect(codesOf(await audit(runFolder))).toEqual(['inconsistent', 'mislabelled', 'within_noise']);
});

test('conversations, filler, depth and lanes are rebuilt, and a private extract has no tokens', async () => {
  const tasks = [
    { id: 'chat', prompt: 'Hello.', follow_ups: [{ prompt: 'Go on.' }] },
    { id: 'sized', prompt: 'Sum it up.', prompt_tokens: 150 },
    { id: 'system', prompt: 'Count.', system: 'Be brief.' },
  ];
  const settings = { depth: 60, concurrency: 2, context: 1024, max_output_tokens: 20 };
  const { runFolder, folder } = await measure(eightBit, { workload: { ...STORIES, tasks }, settings });
  const { evidence } = await audit(runFolder);
  expect(evidence).toMatchObject({ not_top: 0 });
  expect(evidence.skipped).toEqual({});
  expect(new Set(evidence.answers.map(({ task_id, turn }) => `${task_id} ${turn}`)).size).toBe(4);
  const { exitCode, stdout } = await aiglab(['audit', folder, '--json']);
  expect([exitCode, ...codesOf(JSON.parse(stdout))]).toEqual([4, 'inconclusive', 'no_tokens']);
});

test('repetitions of one answer count once', async () => {
  const workload = { ...STORIES, cache: 'warm', tasks: STORIES.tasks.slice(0, 1) };
  const result = await audit((await measure(eightBit, { workload, settings: { repetitions: 5 } })).runFolder);
  expect([result.evidence.tokens, ...codesOf(result)]).toEqual([100, 'inconclusive', 'too_few_tokens']);
});

test('a sampled run is inconclusive, and needs no weights to be so', async () => {
  const settings = { publish: ['tokens'], temperature: 0.7, max_output_tokens: 2 };
  const { folder } = await measure(eightBit, { workload: 'quick', settings });
  expect(codesOf(await audit(folder))).toEqual(['inconclusive', 'sampled']);
});

test('prompts that are not the recorded ones are never scored, and an edited answer does not verify', async () => {
  const copy = copyOf(swapped.folder);
  const edit = ({ record }) => {
    for (const [at, { turns }] of record.transcripts.entries()) {
      Object.assign(turns[0], at === 0 ? { filler: { depth: 2 ** 40 } } : { opening: '[00000000] ' });
    }
  };
  editJson(join(copy, 'detail.json'), edit);
  await expect(audit(copy, { model: eightBit })).rejects.toMatchObject({ code: 'verification_failed' });
  await forge(copy, 'detail.json', edit);
  const result = await audit(copy, { model: eightBit });
  expect(codesOf(result)).toEqual(['inconclusive', 'prompt_not_rebuilt', 'too_few_tokens']);
});

test('an architecture that the engine lacks is inconclusive', async () => {
  const model = join(scratchFolder(), 'other.gguf');
  writeFileSync(model, readFileSync(eightBit, 'latin1').replaceAll('llama', 'gemma'), 'latin1');
  const result = await audit(honest.runFolder, { model, allowOtherWeights: true });
  expect(codesOf(result)).toEqual(['inconclusive', 'cannot_run']);
});

describe('a policy that requires an audit', () => {
  const policy = workspace({ 'policy.yaml': { require_audit: 'cached' } }).path('policy.yaml');
  const verdicts = async (...paths) =>
    (await verify(paths, { policy })).results.map(({ ok, audit: own }) => [ok, ...codesOf(own)]);

  test('is never met in the one-file verifier, which has no engine', async () => {
    const args = [join(CLI, '../../aiglab-verify.mjs'), honest.folder, '--policy', policy];
    const { exitCode, stdout } = await execa(process.execPath, args, { reject: false });
    expect([exitCode, stdout]).toEqual([1, expect.stringContaining('no engine to audit with')]);
  });

  test('audits here, accepts only what is consistent, and remembers what it scored', async () => {
    const cache = scratchFolder();
    for (const name of readdirSync(TEST_CACHE).filter((own) => own.startsWith('engine'))) {
      symlinkSync(join(TEST_CACHE, name), join(cache, name));
    }
    vi.stubEnv('AIGLAB_CACHE', cache);
    expect(await verdicts(honest.folder)).toEqual([[false, 'inconclusive', 'no_weights']]);
    // A site that only asks for audits keeps what it cannot judge, and says so.
    const unjudged = await built([honest.folder], { audit: true });
    expect(unjudged).toMatchObject({
      results: 1,
      audits: { consistent: 0, inconclusive: [{ reasons: [{ code: 'no_weights' }] }] },
    });

    mkdirSync(modelsPath());
    copyFileSync(eightBit, modelsPath('tiny.gguf'));
    const sha256 = honest.extract.artifact_digest.slice('sha256:'.length);
    await saveRecord([['tiny', 'main', 'Q8_0']], { path: 'tiny.gguf', sha256, source: null });
    const expected = [
      [true, 'consistent', 'within_noise'],
      [false, 'inconsistent', 'beyond_noise'],
    ];
    expect(await verdicts(honest.folder, swapped.folder)).toEqual(expected);

    rmSync(modelsPath(), { recursive: true });
    expect(await verdicts(honest.folder, swapped.folder)).toEqual(expected);
    const { rejected } = await compare([honest.folder, swapped.folder], { policy });
    expect(rejected).toEqual([expect.objectContaining({ message: expect.stringContaining('audit is inconsistent') })]);

    const made = await built([honest.folder, swapped.folder, await addResult(scratchFolder(), 'silent')], {
      audit: true,
    });
    expect(made).toMatchObject({
      ok: false,
      audits: { consistent: 1, inconclusive: [], without_tokens: 1 },
      rejected: [{ path: swapped.folder, message: expect.stringContaining('audit is inconsistent') }],
    });
    const trustIn = (id) => textOf(made.pageOf(id).querySelector('.trust'));
    expect(trustIn(honest.extract.run_id)).toContain('Weights audited');
    expect(trustIn('silent')).toContain('Not audited');

    const stripped = copyOf(honest.folder);
    await forge(stripped, 'detail.json', ({ record }) => delete record.transcripts);
    expect(await verdicts(stripped)).toEqual([[false, 'inconclusive', 'no_tokens']]);
  });
});
