import type { WritableType } from './gguf/quantize.ts';
import { FILE_TYPES } from './gguf/tensor-types.ts';
import { float32, type MetadataEntries, type MetadataEntry, uint32 } from './gguf/write.ts';

/** A decoder, as conversion and synthesis both write it. */
export interface Transformer {
  architecture:
    | 'llama'
    | 'qwen2'
    | 'qwen3'
    | 'qwen35'
    | 'qwen2moe'
    | 'qwen3moe'
    | 'qwen35moe'
    | 'gemma2'
    | 'gemma3'
    | 'gemma4'
    | 'gpt-oss'
    | 'qwen4exp';
  /** Without a draft layer. */
  layers: number;
  width: number;
  /** With experts, the width of the shared expert. qwen3moe has no shared expert, but still records the value. */
  feedForwardWidth: number;
  experts?: Experts;
  hybrid?: Hybrid;
  windows?: Windows;
  gemma4?: Gemma4;
  qwen4?: Qwen4;
  /** Each logit x, or each score of attention, becomes cap * tanh(x / cap). */
  logitCap?: number;
  scoreCap?: number;
  heads: number;
  keyValueHeads: number;
  headWidth: number;
  vocabularySize: number;
  contextLength: number;
  ropeTheta: number;
  normEpsilon: number;
  tiedEmbeddings: boolean;
}

/** Every layer has `count` experts, of which a token uses `used`. */
export interface Experts {
  count: number;
  used: number;
  width: number;
}

/** Every `attentionInterval`-th layer uses attention. The others are recurrent, and these heads describe them. */
export interface Hybrid {
  attentionInterval: number;
  keyHeads: number;
  valueHeads: number;
  headWidth: number;
  taps: number;
  /** How much of an attention head is rotated, and how its pairs are shared among the axes of an image. */
  rotatedWidth: number;
  ropeSections: number[];
  hasDraftLayer: boolean;
}

/** All layers but every `period`-th attend to the last `size` positions. The rest is where they differ from the others. */
export interface Windows {
  size: number;
  period: number;
  ropeTheta?: number;
  headWidth?: number;
  keyValueHeads?: number;
}

interface Gemma4 {
  /** Of each layer's own embedding of the token, or 0. */
  layerInputWidth: number;
  /** So many last layers read the caches of earlier ones, and may have a feed-forward of twice the width. */
  sharingLayers: number;
  doublesSharingWidth: boolean;
  /** In the layers without a window. */
  keysAreValues: boolean;
}

/** What qwen4exp adds to a hybrid with experts. */
export interface Qwen4 {
  /** Of the residual, and the rank of the gates that read them. */
  streams: number;
  rank: number;
  /** Attention sees `budget` positions, chosen in blocks of `block`. */
  indexer: { heads: number; headWidth: number; block: number; budget: number };
  ngrams: Ngrams;
}

/** Each length of n-gram, from 2 up to `length`, has heads, and each head has rows of its own in one table. */
export interface Ngrams {
  layer: number;
  length: number;
  headsPerLength: number;
  taps: number;
  boundaryToken: number;
  /** One for each token of the longest n-gram. */
  multipliers: bigint[];
  rowCounts: number[];
}

export function ngramRowWidth(width: number, { length, headsPerLength }: Ngrams): number {
  return width / ((length - 1) * headsPerLength);
}

export function firstRowsOf(rowCounts: number[]): number[] {
  return rowCounts.map((_, head) => rowCounts.slice(0, head).reduce((sum, count) => sum + count, 0));
}

interface LayerSizes extends Pick<Transformer, 'headWidth' | 'keyValueHeads' | 'feedForwardWidth'> {
  hasWindow: boolean;
  sharesCache: boolean;
}

export function layerSizes(model: Transformer, layer: number): LayerSizes {
  const { windows, gemma4, layers } = model;
  // Gemma 4's last layer never has a window.
  const hasWindow = windows !== undefined && (layer + 1) % windows.period !== 0 && !(gemma4 && layer + 1 === layers);
  const sharesCache = layer >= layers - (gemma4?.sharingLayers ?? 0);
  const { headWidth, keyValueHeads } = hasWindow ? { ...model, ...windows } : model;
  const feedForwardWidth = model.feedForwardWidth * (sharesCache && gemma4?.doublesSharingWidth ? 2 : 1);
  return { headWidth, keyValueHeads, feedForwardWidth, hasWindow, sharesCache };
}

/** A draft layer, which is the one after the last, never is. */
export function isRecurrent({ hybrid, layers }: Transformer, layer: number): boolean {
  return hybrid !== undefined && layer < layers && (layer + 1) % hybrid.attentionInterval !== 0;
}

export function hasSharedExpert(architecture: Transformer['architecture']): boolean {
  return architecture === 'qwen2moe' || architecture === 'qwen35moe' || architecture === 'qwen4exp';
}

function blockCount({ layers, hybrid }: Transformer): number {
  return hybrid?.hasDraftLayer ? layers + 1 : layers;
}

export function transformerMetadata(model: Transformer, name: string, quant: WritableType): MetadataEntries {
  const prefix = model.architecture;
  return {
    'general.architecture': model.architecture,
    'general.type': 'model',
    'general.name': name,
    'general.file_type': uint32(FILE_TYPES[quant]),
    'general.quantization_version': uint32(2),
    [`${prefix}.block_count`]: uint32(blockCount(model)),
    [`${prefix}.context_length`]: uint32(model.contextLength),
    [`${prefix}.embedding_length`]: uint32(model.width),
    [`${prefix}.feed_forward_length`]: uint32(model.feedForwardWidth),
    [`${prefix}.vocab_size`]: uint32(model.vocabularySize),
    [`${prefix}.attention.head_count`]: uint32(model.heads),
    [`${prefix}.attention.head_count_kv`]: uint32(model.keyValueHeads),
    [`${prefix}.attention.key_length`]: uint32(model.headWidth),
    [`${prefix}.attention.value_length`]: uint32(model.headWidth),
    [`${prefix}.attention.layer_norm_rms_epsilon`]: float32(model.normEpsilon),
    [`${prefix}.rope.dimension_count`]: uint32(model.hybrid?.rotatedWidth ?? model.headWidth),
    [`${prefix}.rope.freq_base`]: float32(model.ropeTheta),
    ...(model.experts && {
      [`${prefix}.expert_count`]: uint32(model.experts.count),
      [`${prefix}.expert_used_count`]: uint32(model.experts.used),
      [`${prefix}.expert_feed_forward_length`]: uint32(model.experts.width),
    }),
    ...(hasSharedExpert(prefix) && { [`${prefix}.expert_shared_feed_forward_length`]: uint32(model.feedForwardWidth) }),
    ...(model.hybrid && hybridMetadata(prefix, model.hybrid)),
    ...(model.windows && {
      [`${prefix}.attention.sliding_window`]: uint32(model.windows.size),
      [`${prefix}.attention.sliding_window_pattern`]: uint32(model.windows.period),
      [`${prefix}.rope.freq_base_swa`]: float32(model.windows.ropeTheta ?? model.ropeTheta),
    }),
    ...(model.gemma4 && gemma4Metadata(model, model.gemma4)),
    ...(model.qwen4 && qwen4Metadata(model, model.qwen4)),
    ...(model.logitCap && { [`${prefix}.final_logit_softcapping`]: float32(model.logitCap) }),
    ...(model.scoreCap && { [`${prefix}.attn_logit_softcapping`]: float32(model.scoreCap) }),
  };
}

function gemma4Metadata(model: Transformer, { layerInputWidth, sharingLayers }: Gemma4): MetadataEntries {
  const layers = Array.from({ length: model.layers }, (_, layer) => layerSizes(model, layer));
  const eachLayer = (size: 'feedForwardWidth' | 'keyValueHeads'): MetadataEntry => {
    const value = layers.map((sizes) => sizes[size]);
    return new Set(value).size > 1 ? { type: 'int32', value } : uint32(value[0] as number);
  };
  const windowHeadWidth = uint32(model.windows?.headWidth ?? model.headWidth);
  return {
    'gemma4.feed_forward_length': eachLayer('feedForwardWidth'),
    'gemma4.attention.head_count_kv': eachLayer('keyValueHeads'),
    'gemma4.attention.sliding_window_pattern': { flags: layers.map(({ hasWindow }) => hasWindow) },
    'gemma4.attention.key_length_swa': windowHeadWidth,
    'gemma4.attention.value_length_swa': windowHeadWidth,
    'gemma4.rope.dimension_count_swa': windowHeadWidth,
    'gemma4.attention.shared_kv_layers': uint32(sharingLayers),
    'gemma4.embedding_length_per_layer_input': uint32(layerInputWidth),
  };
}

function qwen4Metadata(model: Transformer, qwen4: Qwen4): MetadataEntries {
  const { streams, rank, indexer, ngrams } = qwen4;
  const { multipliers, rowCounts } = ngrams;
  const blocks = Array.from({ length: blockCount(model) }, (_, layer) =>
    isRecurrent(model, layer) ? 0 : indexer.block,
  );
  return {
    'qwen4exp.hyper_connection.count': uint32(streams),
    'qwen4exp.hyper_connection.low_rank': uint32(rank),
    'qwen4exp.attention.indexer.head_count': uint32(indexer.heads),
    'qwen4exp.attention.indexer.key_length': uint32(indexer.headWidth),
    'qwen4exp.attention.indexer.top_k': uint32(indexer.budget),
    'qwen4exp.attention.compress_ratios': { type: 'int32', value: blocks },
    'qwen4exp.embedding_length_per_layer_input': uint32(ngramRowWidth(model.width, ngrams)),
    'qwen4exp.ple.layers': { type: 'int32', value: [ngrams.layer] },
    'qwen4exp.ple.ngram_size': uint32(ngrams.length),
    'qwen4exp.ple.heads_per_ngram': uint32(ngrams.headsPerLength),
    'qwen4exp.ple.conv_kernel': uint32(ngrams.taps),
    'qwen4exp.ple.eos_token_id': uint32(ngrams.boundaryToken),
    'qwen4exp.ple.layer_multipliers': { type: 'uint64', value: multipliers },
    'qwen4exp.ple.head_offsets': { type: 'uint64', value: firstRowsOf(rowCounts) },
    'qwen4exp.ple.head_vocab_sizes': { type: 'uint64', value: rowCounts },
  };
}

function hybridMetadata(prefix: string, hybrid: Hybrid): MetadataEntries {
  return {
    [`${prefix}.rope.dimension_sections`]: { type: 'int32', value: [...hybrid.ropeSections, 0].slice(0, 4) },
    [`${prefix}.full_attention_interval`]: uint32(hybrid.attentionInterval),
    [`${prefix}.ssm.group_count`]: uint32(hybrid.keyHeads),
    [`${prefix}.ssm.time_step_rank`]: uint32(hybrid.valueHeads),
    [`${prefix}.ssm.state_size`]: uint32(hybrid.headWidth),
    [`${prefix}.ssm.inner_size`]: uint32(hybrid.valueHeads * hybrid.headWidth),
    [`${prefix}.ssm.conv_kernel`]: uint32(hybrid.taps),
    ...(hybrid.hasDraftLayer && { [`${prefix}.nextn_predict_layers`]: uint32(1) }),
  };
}
