import type { WritableType } from './gguf/quantize.ts';
import { FILE_TYPES, fitsShape } from './gguf/tensor-types.ts';
import { float32, type MetadataEntries, uint32 } from './gguf/write.ts';

/** A dense decoder, as conversion and synthesis both write it. */
export interface Transformer {
  architecture: 'llama' | 'qwen2' | 'qwen3';
  layers: number;
  width: number;
  feedForwardWidth: number;
  heads: number;
  keyValueHeads: number;
  headWidth: number;
  vocabularySize: number;
  contextLength: number;
  ropeTheta: number;
  normEpsilon: number;
  tiedEmbeddings: boolean;
}

export interface TensorSlot {
  /** The name in a GGUF. */
  name: string;
  /** The name in a transformers checkpoint. */
  checkpointName: string;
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
  const [columns = 1, totalRows = 1] = shape;
  const step = Math.ceil(ROWS_CHUNK_ELEMENTS / columns / groupRows) * groupRows;
  for (let firstRow = 0; firstRow < totalRows; firstRow += step) {
    yield { firstRow, rows: Math.min(step, totalRows - firstRow) };
  }
}

function slot(name: string, checkpointName: string, shape: number[], matrixType: WritableType): TensorSlot {
  if (shape.length === 1) return { name, checkpointName, shape, type: 'F32' };
  return { name, checkpointName, shape, type: fitsShape(matrixType, shape) ? matrixType : 'F16' };
}

type LayerTensor = [name: string, checkpointName: string, ...shape: number[]];

function layerTensors(model: Transformer): LayerTensor[] {
  const { width, feedForwardWidth, headWidth } = model;
  const queryWidth = model.heads * headWidth;
  const keyWidth = model.keyValueHeads * headWidth;
  const particular: Record<Transformer['architecture'], LayerTensor[]> = {
    llama: [],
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
    ...particular[model.architecture],
    ['attn_output.weight', 'self_attn.o_proj.weight', queryWidth, width],
    ['ffn_norm.weight', 'post_attention_layernorm.weight', width],
    ['ffn_gate.weight', 'mlp.gate_proj.weight', width, feedForwardWidth],
    ['ffn_up.weight', 'mlp.up_proj.weight', width, feedForwardWidth],
    ['ffn_down.weight', 'mlp.down_proj.weight', feedForwardWidth, width],
  ];
}
