import { expect, test } from 'vitest';
import { readHeader } from '../../../lab/models/gguf/header.ts';
import { inspectModel } from '../../../lab/models/inspect.ts';
import { generateWithLogits } from '../../native/support/engine.ts';
import { checkpointFiles, convert, json, tensorOf, weightsOf } from '../support/checkpoint.ts';
import { fixture } from '../support/fixtures.ts';

/** As Qwen publishes them: the text model inside one that also sees, with a draft layer like an attention layer. */
function published(name) {
  const { config } = fixture('checkpoints')[name];
  const shapes = (given) => ({
    ...given,
    ...Object.fromEntries(
      Object.entries(given)
        .filter(([tensor]) => tensor.includes('.layers.1.'))
        .map(([tensor, shape]) => [tensor.replace(/.*\.layers\.1/, 'mtp.layers.0'), shape]),
    ),
    ...Object.fromEntries(
      ['norm', 'pre_fc_norm_hidden', 'pre_fc_norm_embedding'].map((norm) => [`mtp.${norm}.weight`, [64]]),
    ),
    'mtp.fc.weight': [64, 128],
    'model.visual.patch_embed.proj.weight': [8, 3, 2, 4, 4],
  });
  const outer = {
    model_type: config.model_type.replace('_text', ''),
    text_config: config,
    vision_config: { depth: 1 },
  };
  return { ...checkpointFiles(name, { shapes }), 'config.json': json(outer) };
}

test.each(['qwen35', 'qwen35moe'])('a published %s predicts what transformers does, and drafts', async (name) => {
  const { prompt, top } = fixture('checkpoints')[name];
  const { path } = await convert(published(name));
  expect(await inspectModel(path)).toMatchObject({ architecture: name, layers: 3, hasDraftLayer: true });
  const run = await generateWithLogits({ model: path, 'tokens-file': prompt, 'n-gen': 3, drafter: 'layer' });
  expect(run.spec.drafted).toBe(1);
  const logits = run.logits[prompt.length - 1];
  const shift = Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));
  for (const [id, expected] of Object.entries(top)) expect(logits[id] - shift).toBeCloseTo(expected, 2);
});

test("a draft layer's tensors take their places after the last layer, with 1 added to its norms", async () => {
  const { path } = await convert(published('qwen35'));
  const norms = { enorm: 'pre_fc_norm_embedding', hnorm: 'pre_fc_norm_hidden', shared_head_norm: 'norm' };
  for (const [name, stored] of Object.entries(norms)) {
    const expected = [...weightsOf(`mtp.${stored}.weight`, [64])].map((offset) => offset + 1);
    expect(await tensorOf(path, `blk.3.nextn.${name}.weight`)).toEqual(expected);
  }
  expect(await tensorOf(path, 'blk.3.nextn.eh_proj.weight')).toEqual([...weightsOf('mtp.fc.weight', [64, 128])]);
  const { metadata } = await readHeader(path);
  expect(['block_count', 'nextn_predict_layers'].map((key) => metadata.number(`qwen35.${key}`))).toEqual([4, 1]);
});

test('a draft layer that only config.json still speaks of is not declared', async () => {
  const { path } = await convert(checkpointFiles('qwen35', { config: { mtp_num_hidden_layers: 1 } }));
  expect(await inspectModel(path)).toMatchObject({ layers: 3, hasDraftLayer: false });
});

test.each([
  [/layer_types that follow no interval/, { layer_types: ['linear_attention', 'full_attention', 'full_attention'] }],
  [/keys and values of two sizes/, { linear_value_head_dim: 16 }],
  [/do not share their keys evenly/, { linear_num_key_heads: 4 }],
  [/attention without its gate/, { attn_output_gate: false }],
  [/partial_rotary_factor of 0.3/, { rope_parameters: { partial_rotary_factor: 0.3 } }],
  [/mrope_section \["a"\]/, { rope_parameters: { mrope_section: ['a'] } }],
  [/conv1d.weight as 320 x 4, where config.json implies 320 x 3/, { linear_conv_kernel_dim: 3 }],
])('refuses: %s', async (message, config) => {
  const converted = convert(checkpointFiles('qwen35', { config }));
  await expect(converted).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});
