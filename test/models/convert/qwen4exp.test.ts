import { expect, test } from 'vitest';
import { inspectModel } from '../../../lab/models/inspect.ts';
import { CHECKPOINTS, PROMPT } from '../../native/architectures/models.ts';
import { generate } from '../../native/support/engine.ts';
import { convert, filesOfCheckpoint, json, tensorOf, weightsOf } from '../support/checkpoint.ts';

const { qwen4exp } = CHECKPOINTS;
const NGRAMS = 'model.layers.1.ple.ple_embedding';

/** As Qwen publishes it: the text model inside one that also sees, with a draft layer like an attention layer. */
function published() {
  const renamed = (tensors, from, to) =>
    Object.fromEntries(
      Object.entries(tensors).flatMap(([name, value]) => (from.test(name) ? [[name.replace(from, to), value]] : [])),
    );
  const nested = (tensors) => renamed(tensors, /^model/, 'model.language_model');
  const shapes = {
    ...nested(qwen4exp.shapes),
    ...renamed(qwen4exp.shapes, /^model\.layers\.2/, 'mtp.layers.0'),
    ...renamed(qwen4exp.shapes, /^model\.hyper/, 'mtp.hyper'),
    'lm_head.weight': [640, 64],
    'mtp.pre_fc_norm_embedding.weight': [64],
    'mtp.pre_fc_norm_hidden.weight': [192],
    'mtp.fc_embedding.weight': [64, 64],
    'mtp.fc_hidden.weight': [64, 64],
    'model.visual.patch_embed.proj.weight': [8, 3, 2, 4, 4],
  };
  const files = filesOfCheckpoint({ ...qwen4exp, shapes, integers: nested(qwen4exp.integers) }, { sharded: true });
  return { ...files, 'config.json': json({ model_type: 'qwen4_exp', text_config: qwen4exp.config }) };
}

test("a published checkpoint drafts, with its draft layer's two input matrices side by side", async () => {
  const { path } = await convert(published());
  expect(await inspectModel(path)).toMatchObject({ architecture: 'qwen4exp', layers: 3, hasDraftLayer: true });
  const { spec } = await generate({ model: path, 'tokens-file': PROMPT.slice(0, 9), 'n-gen': 3, drafter: 'layer' });
  expect(spec.drafted).toBe(1);

  const secondRows = ['embedding', 'hidden'].flatMap((input) => [
    ...weightsOf(`mtp.fc_${input}.weight`, [64, 64]).subarray(64, 128),
  ]);
  expect((await tensorOf(path, 'blk.3.nextn.eh_proj.weight')).slice(128, 256)).toEqual(secondRows);
});

const without = (name) => (shapes) => Object.fromEntries(Object.entries(shapes).filter(([key]) => key !== name));

test.each([
  [/output_gate_type other than "sigmoid"/, { config: { output_gate_type: undefined } }],
  [/n-grams in no layer or in several/, { config: { ple_layer_ids: [1, 2] } }],
  [/impossible ple_layer_ids, 4/, { config: { ple_layer_ids: [4] } }],
  [/lacks an eos_token_id/, { config: { eos_token_id: undefined } }],
  [/do not share its width evenly/, { config: { ngram_size: 1 } }],
  [/index_qk_proj.weight as 416 x 64, where config.json implies 160 x 64/, { config: { indexer_n_heads: 4 } }],
  [/lacks the tensor .*shard_1.weight/, { shapes: without(`${NGRAMS}.ngram_embedding.shard_1.weight`) }],
  [/lacks the tensor .*shard_2.weight/, { shapes: without(`${NGRAMS}.ngram_embedding.shard_2.weight`) }],
  [/rows do not follow one another/, {}, { [`${NGRAMS}.ngram_heads_offsets`]: ['0', '100'] }],
])('refuses: %s', async (message, changes, integers = {}) => {
  const files = filesOfCheckpoint({ ...qwen4exp, integers: { ...qwen4exp.integers, ...integers } }, changes);
  await expect(convert(files)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});
