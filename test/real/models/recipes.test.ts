import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, test, vi } from 'vitest';
import { inspectModel } from '../../../lab/models/inspect.ts';
import { resolveModel } from '../../../lab/models/resolve.ts';
import { synthesizeModel } from '../../../lab/models/synth/synthesize.ts';
import { checkpointFiles } from '../../models/support/checkpoint.ts';
import { COMMIT, sha256, standInHub } from '../../models/support/hub.ts';
import { TEST_CACHE } from '../../support/cache.ts';
import { aiglab } from '../../support/cli.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { PASSAGE, quantized } from '../engine/llama-cpp.ts';

const f16 = await synthesizeModel({ shape: 'tiny', quant: 'F16', out: join(scratchFolder(), 'tiny-F16.gguf') });
const { PATH } = process.env;

beforeEach(() => {
  vi.stubEnv('PATH', PATH + delimiter + dirname(realProgram('llama', 'llama-quantize')));
  vi.stubEnv('AIGLAB_CACHE', scratchFolder());
});

test('a local F16 file gives the bytes that llama-quantize gives by hand, and its path keeps the recipe', async () => {
  const model = await resolveModel(f16.path, { quant: 'q4_k_m' });
  expect(model.sha256).toBe(sha256(readFileSync(await quantized(f16.path, 'Q4_K_M'))));
  expect(model.recipe).toEqual({
    tool: 'llama-quantize',
    version: expect.stringMatching(/\d.*[0-9a-f]{7}/),
    arguments: ['Q4_K_M'],
    input: { quantization: 'F16', digest: `sha256:${f16.sha256}` },
    imatrix_digest: null,
  });
  expect(await resolveModel(model.path)).toEqual(model);
  await expect(resolveModel(model.path, { quant: 'Q2_K' })).rejects.toThrow('is Q4_K_M, not Q2_K');
});

test('a checkpoint is converted and quantised, then found without the network, and repaired when it changes', async () => {
  const hub = await standInHub(checkpointFiles('qwen3'));
  const model = await resolveModel('org/model:Q5_0');
  expect(model.source).toEqual({ repository: 'org/model', revision: COMMIT, file: null, converted: true });
  expect((await inspectModel(model.path)).quantization).toBe('Q5_0');
  writeFileSync(model.path, readFileSync(model.path).fill(7, model.sizeBytes - 1));
  expect(await resolveModel('org/model:Q5_0', { repair: true })).toEqual(model);
  await hub.close();
  expect(await resolveModel(`org/model@${COMMIT}`, { quant: 'Q5_0' })).toEqual(model);
});

test('an importance matrix is recorded by its digest, and its path does not reach the file', async () => {
  await expect(resolveModel(f16.path, { quant: 'IQ2_XS' })).rejects.toMatchObject({
    remedy: expect.stringContaining('--imatrix'),
  });
  const imatrix = join(scratchFolder(), 'secret-project.gguf');
  const flags = ['-m', f16.path, '-f', PASSAGE, '-c', '64', '--chunks', '1', '-t', '1', '-o', imatrix];
  await execa(realProgram('llama', 'llama-imatrix'), flags);
  const model = await resolveModel(f16.path, { quant: 'Q4_K_S', imatrix });
  expect(model.recipe.imatrix_digest).toBe(`sha256:${sha256(readFileSync(imatrix))}`);
  expect(readFileSync(model.path).includes('secret-project')).toBe(false);
  expect(model.sha256).not.toBe((await resolveModel(f16.path, { quant: 'Q4_K_S' })).sha256);
});

test('reproduce makes the weights again on a machine that never had them', async () => {
  const hub = await standInHub({ 'tiny-F16.gguf': readFileSync(f16.path), 'tiny-Q8_0.gguf': Buffer.from('x') });
  await execa('ln', ['-s', join(TEST_CACHE, 'engine'), join(hub.cache, 'engine')]);
  const json = async (...args) => JSON.parse((await aiglab([...args, '--json'], { cwd })).stdout);
  const cwd = scratchFolder();
  const size = ['--limit', '1', '--repetitions', '1', '--warmups', '0', '--max-output-tokens', '4', '--threads', '1'];
  const first = await json('run', 'quick', '--runtime', 'native', '--model', 'org/model:Q4_K_M', ...size);
  const modelOf = (folder) => JSON.parse(readFileSync(join(cwd, folder, 'detail.json'), 'utf8')).record.identity.model;
  const original = modelOf(first.extract_dir);
  expect(original).toMatchObject({ source: { file: 'tiny-F16.gguf' }, recipe: { arguments: ['Q4_K_M'] } });

  rmSync(join(hub.cache, 'models'), { recursive: true });
  const again = await json('reproduce', first.extract_dir);
  expect(modelOf(again.extract_dir)).toEqual(original);
});
