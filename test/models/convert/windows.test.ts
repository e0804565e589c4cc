import { expect, test } from 'vitest';
import { CHECKPOINTS, filesOf } from '../../native/architectures/models.ts';
import { convert } from '../support/checkpoint.ts';

const digestOf = async (name, changes = {}) => (await convert(filesOf(name, changes))).sha256;

test("Gemma 3's rope may be spelled as transformers 5 saves it, and its model may have a vision tower", async () => {
  const { rope_theta, rope_scaling, rope_local_base_freq, ...rest } = CHECKPOINTS.gemma3.config;
  const rope_parameters = {
    full_attention: { ...rope_scaling, rope_theta },
    sliding_attention: { rope_type: 'default', rope_theta: rope_local_base_freq },
  };
  const emptied = Object.fromEntries(Object.keys(CHECKPOINTS.gemma3.config).map((key) => [key, undefined]));
  const config = { ...emptied, model_type: 'gemma3', text_config: { ...rest, rope_parameters } };
  const shapes = (given) => ({ ...given, 'vision_tower.a.weight': [4], 'multi_modal_projector.b.weight': [4] });
  expect(await digestOf('gemma3', { config, shapes })).toBe(await digestOf('gemma3'));
});

test("Gemma 4's sizes may be given for each layer, and a layer that shares a cache may still have keys", async () => {
  const config = { global_head_dim: undefined, per_layer_config: { 1: { head_dim: 64 }, 3: { head_dim: 64 } } };
  const shapes = (given) => ({ ...given, 'model.layers.2.self_attn.k_proj.weight': [64, 64] });
  expect(await digestOf('gemma4-small', { config, shapes })).toBe(await digestOf('gemma4-small'));
});

test.each([
  ['gemma2', { attn_logit_softcapping: null }, /lacks a positive attn_logit_softcapping/],
  ['gemma2', { query_pre_attn_scalar: 16 }, /query_pre_attn_scalar of 16/],
  ['gemma3', { query_pre_attn_scalar: 64 }, /query_pre_attn_scalar of 64/],
  ['gemma3', { attn_logit_softcapping: 50 }, /soft cap on attention/],
  ['gemma3', { use_bidirectional_attention: true }, /not causal/],
  ['gemma3', { hidden_activation: 'relu' }, /activation "relu"/],
  ['gemma3', { layer_types: ['full_attention', 'sliding_attention', 'full_attention'] }, /follow no interval/],
  ['gemma4-experts', { attention_k_eq_v: false }, /layers.1.self_attn.k_proj.weight as 512 x 64/],
  ['gpt-oss', { swiglu_limit: 10 }, /swiglu_limit/],
  ['gpt-oss', { quantization_config: { quant_method: 'awq' } }, /already quantised/],
])('refuses %s with %j', async (name, config, message) => {
  await expect(digestOf(name, { config })).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(message),
  });
});
