import { type Experts, layerSizes, type Transformer } from '../transformer.ts';
import { gatedParts, onlyIf, type Part } from './common.ts';

/** Gemma 2, 3 and 4. */
export function gemmaLayerParts(model: Transformer, layer: number): Part[] {
  const { width, heads, experts, gemma4 } = model;
  const { headWidth, keyValueHeads, feedForwardWidth, hasWindow, sharesCache } = layerSizes(model, layer);
  const keyWidth = keyValueHeads * headWidth;
  const inputWidth = gemma4?.layerInputWidth ?? 0;
  const normsHeads = model.architecture !== 'gemma2';
  return [
    ['attn_norm.weight', 'input_layernorm.weight', width],
    ['attn_q.weight', 'self_attn.q_proj.weight', width, heads * headWidth],
    ...onlyIf(normsHeads, ['attn_q_norm.weight', 'self_attn.q_norm.weight', headWidth]),
    ...onlyIf(
      !sharesCache,
      ['attn_k.weight', 'self_attn.k_proj.weight', width, keyWidth],
      ...onlyIf(normsHeads, ['attn_k_norm.weight', 'self_attn.k_norm.weight', headWidth]),
      ...onlyIf(hasWindow || !gemma4?.keysAreValues, ['attn_v.weight', 'self_attn.v_proj.weight', width, keyWidth]),
    ),
    ['attn_output.weight', 'self_attn.o_proj.weight', heads * headWidth, width],
    ['post_attention_norm.weight', 'post_attention_layernorm.weight', width],
    ['ffn_norm.weight', 'pre_feedforward_layernorm.weight', width],
    ...gatedParts('', 'mlp', width, feedForwardWidth),
    ...(experts ? expertParts(width, experts) : []),
    ['post_ffw_norm.weight', 'post_feedforward_layernorm.weight', width],
    ...onlyIf(
      inputWidth,
      ['inp_gate.weight', 'per_layer_input_gate.weight', width, inputWidth],
      ['proj.weight', 'per_layer_projection.weight', inputWidth, width],
      ['post_norm.weight', 'post_per_layer_input_norm.weight', width],
    ),
    ...onlyIf(gemma4, ['layer_output_scale.weight', 'layer_scalar', 1]),
  ];
}

function expertParts(width: number, experts: Experts): Part[] {
  return [
    ['post_ffw_norm_1.weight', 'post_feedforward_layernorm_1.weight', width],
    ['ffn_gate_inp.weight', 'router.proj.weight', width, experts.count],
    ['ffn_gate_inp.scale', 'router.scale', width],
    ['pre_ffw_norm_2.weight', 'pre_feedforward_layernorm_2.weight', width],
    ...gatedParts('_exps', 'experts.*', width, experts.width, experts.count),
    ['ffn_down_exps.scale', 'router.per_expert_scale', experts.count],
    ['post_ffw_norm_2.weight', 'post_feedforward_layernorm_2.weight', width],
  ];
}

/** What gives each layer of a small Gemma 4 its own embedding of the token. */
export function layerEmbeddingParts({ gemma4, layers, width, vocabularySize }: Transformer): Part[] {
  const inputWidth = gemma4?.layerInputWidth ?? 0;
  return onlyIf(
    inputWidth,
    ['per_layer_token_embd.weight', 'embed_tokens_per_layer.weight', layers * inputWidth, vocabularySize],
    ['per_layer_model_proj.weight', 'per_layer_model_projection.weight', width, layers * inputWidth],
    ['per_layer_proj_norm.weight', 'per_layer_projection_norm.weight', inputWidth],
  );
}
