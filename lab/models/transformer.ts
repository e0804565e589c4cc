import type { WritableType } from './gguf/quantize.ts';
import { elementCount, FILE_TYPES, fitsShape } from './gguf/tensor-types.ts';
import { float32, type MetadataEntries, uint32 } from './gguf/write.ts';

/** A decoder, as conversion and synthesis both write it. */
export interface Transformer {
  architecture: 'llama' | 'qwen2' | 'qwen3' | 'qwen2moe' | 'qwen3moe';
  layers: number;
  width: number;
  /** With experts, that of the shared expert. qwen3moe has none, and only records the figure. */
  feedForwardWidth: number;
  experts?: Experts;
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

export interface TensorSlot {
  /** The name in a GGUF. */
  name: string;
  /** The name in a transformers checkpoint. Experts have one each there, and are stacked in a GGUF. */
  checkpointNames: string[];
  shape: number[];
  type: WritableType;
}

const ROWS_CHUNK_ELEMENTS = 1 << 20;

export function transformerMetadata(model: Transformer, name: string, quant: WritableType): MetadataEntries {
  const prefix = model.architecture;
  return {
    'general.architecture': model.architecture,
    'general.type': 'model',
    'general.name': name,
    'general.file_type': uint32(FILE_TYPES[quant]),
    'general.quantization_version': uint32(2),
    [`${prefix}.block_count`]: uint32(model.layers),
    [`${prefix}.context_length`]: uint32(model.contextLength),
    [`${prefix}.embedding_length`]: uint32(model.width),
    [`${prefix}.feed_forward_length`]: uint32(model.feedForwardWidth),
    [`${prefix}.vocab_size`]: uint32(model.vocabularySize),
    [`${prefix}.attention.head_count`]: uint32(model.heads),
    [`${prefix}.attention.head_count_kv`]: uint32(model.keyValueHeads),
    [`${prefix}.attention.key_length`]: uint32(model.headWidth),
    [`${prefix}.attention.value_length`]: uint32(model.headWidth),
    [`${prefix}.attention.layer_norm_rms_epsilon`]: float32(model.normEpsilon),
    [`${prefix}.rope.dimension_count`]: uint32(model.headWidth),
    [`${prefix}.rope.freq_base`]: float32(model.ropeTheta),
    ...(model.experts && {
      [`${prefix}.expert_count`]: uint32(model.experts.count),
      [`${prefix}.expert_used_count`]: uint32(model.experts.used),
      [`${prefix}.expert_feed_forward_length`]: uint32(model.experts.width),
    }),
    ...(prefix === 'qwen2moe' && { [`${prefix}.expert_shared_feed_forward_length`]: uint32(model.feedForwardWidth) }),
  };
}

/** Every tensor of the model, in the order of the forward pass. */
export function tensorSlots(model: Transformer, quant: WritableType): TensorSlot[] {
  const { width, vocabularySize, tiedEmbeddings } = model;
  // The output matrix suffers most from 4 bits. llama-quantize also keeps it wider.
  const outputType = quant === 'Q4_0' ? 'Q8_0' : quant;
  const embeddingType = tiedEmbeddings ? outputType : quant;
  return [
    slot('token_embd.weight', 'model.embed_tokens.weight', [width, vocabularySize], embeddingType),
    ...Array.from({ length: model.layers }, (_, layer) =>
      layerTensors(model).map(([name, checkpointName, ...shape]) =>
        slot(`blk.${layer}.${name}`, `model.layers.${layer}.${checkpointName}`, shape, quant),
      ),
    ).flat(),
    slot('output_norm.weight', 'model.norm.weight', [width], quant),
    ...(tiedEmbeddings ? [] : [slot('output.weight', 'lm_head.weight', [width, vocabularySize], outputType)]),
  ];
}

/** Cuts a tensor into runs of rows that are small enough to hold, each a multiple of `groupRows`. */
export function* rowChunks(shape: readonly number[], groupRows = 1): Iterable<{ firstRow: number; rows: number }> {
  const [columns = 1, ...others] = shape;
  const totalRows = elementCount(others);
  const step = Math.ceil(ROWS_CHUNK_ELEMENTS / columns / groupRows) * groupRows;
  for (let firstRow = 0; firstRow < totalRows; firstRow += step) {
    yield { firstRow, rows: Math.min(step, totalRows - firstRow) };
  }
}

function slot(name: string, checkpointName: string, shape: number[], matrixType: WritableType): TensorSlot {
  const checkpointNames = Array.from({ length: shape[2] ?? 1 }, (_, index) => checkpointName.replace('*', `${index}`));
  // A router is small, and an error in it changes which experts run.
  if (shape.length === 1 || name.includes('ffn_gate_inp')) return { name, checkpointNames, shape, type: 'F32' };
  return { name, checkpointNames, shape, type: fitsShape(matrixType, shape) ? matrixType : 'F16' };
}

type LayerTensor = [name: string, checkpointName: string, ...shape: number[]];

function layerTensors(model: Transformer): LayerTensor[] {
  const { width, headWidth } = model;
  const queryWidth = model.heads * headWidth;
  const keyWidth = model.keyValueHeads * headWidth;
  const particular: Record<string, LayerTensor[]> = {
    qwen2: [
      ['attn_q.bias', 'self_attn.q_proj.bias', queryWidth],
      ['attn_k.bias', 'self_attn.k_proj.bias', keyWidth],
      ['attn_v.bias', 'self_attn.v_proj.bias', keyWidth],
    ],
    qwen3: [
      ['attn_q_norm.weight', 'self_attn.q_norm.weight', headWidth],
      ['attn_k_norm.weight', 'self_attn.k_norm.weight', headWidth],
    ],
  };
  return [
    ['attn_norm.weight', 'input_layernorm.weight', width],
    ['attn_q.weight', 'self_attn.q_proj.weight', width, queryWidth],
    ['attn_k.weight', 'self_attn.k_proj.weight', width, keyWidth],
    ['attn_v.weight', 'self_attn.v_proj.weight', width, keyWidth],
    ...(particular[model.architecture.replace('moe', '')] ?? []),
    ['attn_output.weight', 'self_attn.o_proj.weight', queryWidth, width],
    ['ffn_norm.weight', 'post_attention_layernorm.weight', width],
    ...feedForwardTensors(model),
  ];
}

function feedForwardTensors({ architecture, width, feedForwardWidth, experts }: Transformer): LayerTensor[] {
  const gated = (suffix: string, module: string, hidden: number, ...stack: number[]): LayerTensor[] => [
    [`ffn_gate${suffix}.weight`, `${module}.gate_proj.weight`, width, hidden, ...stack],
    [`ffn_up${suffix}.weight`, `${module}.up_proj.weight`, width, hidden, ...stack],
    [`ffn_down${suffix}.weight`, `${module}.down_proj.weight`, hidden, width, ...stack],
  ];
  if (experts === undefined) return gated('', 'mlp', feedForwardWidth);
  const shared: LayerTensor[] = [
    ['ffn_gate_inp_shexp.weight', 'mlp.shared_expert_gate.weight', width, 1],
    ...gated('_shexp', 'mlp.shared_expert', feedForwardWidth),
  ];
  return [
    ['ffn_gate_inp.weight', 'mlp.gate.weight', width, experts.count],
    ...gated('_exps', 'mlp.experts.*', experts.width, experts.count),
    ...(architecture === 'qwen2moe' ? shared : []),
  ];
}
