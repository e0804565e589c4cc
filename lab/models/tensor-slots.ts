import type { WritableType } from './gguf/quantize.ts';
import { elementCount, fitsShape } from './gguf/tensor-types.ts';
import type { Part } from './parts/common.ts';
import { gemmaLayerParts, layerEmbeddingParts } from './parts/gemma.ts';
import { gptOssLayerParts } from './parts/gpt-oss.ts';
import { draftParts, layerParts } from './parts/llama-qwen.ts';
import { qwen4DraftParts, qwen4LayerParts, qwen4OuterParts } from './parts/qwen4exp.ts';
import type { Transformer } from './transformer.ts';

export interface TensorSlot {
  /** The name in a GGUF. */
  name: string;
  /** The name in a transformers checkpoint. Experts have one each there, and are stacked in a GGUF. */
  checkpointNames: string[];
  shape: number[];
  type: WritableType;
}

const OWN_LAYER_PARTS: Partial<Record<Transformer['architecture'], typeof layerParts>> = {
  gemma2: gemmaLayerParts,
  gemma3: gemmaLayerParts,
  gemma4: gemmaLayerParts,
  'gpt-oss': gptOssLayerParts,
  qwen4exp: qwen4LayerParts,
};

const ROWS_CHUNK_ELEMENTS = 1 << 20;

/** Every tensor of the model, in the order of the forward pass, and then those of its draft layer. */
export function tensorSlots(model: Transformer, quant: WritableType): TensorSlot[] {
  const { width, vocabularySize, tiedEmbeddings, layers, hybrid, qwen4 } = model;
  // The output matrix suffers most from 4 bits. llama-quantize also keeps it wider.
  const outputType = quant === 'Q4_0' ? 'Q8_0' : quant;
  const embeddingType = tiedEmbeddings ? outputType : quant;
  const slots = (prefix: string, module: string, parts: Part[]): TensorSlot[] =>
    parts.map(([name, inModule, ...shape]) => slot(prefix + name, `${module}.${inModule}`, shape, quant));
  const partsOf = OWN_LAYER_PARTS[model.architecture] ?? layerParts;
  const block = (layer: number, module = `model.layers.${layer}`): TensorSlot[] =>
    slots(`blk.${layer}.`, module, partsOf(model, layer));
  return [
    slot('token_embd.weight', 'model.embed_tokens.weight', [width, vocabularySize], embeddingType),
    ...slots('', 'model', layerEmbeddingParts(model)),
    ...Array.from({ length: layers }, (_, layer) => block(layer)).flat(),
    ...slots('', 'model', qwen4 ? qwen4OuterParts(width, qwen4) : [['output_norm.weight', 'norm.weight', width]]),
    ...(tiedEmbeddings ? [] : [slot('output.weight', 'lm_head.weight', [width, vocabularySize], outputType)]),
    ...(hybrid?.hasDraftLayer
      ? [
          ...block(layers, 'mtp.layers.0'),
          ...slots(`blk.${layers}.`, 'mtp', qwen4 ? qwen4DraftParts(width, qwen4) : draftParts(width)),
        ]
      : []),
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
  // Routers and indexers are small, and an error in one changes what is chosen. llama.cpp needs convolutions in F32.
  if (shape.length === 1 || /ffn_gate_inp|indexer|conv1d|\.bias$/.test(name))
    return { name, checkpointNames, shape, type: 'F32' };
  return { name, checkpointNames, shape, type: fitsShape(matrixType, shape) ? matrixType : 'F16' };
}
