import { rowChunks, type TensorSlot } from '../tensor-slots.ts';
import type { Hybrid, Transformer } from '../transformer.ts';

type RowRange = { firstRow: number; rows: number };

/** How a checkpoint's tensor becomes a GGUF's: the ranges of rows to read, in order, and how to convert each range. */
interface TensorLayout {
  ranges: RowRange[];
  convert(values: Float32Array): Float32Array;
}

export function layoutOf({ name, shape }: TensorSlot, model: Transformer): TensorLayout {
  const ranges = [...rowChunks(shape.slice(0, 2), model.headWidth)];
  if (model.hybrid) return { ranges, convert: (values) => values, ...hybridLayout(name, shape, model.hybrid) };
  if (/^gemma[23]$/.test(model.architecture) && name.endsWith('norm.weight')) return { ranges, convert: plusOne };
  const isInterleaved = model.architecture === 'llama' && /\.attn_[qk]\.weight$/.test(name);
  return { ranges, convert: (values) => (isInterleaved ? interleaveHeadHalves(values, model) : values) };
}

/** Some checkpoints store each norm's weights minus 1. */
function plusOne(offsets: Float32Array): Float32Array {
  return offsets.map((offset) => offset + 1);
}

/** transformers rotates row i of a head with row i + half; a llama GGUF rotates neighbouring rows. */
function interleaveHeadHalves(values: Float32Array, { width, headWidth }: Transformer): Float32Array {
  const interleaved = new Float32Array(values.length);
  for (let row = 0; row < values.length / width; row++) {
    const inHead = row % headWidth;
    const source = row - inHead + (inHead >> 1) + ((inHead & 1) * headWidth) / 2;
    interleaved.set(values.subarray(source * width, (source + 1) * width), row * width);
  }
  return interleaved;
}

function hybridLayout(name: string, [columns = 1, rows = 1]: number[], hybrid: Hybrid): Partial<TensorLayout> {
  // transformers groups the value heads by their key head. A GGUF has every key's first value head, then every second.
  const { keyHeads, valueHeads, headWidth } = hybrid;
  const sources = Array.from(
    { length: valueHeads },
    (_, head) => (head % keyHeads) * (valueHeads / keyHeads) + Math.floor(head / keyHeads),
  );
  const reorderRows = (perHead: number): RowRange[] => {
    const before = rows - valueHeads * perHead;
    const heads = sources.map((source) => ({ firstRow: before + source * perHead, rows: perHead }));
    return [...rowChunks([columns, before]), ...heads];
  };
  const reorderColumns = (values: Float32Array): Float32Array => {
    const reordered = new Float32Array(values.length);
    const perHead = columns / valueHeads;
    for (let row = 0; row < values.length; row += columns) {
      for (const [head, source] of sources.entries())
        reordered.set(values.subarray(row + source * perHead, row + (source + 1) * perHead), row + head * perHead);
    }
    return reordered;
  };

  if (/\.(attn_qkv|attn_gate|ssm_conv1d)\./.test(name)) return { ranges: reorderRows(headWidth) };
  if (/\.ssm_(alpha|beta)\./.test(name)) return { ranges: reorderRows(1) };
  if (/\.ssm_(out|dt)\./.test(name)) return { convert: reorderColumns };
  if (name.endsWith('.ssm_a')) return { convert: (logs) => reorderColumns(logs).map((log) => -Math.exp(log)) };
  const isOffset = /norm(_key|_query|_conv)?\.weight$/.test(name) && !name.endsWith('.ssm_norm.weight');
  return isOffset ? { convert: plusOne } : {};
}
