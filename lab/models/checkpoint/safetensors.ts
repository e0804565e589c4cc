import { open, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { LIMITS } from '../../base/limits.ts';
import { type JsonObject, objectOf } from '../../files/json-object.ts';
import { fromHalf } from '../gguf/half.ts';
import { elementCount } from '../gguf/tensor-types.ts';
import { brokenCheckpoint, cannotConvert, parseObject, readOptionalObject } from './files.ts';

const WEIGHTS_FILE = 'model.safetensors';
export const WEIGHTS_INDEX = 'model.safetensors.index.json';

const ELEMENT_BYTES = { F32: 4, F16: 2, BF16: 2, U8: 1, I64: 8 } as const;

export interface StoredTensor {
  path: string;
  type: keyof typeof ELEMENT_BYTES;
  /** In ggml's order, the reverse of the file's. */
  shape: number[];
  offset: number;
}

export function isFloatType(type: unknown): type is 'F32' | 'F16' | 'BF16' {
  return type === 'F32' || type === 'F16' || type === 'BF16';
}

/** The names of the weight files: those that the index lists, or model.safetensors if there is no index. */
export async function weightFileNames(folder: string): Promise<string[]> {
  const indexPath = join(folder, WEIGHTS_INDEX);
  const index = await readOptionalObject(indexPath);
  if (index === undefined) return [WEIGHTS_FILE];
  return [...new Set(Object.values(objectOf(index.weight_map)))].sort().map((name) => {
    if (typeof name === 'string' && name === basename(name) && name.endsWith('.safetensors')) return name;
    throw brokenCheckpoint(indexPath, `names ${JSON.stringify(name)}, which is not a safetensors file beside it`);
  });
}

export async function listStoredTensors(folder: string): Promise<Map<string, StoredTensor>> {
  const lists = await Promise.all((await weightFileNames(folder)).map((name) => readTensorList(join(folder, name))));
  return new Map(lists.flat());
}

/** Some rows of a tensor, as a tensor. */
export function rowsOf(tensor: StoredTensor, firstRow: number, rows: number): StoredTensor {
  const [columns = 1] = tensor.shape;
  return { ...tensor, shape: [columns, rows], offset: tensor.offset + firstRow * columns * ELEMENT_BYTES[tensor.type] };
}

export async function readBytes({ path, offset, shape, type }: StoredTensor): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await readRange(path, offset, elementCount(shape) * ELEMENT_BYTES[type]));
}

export async function readValues(tensor: StoredTensor): Promise<Float32Array> {
  const bytes = (await readBytes(tensor)).buffer;
  if (tensor.type === 'F32') return new Float32Array(bytes);
  return tensor.type === 'F16' ? fromFloat16(new Uint16Array(bytes)) : fromBfloat16(new Uint16Array(bytes));
}

function fromFloat16(halves: Uint16Array): Float32Array {
  const values = new Float32Array(halves.length);
  for (let index = 0; index < halves.length; index++) values[index] = fromHalf(halves[index] as number);
  return values;
}

function fromBfloat16(halves: Uint16Array): Float32Array {
  const bits = new Int32Array(halves.length);
  for (let index = 0; index < halves.length; index++) bits[index] = (halves[index] as number) << 16;
  return new Float32Array(bits.buffer);
}

/** A file's header: each tensor's type, shape and place, not yet checked. */
export async function readTensorTable(path: string): Promise<{ table: JsonObject; headerBytes: number; size: number }> {
  const { size } = await stat(path).catch(() => Promise.reject(brokenCheckpoint(path, 'is missing')));
  const headerBytes = Number(new DataView(await readRange(path, 0, 8)).getBigUint64(0, true));
  if (headerBytes > size - 8) throw brokenCheckpoint(path, 'is not a whole safetensors file');
  if (headerBytes > LIMITS.safetensorsHeaderBytes)
    throw brokenCheckpoint(
      path,
      `has a header of ${headerBytes} bytes, and the limit is ${LIMITS.safetensorsHeaderBytes}`,
    );
  const { __metadata__, ...table } = parseObject(Buffer.from(await readRange(path, 8, headerBytes)).toString(), path);
  return { table, headerBytes, size };
}

async function readTensorList(path: string): Promise<[string, StoredTensor][]> {
  const { table, headerBytes, size } = await readTensorTable(path);
  return Object.entries(table).map(([name, entry]) => {
    const { dtype, shape, data_offsets: range } = objectOf(entry);
    if (!isFloatType(dtype) && dtype !== 'U8' && dtype !== 'I64') throw cannotConvert(`${dtype} weights (${name})`);
    const [start = 0, end = 0] = isCounts(range) ? range : [];
    if (!isCounts(shape) || end - start !== elementCount(shape) * ELEMENT_BYTES[dtype]) {
      throw brokenCheckpoint(path, `gives ${name} a size that does not match its shape`);
    }
    if (8 + headerBytes + end > size) throw brokenCheckpoint(path, `is cut short inside ${name}`);
    return [name, { path, type: dtype, shape: shape.toReversed(), offset: 8 + headerBytes + start }];
  });
}

function isCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && item >= 0);
}

async function readRange(path: string, position: number, length: number): Promise<ArrayBuffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(new Uint8Array(length), 0, length, position);
    if (bytesRead < length) throw brokenCheckpoint(path, 'is cut short');
    return buffer.buffer;
  } finally {
    await file.close();
  }
}
