import type { Experts, Transformer } from '../transformer.ts';
import type { Part } from './common.ts';

export function gptOssLayerParts({ width, heads, keyValueHeads, headWidth, experts }: Transformer): Part[] {
  const { count, width: hidden } = experts as Experts;
  const biased = (name: string, module: string, columns: number, rows: number): Part[] => [
    [`${name}.weight`, `${module}.weight`, columns, rows],
    [`${name}.bias`, `${module}.bias`, rows],
  ];
  const stacked = (name: string, stack: string, columns: number, rows: number): Part[] => [
    [`ffn_${name}_exps.weight`, `mlp.experts.${stack}_proj`, columns, rows, count],
    [`ffn_${name}_exps.bias`, `mlp.experts.${stack}_proj_bias`, rows, count],
  ];
  return [
    ['attn_norm.weight', 'input_layernorm.weight', width],
    ...biased('attn_q', 'self_attn.q_proj', width, heads * headWidth),
    ...biased('attn_k', 'self_attn.k_proj', width, keyValueHeads * headWidth),
    ...biased('attn_v', 'self_attn.v_proj', width, keyValueHeads * headWidth),
    ['attn_sinks.weight', 'self_attn.sinks', heads],
    ...biased('attn_output', 'self_attn.o_proj', heads * headWidth, width),
    ['post_attention_norm.weight', 'post_attention_layernorm.weight', width],
    ...biased('ffn_gate_inp', 'mlp.router', width, count),
    ...stacked('gate', 'gate_up', width, hidden),
    ...stacked('up', 'gate_up', width, hidden),
    ...stacked('down', 'down', hidden, width),
  ];
}
