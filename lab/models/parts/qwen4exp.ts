import { isRecurrent, ngramRowWidth, type Qwen4, type Transformer } from '../transformer.ts';
import { onlyIf, type Part } from './common.ts';
import { layerParts } from './llama-qwen.ts';

/** The hyper-connection that stands where other models have a norm. Only those within a layer write to the streams. */
function connectionParts(name: string, module: string, width: number, { streams, rank }: Qwen4): Part[] {
  const all = streams * width;
  return [
    [`${name}_norm.weight`, `${module}.hc_norm.weight`, all],
    [`${name}_down.weight`, `${module}.input_mix_weight_down.weight`, all, rank],
    [`${name}_up.weight`, `${module}.input_mix_weight_up.weight`, rank, all],
    ...onlyIf(name.startsWith('hc_'), [`${name}_inject.weight`, `${module}.block_inject_weight.weight`, all, streams]),
  ];
}

export function qwen4LayerParts(model: Transformer, layer: number): Part[] {
  const { width } = model;
  const qwen4 = model.qwen4 as Qwen4;
  const { streams, indexer, ngrams } = qwen4;
  const all = streams * width;
  const blocks = layerParts(model, layer).filter(([name]) => !/^(attn|post_attention)_norm/.test(name));
  return [
    ...onlyIf(
      layer === ngrams.layer,
      ['ple_key.weight', 'ple.key_proj.weight', width, all],
      ['ple_value.weight', 'ple.value_proj.weight', width, width],
      ['ple_norm_key.weight', 'ple.norm_key.weight', all],
      ['ple_norm_query.weight', 'ple.norm_query.weight', all],
      ['ple_norm_conv.weight', 'ple.norm_conv.weight', all],
      ['ple_conv1d.weight', 'ple.conv1d.weight', ngrams.taps, all],
    ),
    ...connectionParts('hc_attn', 'attn_hyper_connection', width, qwen4),
    ...connectionParts('hc_ffn', 'mlp_hyper_connection', width, qwen4),
    ...blocks,
    ...onlyIf(
      !isRecurrent(model, layer),
      ['indexer.q_proj.weight', 'self_attn.indexer.index_qk_proj.weight', width, indexer.heads * indexer.headWidth],
      ['indexer.k_proj.weight', 'self_attn.indexer.index_qk_proj.weight', width, indexer.headWidth],
      ['indexer.q_norm.weight', 'self_attn.indexer.q_layernorm.weight', indexer.headWidth],
      ['indexer.k_norm.weight', 'self_attn.indexer.k_layernorm.weight', indexer.headWidth],
    ),
  ];
}

export function qwen4OuterParts(width: number, qwen4: Qwen4): Part[] {
  const { ngrams } = qwen4;
  const table = `layers.${ngrams.layer}.ple.ple_embedding.ngram_embedding`;
  const rows = ngrams.rowCounts.reduce((sum, count) => sum + count);
  return [
    ['per_layer_token_embd.weight', table, ngramRowWidth(width, ngrams), rows],
    ...connectionParts('output_hc', 'hyper_connection_mixer', width, qwen4),
  ];
}

export function qwen4DraftParts(width: number, qwen4: Qwen4): Part[] {
  return [
    ['nextn.enorm.weight', 'pre_fc_norm_embedding.weight', width],
    ['nextn.hnorm.weight', 'pre_fc_norm_hidden.weight', qwen4.streams * width],
    ['nextn.eh_proj.weight', 'fc', 2 * width, width],
    ...connectionParts('nextn.hc_head', 'hyper_connection_mixer', width, qwen4),
  ];
}
