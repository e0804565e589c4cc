import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { inspectCommand, pullCommand } from '../../lab/cli/commands/model.ts';
import { listCachedModels } from '../../lab/models/cache.ts';
import { inspectModel } from '../../lab/models/inspect.ts';
import { resolveModel } from '../../lab/models/resolve.ts';
import { checkpointFiles, folderOf } from './support/checkpoint.ts';
import { smallGguf, splitGguf } from './support/gguf.ts';
import { COMMIT, sha256, standInHub } from './support/hub.ts';

const local = await smallGguf();
const gguf = readFileSync(local);
const context = { signal: new AbortController().signal, onProgress() {} };

test('a local file has no record, and a mistyped one is not sent to the hub', async () => {
  const hub = await standInHub({});
  expect(await resolveModel(local)).toEqual({
    path: local,
    files: [local],
    sizeBytes: gguf.length,
    sha256: sha256(gguf),
    recordedSha256: null,
    source: null,
  });
  await expect(resolveModel('secret/plan.gguf')).rejects.toMatchObject({
    exitCode: 2,
    message: 'There is no file secret/plan.gguf.',
  });
  await expect(resolveModel(local, { quant: 'Q4_0' })).rejects.toThrow('is unlabelled, not Q4_0');
  expect(hub.hubRequests).toEqual([]);
});

test('a pulled GGUF is then found without the network, by every name that it has', async () => {
  const hub = await standInHub({ 'README.md': Buffer.from('x'), 'm-Q4_0.gguf': Buffer.from('x'), 'm-Q8_0.gguf': gguf });
  const { json } = await pullCommand('org/model', {}, context);
  expect(json).toMatchObject({
    digest: `sha256:${sha256(gguf)}`,
    revision: COMMIT,
    file: 'm-Q8_0.gguf',
    converted: false,
  });
  await hub.close();
  for (const ref of ['org/model', 'hf.co/org/model:q8_0', `org/model@${COMMIT}`, 'org/model/m-Q8_0.gguf']) {
    expect(await resolveModel(ref)).toMatchObject({
      path: json.path,
      sha256: sha256(gguf),
      recordedSha256: sha256(gguf),
    });
  }
  for (const ref of ['org/model:Q4_0', 'org/model@v1'])
    await expect(resolveModel(ref)).rejects.toMatchObject({ code: 'network', exitCode: 3 });
  expect(await listCachedModels()).toMatchObject([{ path: json.path, sizeBytes: gguf.length }]);
});

test("a repository's only file does not pass for a quantisation that was asked for", async () => {
  await standInHub({ 'm-Q4_0.gguf': gguf });
  expect((await resolveModel('org/model')).source.file).toBe('m-Q4_0.gguf');
  await expect(resolveModel('org/model:Q8_0')).rejects.toThrow('has no Q8_0');
});

test('a split GGUF is pulled whole, and has the digest of a local copy', async () => {
  const parts = await splitGguf('m-Q8_0');
  await standInHub(Object.fromEntries(parts.map((part) => [`big/${basename(part)}`, readFileSync(part)])));
  const model = await resolveModel('org/model');
  const { sha256: expected } = await resolveModel(parts[0]);
  expect(model).toMatchObject({
    sha256: expected,
    recordedSha256: expected,
    files: [model.path, expect.stringContaining('00002-of')],
  });
});

test.each([[['revision', 'tree']], [['revision']], [['tree']], [[]]])(
  'a checkpoint converts from a hub whose API is %j',
  async (api) => {
    const hub = await standInHub(checkpointFiles('qwen3', { sharded: true }), api);
    const model = await resolveModel('org/model');
    expect(model.source).toEqual({ repository: 'org/model', revision: COMMIT, file: null, converted: true });
    expect(model.recordedSha256).toBe(sha256(readFileSync(model.path)));
    expect(await inspectModel((await resolveModel('org/model', { quant: 'f16' })).path)).toMatchObject({
      architecture: 'qwen3',
      quantization: 'F16',
    });
    expect(hub.storageRequests).toHaveLength(2);
  },
);

test('what cannot be converted is refused before its weights are downloaded', async () => {
  const hub = await standInHub(checkpointFiles('qwen2', { config: { model_type: 'gemma' } }));
  await expect(resolveModel('org/model')).rejects.toThrow('"gemma"');
  await expect(resolveModel('org/model:Q4_K_X')).rejects.toThrow('cannot quantise to Q4_K_X');
  expect(hub.storageRequests).toEqual([]);
});

test('a local checkpoint is converted once, and again when it changes', async () => {
  await standInHub({});
  const folder = folderOf(checkpointFiles('qwen2'));
  const first = await resolveModel(folder);
  const onProgress = vi.fn();
  expect(await resolveModel(folder, { onProgress })).toEqual(first);
  expect(onProgress).not.toHaveBeenCalled();
  writeFileSync(join(folder, 'chat_template.jinja'), 'x');
  expect((await resolveModel(folder)).sha256).not.toBe(first.sha256);
});

test('a changed file shows as changed until a pull repairs it, and a deleted one is fetched again', async () => {
  await standInHub({ 'm.gguf': gguf });
  const model = await resolveModel('org/model');
  const changed = Buffer.from(gguf).fill(7, gguf.length - 1);
  writeFileSync(model.path, changed);
  expect(await resolveModel('org/model')).toMatchObject({ sha256: sha256(changed), recordedSha256: sha256(gguf) });
  expect((await inspectCommand('org/model', context)).text).toMatch(/^Changed/m);
  await pullCommand('org/model', {}, context);
  expect(readFileSync(model.path)).toEqual(gguf);
  rmSync(model.path);
  expect(await resolveModel('org/model')).toEqual(model);
});

test('a type that takes llama-quantize says so before anything is downloaded', async () => {
  const hub = await standInHub(checkpointFiles('qwen2'));
  vi.stubEnv('PATH', '');
  await expect(resolveModel('org/model:Q4_K_M')).rejects.toMatchObject({ code: 'missing_program', exitCode: 3 });
  expect(hub.storageRequests).toEqual([]);
});
