import { cannotConvert } from '../checkpoint/files.ts';
import { readBytes, readValues, rowsOf, type StoredTensor } from '../checkpoint/safetensors.ts';
import type { TensorSource } from '../gguf/write.ts';
import { rowChunks, type TensorSlot } from '../tensor-slots.ts';
import { firstRowsOf, type Ngrams, type Qwen4 } from '../transformer.ts';
import type { TensorStore } from './tensor-store.ts';

/** A GGUF holds these as metadata. The multipliers may need all of 63 bits. */
export async function withHashing(ngrams: Ngrams, store: TensorStore): Promise<Ngrams> {
  const read = async (name: string, count: number): Promise<bigint[]> => {
    const tensor = store.take(`model.layers.${ngrams.layer}.ple.ple_embedding.${name}`, [count], 'I64');
    const numbers = [...new BigInt64Array((await readBytes(tensor)).buffer)];
    if (numbers.some((number) => number < 0n)) throw cannotConvert(`negative ${name}`);
    return numbers;
  };
  const heads = (ngrams.length - 1) * ngrams.headsPerLength;
  const rowCounts = (await read('ngram_heads_vocab_sizes', heads)).map(Number);
  if ((await read('ngram_heads_offsets', heads)).join() !== firstRowsOf(rowCounts).join())
    throw cannotConvert('heads of n-grams whose rows do not follow one another');
  return { ...ngrams, multipliers: await read('layer_multipliers', ngrams.length), rowCounts };
}

/** The tensors that a GGUF and a checkpoint divide differently. For the others there is none. */
export function qwen4Source(slot: TensorSlot, store: TensorStore, { indexer }: Qwen4): TensorSource | undefined {
  const [name = ''] = slot.checkpointNames;
  const [columns = 1, rows = 1] = slot.shape;
  if (slot.name === 'per_layer_token_embd.weight') return stacked(slot, tableParts(name, columns, rows, store));
  if (name.endsWith('.index_qk_proj.weight')) {
    const queryRows = indexer.heads * indexer.headWidth;
    const both = store.take(name, [columns, queryRows + indexer.headWidth]);
    return stacked(slot, [rowsOf(both, slot.name.includes('q_proj') ? 0 : queryRows, rows)]);
  }
  if (!slot.name.endsWith('.eh_proj.weight')) return undefined;
  const halves = ['embedding', 'hidden'].map((input) => store.take(`${name}_${input}.weight`, [rows, rows]));
  return { ...slot, data: () => sideBySide(halves, rows) };
}

/** The published table is cut into parts of any length, and has spare rows at its end. */
function tableParts(name: string, columns: number, usedRows: number, store: TensorStore): StoredTensor[] {
  const parts: StoredTensor[] = [];
  const take = (part: string): number => parts.push(store.take(part, [columns, store.shapeOf(part)?.[1] ?? 1]));
  const next = (): string => `${name}.shard_${parts.length}.weight`;
  if (store.has(`${name}.weight`)) take(`${name}.weight`);
  while (rowCount(parts) < usedRows || store.has(next())) take(next());
  return parts;
}

function rowCount(parts: StoredTensor[]): number {
  return parts.reduce((sum, { shape: [, rows = 1] }) => sum + rows, 0);
}

function stacked(slot: TensorSlot, parts: StoredTensor[]): TensorSource {
  return {
    ...slot,
    shape: slot.shape.with(1, rowCount(parts)),
    async *data(): AsyncIterable<Float32Array> {
      for (const part of parts) {
        for (const { firstRow, rows } of rowChunks(part.shape)) yield await readValues(rowsOf(part, firstRow, rows));
      }
    },
  };
}

async function* sideBySide(squares: StoredTensor[], size: number): AsyncIterable<Float32Array> {
  const joined = new Float32Array(squares.length * size * size);
  for (const [index, square] of squares.entries()) {
    const values = await readValues(square);
    for (let row = 0; row < size; row++)
      joined.set(values.subarray(row * size, (row + 1) * size), (row * squares.length + index) * size);
  }
  yield joined;
}
