import type { Qwen4, Transformer } from '../transformer.ts';
import { onlyIf, type Part } from './common.ts';
import { layerParts } from './llama-qwen.ts';

/** These models are synthesized and never converted, so their own tensors have no names in a checkpoint. */
const part = (name: string, ...shape: number[]): Part => [`${name}.weight`, '', ...shape];

/** The hyper-connection that stands where other models have a norm. */
function connectionParts(name: string, width: number, { streams, rank }: Qwen4): Part[] {
  const all = streams * width;
  return [part(`${name}_norm`, all), part(`${name}_down`, all, rank), part(`${name}_up`, rank, all)];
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
      part('ple_key', width, all),
      part('ple_value', width, width),
      ...['key', 'query', 'conv'].map((name) => part(`ple_norm_${name}`, all)),
      part('ple_conv1d', ngrams.taps, all),
    ),
    ...['hc_attn', 'hc_ffn'].flatMap((name) => [
      ...connectionParts(name, width, qwen4),
      part(`${name}_inject`, all, streams),
    ]),
    ...blocks,
    ...onlyIf(
      blocks.some(([name]) => name === 'attn_output.weight'),
      part('indexer.q_proj', width, indexer.heads * indexer.headWidth),
      part('indexer.k_proj', width, indexer.headWidth),
      ...['q', 'k'].map((name) => part(`indexer.${name}_norm`, indexer.headWidth)),
    ),
  ];
}

export function qwen4OuterParts(width: number, qwen4: Qwen4): Part[] {
  const { rowCounts } = qwen4.ngrams;
  const rows = rowCounts.reduce((sum, count) => sum + count);
  return [part('per_layer_token_embd', width / rowCounts.length, rows), ...connectionParts('output_hc', width, qwen4)];
}

export function qwen4DraftParts(width: number, qwen4: Qwen4): Part[] {
  return [
    part('nextn.enorm', width),
    part('nextn.hnorm', qwen4.streams * width),
    part('nextn.eh_proj', 2 * width, width),
    ...connectionParts('nextn.hc_head', width, qwen4),
  ];
}
