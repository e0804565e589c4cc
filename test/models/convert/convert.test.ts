import { expect, test } from 'vitest';
import { readHeader } from '../../../lab/models/gguf/header.ts';
import { inspectModel } from '../../../lab/models/inspect.ts';
import { checkpointFiles, convert, type Files, json, tensorOf, weightsOf } from '../support/checkpoint.ts';
import { fixture } from '../support/fixtures.ts';

test('the same weights give the same file, however they were stored', async () => {
  const ways = [{}, { dtype: 'F16' }, { dtype: 'F32' }, { sharded: true }] as const;
  const files = await Promise.all(ways.map((way) => convert(checkpointFiles('qwen2', way), 'Q8_0')));
  expect(new Set(files.map(({ sha256 }) => sha256)).size).toBe(1);
});

test.each([
  ['llama3', [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15, 16, 24]],
  ['qwen2', [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]],
])('%s keys are in the order that its rope expects', async (name, rows) => {
  const source = weightsOf('model.layers.1.self_attn.k_proj.weight', [32, 64]);
  const converted = await tensorOf((await convert(checkpointFiles(name))).path, 'blk.1.attn_k.weight');
  expect(converted.slice(0, rows.length * 64)).toEqual(
    rows.flatMap((row) => [...source.subarray(row * 64, row * 64 + 64)]),
  );
});

test('experts are stacked in order, and their router stays F32', async () => {
  const expert = (index) => [...weightsOf(`model.layers.1.mlp.experts.${index}.down_proj.weight`, [64, 32])];
  const { path } = await convert(checkpointFiles('qwen3moe', { sharded: true }));
  expect(await tensorOf(path, 'blk.1.ffn_down_exps.weight')).toEqual([0, 1, 2, 3, 4, 5].flatMap(expert));
  const { tensors } = await readHeader((await convert(checkpointFiles('qwen2moe'), 'Q4_0')).path);
  const types = tensors.filter(({ name }) => name.startsWith('blk.0.ffn_gate')).map(({ type }) => type);
  expect(types).toEqual(['F32', 'Q4_0', 'F32', 'Q4_0']);
});

test('Llama 3 rope scaling becomes divisors, in the old spelling of the config and in the new', async () => {
  const { rope_scaling } = fixture('checkpoints').llama3.config;
  const config = {
    rope_theta: undefined,
    rope_scaling: undefined,
    rope_parameters: { ...rope_scaling, rope_theta: 100 },
  };
  const [old, current] = await Promise.all([
    convert(checkpointFiles('llama3')),
    convert(checkpointFiles('llama3', { config })),
  ]);
  expect(current.sha256).toBe(old.sha256);
  const divisors = await tensorOf(old.path, 'rope_freqs.weight');
  expect(divisors.map((divisor) => Number(divisor.toFixed(2)))).toEqual([1, 1, 1.29, 2.77, 7.67, 8, 8, 8]);
});

test('the vocabulary is padded, a tied output is left out, and a window limits the context', async () => {
  const shapes = (given) => ({ ...given, 'lm_head.weight': [640, 64] });
  const { tensors, metadata } = await readHeader((await convert(checkpointFiles('qwen3', { shapes }))).path);
  expect(tensors.map(({ name }) => name)).not.toContain('output.weight');
  expect(metadata.strings('tokenizer.ggml.tokens')).toHaveLength(640);
  expect((await inspectModel((await convert(checkpointFiles('mistral'))).path)).contextLength).toBe(256);
});

const qwen = checkpointFiles('qwen2');
const withConfig = (config: object) => checkpointFiles('qwen2', { config });
const withTokenizer = (changes: object) => ({
  ...qwen,
  'tokenizer.json': json({ ...fixture('tokenizer-qwen2').tokenizer, ...changes }),
});

test.each<[RegExp, Files]>([
  [/architecture "gpt2"/, withConfig({ model_type: 'gpt2' })],
  [/already quantised/, withConfig({ quantization_config: {} })],
  [/rope scaling "longrope"/, withConfig({ rope_scaling: { type: 'longrope' } })],
  [/activation "gelu"/, withConfig({ hidden_act: 'gelu' })],
  [/lacks a positive hidden_size/, withConfig({ hidden_size: '64' })],
  [/impossible vocab_size/, withConfig({ vocab_size: 1e12 })],
  [/has room for 100/, withConfig({ vocab_size: 100 })],
  [/gate_proj.weight as 96 x 64, where config.json implies 128 x 64/, withConfig({ intermediate_size: 128 })],
  [/lacks the tensor model.layers.2/, withConfig({ num_hidden_layers: 3 })],
  [/the tensor model.layers.0.self_attn.._proj.bias/, withConfig({ model_type: 'llama' })],
  [/only some of its layers/, checkpointFiles('qwen3moe', { config: { mlp_only_layers: [0] } })],
  [/norm_topk_prob true in qwen2moe/, checkpointFiles('qwen2moe', { config: { norm_topk_prob: true } })],
  [/experts.0.gate_proj.weight as 32 x 64/, checkpointFiles('qwen3moe', { config: { moe_intermediate_size: 64 } })],
  [/impossible num_experts_per_tok/, checkpointFiles('qwen3moe', { config: { num_experts_per_tok: 7 } })],
  [/pre-tokenizer .*Whitespace/, withTokenizer({ pre_tokenizer: { type: 'Whitespace' } })],
  [/pre-tokenizer .*Lowercase/, withTokenizer({ normalizer: { type: 'Lowercase' } })],
  [/config.json.*not JSON/, { ...qwen, 'config.json': Buffer.from('{') }],
  [/is cut short inside/, { ...qwen, 'model.safetensors': qwen['model.safetensors'].subarray(0, -1) }],
  [/not a whole safetensors file/, { ...qwen, 'model.safetensors': Buffer.alloc(64, 0xff) }],
  [
    /not a safetensors file beside it/,
    { ...qwen, 'model.safetensors.index.json': json({ weight_map: { a: '../a.safetensors' } }) },
  ],
])('refuses: %s', async (message, files) => {
  await expect(convert(files)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});
