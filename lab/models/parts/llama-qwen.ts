import { type Hybrid, hasSharedExpert, isRecurrent, type Transformer } from '../transformer.ts';
import { gatedParts, type Part } from './common.ts';

/** A draft layer is the one after the last. */
export function layerParts(model: Transformer, layer: number): Part[] {
  return [
    ['attn_norm.weight', 'input_layernorm.weight', model.width],
    ...mixerParts(model, layer),
    [model.hybrid ? 'post_attention_norm.weight' : 'ffn_norm.weight', 'post_attention_layernorm.weight', model.width],
    ...feedForwardParts(model),
  ];
}

function mixerParts(model: Transformer, layer: number): Part[] {
  return model.hybrid && isRecurrent(model, layer) ? recurrentParts(model.width, model.hybrid) : attentionParts(model);
}

function attentionParts({ architecture, width, heads, keyValueHeads, headWidth, hybrid }: Transformer): Part[] {
  const queryWidth = heads * headWidth;
  const keyWidth = keyValueHeads * headWidth;
  const biases: Part[] = [
    ['attn_q.bias', 'self_attn.q_proj.bias', queryWidth],
    ['attn_k.bias', 'self_attn.k_proj.bias', keyWidth],
    ['attn_v.bias', 'self_attn.v_proj.bias', keyWidth],
  ];
  const headNorms: Part[] = [
    ['attn_q_norm.weight', 'self_attn.q_norm.weight', headWidth],
    ['attn_k_norm.weight', 'self_attn.k_norm.weight', headWidth],
  ];
  return [
    // In a hybrid, a gate follows each head's query.
    ['attn_q.weight', 'self_attn.q_proj.weight', width, hybrid ? 2 * queryWidth : queryWidth],
    ['attn_k.weight', 'self_attn.k_proj.weight', width, keyWidth],
    ['attn_v.weight', 'self_attn.v_proj.weight', width, keyWidth],
    ...(architecture.startsWith('qwen2') ? biases : []),
    ...(/^qwen[34]/.test(architecture) ? headNorms : []),
    ['attn_output.weight', 'self_attn.o_proj.weight', queryWidth, width],
  ];
}

function recurrentParts(width: number, { keyHeads, valueHeads, headWidth, taps }: Hybrid): Part[] {
  const valueWidth = valueHeads * headWidth;
  const channels = 2 * keyHeads * headWidth + valueWidth;
  return [
    ['attn_qkv.weight', 'linear_attn.in_proj_qkv.weight', width, channels],
    ['attn_gate.weight', 'linear_attn.in_proj_z.weight', width, valueWidth],
    ['ssm_beta.weight', 'linear_attn.in_proj_b.weight', width, valueHeads],
    ['ssm_alpha.weight', 'linear_attn.in_proj_a.weight', width, valueHeads],
    ['ssm_conv1d.weight', 'linear_attn.conv1d.weight', taps, channels],
    ['ssm_dt.bias', 'linear_attn.dt_bias', valueHeads],
    ['ssm_a', 'linear_attn.A_log', valueHeads],
    ['ssm_norm.weight', 'linear_attn.norm.weight', headWidth],
    ['ssm_out.weight', 'linear_attn.out_proj.weight', valueWidth, width],
  ];
}

export function draftParts(width: number): Part[] {
  return [
    ['nextn.enorm.weight', 'pre_fc_norm_embedding.weight', width],
    ['nextn.hnorm.weight', 'pre_fc_norm_hidden.weight', width],
    ['nextn.eh_proj.weight', 'fc.weight', 2 * width, width],
    ['nextn.shared_head_norm.weight', 'norm.weight', width],
  ];
}

function feedForwardParts({ architecture, width, feedForwardWidth, experts }: Transformer): Part[] {
  if (experts === undefined) return gatedParts('', 'mlp', width, feedForwardWidth);
  const shared: Part[] = [
    ['ffn_gate_inp_shexp.weight', 'mlp.shared_expert_gate.weight', width, 1],
    ...gatedParts('_shexp', 'mlp.shared_expert', width, feedForwardWidth),
  ];
  return [
    ['ffn_gate_inp.weight', 'mlp.gate.weight', width, experts.count],
    ...gatedParts('_exps', 'mlp.experts.*', width, experts.width, experts.count),
    ...(hasSharedExpert(architecture) ? shared : []),
  ];
}
