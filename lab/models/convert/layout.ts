import { rowChunks, type TensorSlot } from '../tensor-slots.ts';
import type { Hybrid, Transformer } from '../transformer.ts';

type Rows = { firstRow: number; rows: number };

/** How a checkpoint's tensor becomes a GGUF's: which rows to read, in order, and what to do to each run of them. */
export interface Layout {
  runs: Rows[];
  convert(values: Float32Array): Float32Array;
}

export function layoutOf({ name, shape }: TensorSlot, model: Transformer): Layout {
  const runs = [...rowChunks(shape.slice(0, 2), model.headWidth)];
  if (model.hybrid) return { runs, convert: (values) => values, ...hybridLayout(name, shape, model.hybrid) };
  const isInterleaved = model.architecture === 'llama' && /\.attn_[qk]\.weight$/.test(name);
  return { runs, convert: (values) => (isInterleaved ? interleaveHeadHalves(values, model) : values) };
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

function hybridLayout(name: string, [columns = 1, rows = 1]: number[], hybrid: Hybrid): Partial<Layout> {
  // transformers keeps a key's value heads together. A GGUF deals them out: each key's first, then each one's second.
  const { keyHeads, valueHeads, headWidth } = hybrid;
  const sources = Array.from(
    { length: valueHeads },
    (_, head) => (head % keyHeads) * (valueHeads / keyHeads) + Math.floor(head / keyHeads),
  );
  const dealRows = (perHead: number): Rows[] => {
    const before = rows - valueHeads * perHead;
    const heads = sources.map((source) => ({ firstRow: before + source * perHead, rows: perHead }));
    return [...rowChunks([columns, before]), ...heads];
  };
  const dealColumns = (values: Float32Array): Float32Array => {
    const dealt = new Float32Array(values.length);
    const perHead = columns / valueHeads;
    for (let row = 0; row < values.length; row += columns) {
      for (const [head, source] of sources.entries())
        dealt.set(values.subarray(row + source * perHead, row + (source + 1) * perHead), row + head * perHead);
    }
    return dealt;
  };

  if (/\.(attn_qkv|attn_gate|ssm_conv1d)\./.test(name)) return { runs: dealRows(headWidth) };
  if (/\.ssm_(alpha|beta)\./.test(name)) return { runs: dealRows(1) };
  if (/\.ssm_(out|dt)\./.test(name)) return { convert: dealColumns };
  if (name.endsWith('.ssm_a')) return { convert: (logs) => dealColumns(logs).map((log) => -Math.exp(log)) };
  // All norms but the recurrence's own are stored as their distance from 1.
  const isOffset = name.endsWith('norm.weight') && !name.endsWith('.ssm_norm.weight');
  return isOffset ? { convert: (offsets) => offsets.map((offset) => offset + 1) } : {};
}
