import { readBytes, readValues, rowsOf } from '../checkpoint/safetensors.ts';
import type { TensorChunk, TensorSource } from '../gguf/write.ts';
import type { TensorSlot } from '../tensor-slots.ts';
import type { TensorStore } from './tensor-store.ts';

const BLOCK_WEIGHTS = 32;
const NIBBLE_BYTES = BLOCK_WEIGHTS / 2;

/** Every `step`-th row from `first` on. */
interface Rows {
  first: number;
  step: number;
}

/**
 * A gpt-oss checkpoint has one tensor for all of a layer's experts, in which the rows of gate and up alternate.
 * Matrices that it holds as MXFP4 stay so, since any other type would be larger or lose more.
 */
export function gptOssExperts(slot: TensorSlot, store: TensorStore): TensorSource {
  const [name = ''] = slot.checkpointNames;
  const wanted = { first: Number(slot.name.includes('ffn_up')), step: name.includes('gate_up') ? 2 : 1 };
  if (slot.name.endsWith('.bias')) {
    const [rows = 1, experts = 1] = slot.shape;
    const biases = store.take(name, [rows * wanted.step, experts]);
    return {
      ...slot,
      async *data(): AsyncIterable<TensorChunk> {
        yield (await readValues(biases)).filter((_, at) => at % wanted.step === wanted.first);
      },
    };
  }

  const [columns = 1, rows = 1, experts = 1] = slot.shape;
  const storedRows = rows * wanted.step;
  async function* eachExpert(read: (expert: number) => Promise<TensorChunk>): AsyncIterable<TensorChunk> {
    for (let expert = 0; expert < experts; expert++) yield await read(expert);
  }
  if (!store.has(`${name}_blocks`)) {
    const stack = store.take(name, [storedRows, columns, experts]);
    const read = async (expert: number): Promise<TensorChunk> =>
      transposed(await readValues(rowsOf(stack, expert * columns, columns)), columns, rows, wanted);
    return { ...slot, data: () => eachExpert(read) };
  }
  const blocks = columns / BLOCK_WEIGHTS;
  const nibbles = store.take(`${name}_blocks`, [NIBBLE_BYTES, blocks, storedRows, experts], 'U8');
  const scales = store.take(`${name}_scales`, [blocks, storedRows, experts], 'U8');
  const read = async (expert: number): Promise<TensorChunk> =>
    repacked(
      await readBytes(rowsOf(nibbles, expert * storedRows * blocks, storedRows * blocks)),
      await readBytes(rowsOf(scales, expert * storedRows, storedRows)),
      blocks,
      wanted,
    );
  return { ...slot, type: 'MXFP4', data: () => eachExpert(read) };
}

function transposed(values: Float32Array, columns: number, rows: number, { first, step }: Rows): Float32Array {
  const result = new Float32Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++)
      result[row * columns + column] = values[(column * rows + row) * step + first] as number;
  }
  return result;
}

/** A checkpoint's byte holds two neighbouring weights. A GGUF's holds weights i and i + 16, after the block's scale. */
function repacked(nibbles: Uint8Array, scales: Uint8Array, rowBlocks: number, { first, step }: Rows): Uint8Array {
  const result = new Uint8Array((nibbles.length + scales.length) / step);
  let at = 0;
  for (let block = 0; block < scales.length; block++) {
    if (Math.floor(block / rowBlocks) % step !== first) continue;
    result[at++] = scales[block] as number;
    for (let byte = block * NIBBLE_BYTES; byte < (block + 0.5) * NIBBLE_BYTES; byte++) {
      const early = nibbles[byte] as number;
      const late = nibbles[byte + NIBBLE_BYTES / 2] as number;
      result[at++] = (early & 0x0f) | (late << 4);
      result[at++] = (early >> 4) | (late & 0xf0);
    }
  }
  return result;
}
