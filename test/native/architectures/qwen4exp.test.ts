import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { uint32 } from '../../../lab/models/gguf/write.ts';
import { attempt, generate, generateWithLogits } from '../support/engine.ts';
import { SHAPES, seededModel, written } from '../support/models.ts';
import { answer, resident } from '../support/resident.ts';

const SHORT = { 'n-prompt': 9, 'n-gen': 4 };
const sound = seededModel(SHAPES.qwen4exp);
const TABLE = 'per_layer_token_embd.weight';

const list = (...value) => ({ type: 'uint64', value });
const withSetting = (key, value) => ({ ...sound, metadata: { ...sound.metadata, [`qwen4exp.${key}`]: value } });
const logitsOf = async (contents) => (await generateWithLogits({ model: await written(contents), ...SHORT })).bytes;

/** With 32 MiB more of table, at the end of the file. */
function withLargeTable() {
  const table = sound.tensors.find(({ name }) => name === TABLE);
  const added = new Float32Array(2 ** 23);
  const [width, rows] = table.shape;
  const large = { ...table, shape: [width, rows + added.length / width], data: () => [table.data, added] };
  return written({ ...sound, tensors: [...sound.tensors.filter((tensor) => tensor !== table), large] });
}

test('the table of n-grams is no part of the weights in memory', async () => {
  const weightsOf = async (model) => /= weights ([\d.]+) MiB/.exec((await generate({ model, ...SHORT })).stderr)[1];
  expect(await weightsOf(await withLargeTable())).toBe(await weightsOf(await written(sound)));
});

test('a table that is cut away ends the request with an error', async () => {
  const table = sound.tensors.find(({ name }) => name === TABLE);
  const model = await written({ ...sound, tensors: [...sound.tensors.filter((tensor) => tensor !== table), table] });
  const engine = await resident(model, { arena_mb: 1 });
  await answer(engine);
  truncateSync(model, 4096);
  await expect(answer(engine)).rejects.toMatchObject({ code: 'changed_midway' });
});

test("a connection's two matrices may be one, as llama.cpp's converter writes them", async () => {
  const tensors = sound.tensors.flatMap((tensor) => {
    if (tensor.name.endsWith('_inject.weight')) return [];
    const name = tensor.name.replace(/(hc_attn|hc_ffn)_down/, '$1_inject');
    if (name === tensor.name) return tensor;
    const { shape, data } = sound.tensors.find((other) => other.name === name);
    const joined = { shape: [shape[0], tensor.shape[1] + shape[1]], data: () => [tensor.data, data] };
    return { ...tensor, ...joined, name: name.replace('_inject', '_down_inject') };
  });
  expect((await logitsOf({ ...sound, tensors })).equals(await logitsOf(sound))).toBe(true);
});

test('a table from a checkpoint in FP8 has a scale', async () => {
  const tensors = sound.tensors.flatMap((tensor) => {
    if (tensor.name !== TABLE) return tensor;
    const scale = { name: 'per_layer_token_embd.scale', shape: [1], type: 'F32', data: Float32Array.of(1 / 8) };
    return [{ ...tensor, data: tensor.data.map((weight) => 8 * weight) }, scale];
  });
  expect((await logitsOf({ ...sound, tensors })).equals(await logitsOf(sound))).toBe(true);
});

test('a file without its table is refused', async () => {
  const model = await written({ ...sound, tensors: sound.tensors.filter(({ name }) => name !== TABLE) });
  expect(await attempt({ model, ...SHORT })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--no-ple'),
  });
});

test('a layer with blocks of size 0 sees every position, and the log says so', async () => {
  const flags = { 'n-prompt': 130, 'n-gen': 1 };
  const run = async (contents) => generateWithLogits({ model: await written(contents), ...flags });
  const dense = await run(withSetting('attention.compress_ratios', list(0, 0, 0, 4)));
  expect(dense.bytes.equals((await run(withSetting('attention.indexer.top_k', uint32(256)))).bytes)).toBe(true);
  expect(dense.bytes.equals((await run(sound)).bytes)).toBe(false);
  expect(dense.stderr).toContain('turns off the indexer in 1 of its layers');
});

test.each([
  ['ple.head_vocab_sizes', list(101, 104), /does not have the rows that its heads claim/],
  ['ple.head_vocab_sizes', list(101, 0), /does not have the rows that its heads claim/],
  ['ple.layer_multipliers', list(1, 3), /lacks some of the numbers/],
  ['ple.eos_token_id', undefined, /lacks some of the numbers/],
  ['ple.layers', list(0, 1), /n-grams in several layers/],
  ['ple.layers', list(3), /belong to no layer/],
  ['attention.compress_ratios', list(0, 0, 8, 4), /blocks of different sizes/],
  ['attention.compress_ratios', list(0, 0), /lacks the size of some layers' blocks/],
  ['attention.compress_ratios', list(0, 0, 6, 6), /blocks of that size/],
  ['attention.indexer.top_k', uint32(2), /does not fit its blocks/],
])('%s = %j is refused', async (key, value, message) => {
  const model = await written(withSetting(key, value));
  expect(await attempt({ model, ...SHORT })).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});
