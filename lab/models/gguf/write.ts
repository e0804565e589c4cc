import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Observed } from '../../base/progress.ts';
import { createAtomically } from '../../files/atomic.ts';
import {
  alignUp,
  DEFAULT_ALIGNMENT,
  GGUF_MAGIC,
  NUMBER_LAYOUTS,
  type NumberType,
  VALUE_TYPES,
  type ValueType,
} from './format.ts';
import { isWritableType, quantize } from './quantize.ts';
import { byteCount, elementCount, fitsShape, TENSOR_TYPES, type TensorType } from './tensor-types.ts';

/** Numbers carry their type, because llama.cpp refuses a key of another type than it expects. */
export type MetadataEntry =
  | string
  | boolean
  | readonly string[]
  | { flags: readonly boolean[] }
  | { type: NumberType; value: number | readonly number[] }
  | { type: 'uint64'; value: readonly bigint[] };
export type MetadataEntries = Record<string, MetadataEntry | undefined>;

/** Floats are encoded to the tensor's type, whole rows at a time; bytes are written as they are. */
export type TensorChunk = Float32Array | Uint8Array;

export interface TensorSource {
  name: string;
  /** In ggml's order: the length of a row comes first. */
  shape: readonly number[];
  type: TensorType;
  data: TensorChunk | (() => Iterable<TensorChunk> | AsyncIterable<TensorChunk>);
}

export interface GgufContents {
  metadata: MetadataEntries;
  tensors: readonly TensorSource[];
}

export interface WrittenFile {
  path: string;
  sizeBytes: number;
  sha256: string;
}

export const uint32 = (value: number): MetadataEntry => ({ type: 'uint32', value });
export const float32 = (value: number): MetadataEntry => ({ type: 'float32', value });

/** Writes a GGUF of version 3 with one chunk in memory at a time. The file appears whole or not at all. */
export async function writeGguf(path: string, contents: GgufContents, options: Observed = {}): Promise<WrittenFile> {
  const header = encodeHeader(contents);
  const total = contents.tensors.reduce((sum, tensor) => sum + paddedSize(tensor), header.length);
  const hash = createHash('sha256');
  await createAtomically(path, async (temporaryPath) => {
    const file = await open(temporaryPath, 'wx');
    let done = 0;
    const append = async (bytes: Uint8Array): Promise<void> => {
      options.signal?.throwIfAborted();
      hash.update(bytes);
      await file.writeFile(bytes);
      done += bytes.length;
      options.onProgress?.({ step: `Writing ${basename(path)}`, done, total, unit: 'bytes' });
    };
    try {
      await append(header);
      for (const tensor of contents.tensors) for await (const bytes of encodeTensor(tensor)) await append(bytes);
    } finally {
      await file.close();
    }
  });
  return { path, sizeBytes: total, sha256: hash.digest('hex') };
}

function sizeOf({ name, shape, type }: TensorSource): number {
  if (!fitsShape(type, shape)) throw new Error(`The rows of ${name} are not whole ${type} blocks.`);
  return byteCount(type, elementCount(shape));
}

function paddedSize(tensor: TensorSource): number {
  return alignUp(sizeOf(tensor), DEFAULT_ALIGNMENT);
}

async function* encodeTensor(tensor: TensorSource): AsyncIterable<Uint8Array> {
  const { name, type, data } = tensor;
  let size = 0;
  for await (let chunk of typeof data === 'function' ? data() : [data]) {
    if (chunk instanceof Float32Array) {
      if (!isWritableType(type)) throw new Error(`${name} must be given as bytes: there is no ${type} encoder.`);
      chunk = quantize(chunk, type);
    }
    size += chunk.length;
    yield chunk;
  }
  if (size !== sizeOf(tensor)) throw new Error(`${name} has ${size} bytes where its shape needs ${sizeOf(tensor)}.`);
  if (size < paddedSize(tensor)) yield new Uint8Array(paddedSize(tensor) - size);
}

function encodeHeader({ metadata, tensors }: GgufContents): Buffer {
  const entries = Object.entries(metadata).filter((entry): entry is [string, MetadataEntry] => entry[1] !== undefined);
  const parts = [Buffer.from(GGUF_MAGIC), encodeNumber('uint32', 3)];
  parts.push(encodeNumber('uint64', tensors.length), encodeNumber('uint64', entries.length));
  for (const [key, entry] of entries) parts.push(encodeString(key), encodeEntry(entry));
  let offset = 0;
  for (const tensor of tensors) {
    parts.push(encodeString(tensor.name), encodeNumber('uint32', tensor.shape.length));
    parts.push(...tensor.shape.map((size) => encodeNumber('uint64', size)));
    parts.push(encodeNumber('uint32', TENSOR_TYPES[tensor.type][0]), encodeNumber('uint64', offset));
    offset += paddedSize(tensor);
  }
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat(parts, alignUp(size, DEFAULT_ALIGNMENT));
}

function encodeEntry(entry: MetadataEntry): Buffer {
  if (typeof entry === 'string') return Buffer.concat([encodeType('string'), encodeString(entry)]);
  if (typeof entry === 'boolean') return Buffer.concat([encodeType('bool'), encodeNumber('uint8', Number(entry))]);
  if ('flags' in entry)
    return encodeArray(
      'bool',
      entry.flags.map((flag) => encodeNumber('uint8', Number(flag))),
    );
  if (!('type' in entry)) return encodeArray('string', entry.map(encodeString));
  const { type, value } = entry;
  if (typeof value === 'number') return Buffer.concat([encodeType(type), encodeNumber(type, value)]);
  const items = value.map((item) => encodeNumber(type, item));
  return encodeArray(type, items);
}

function encodeArray(type: ValueType, items: Buffer[]): Buffer {
  return Buffer.concat([encodeType('array'), encodeType(type), encodeNumber('uint64', items.length), ...items]);
}

function encodeType(type: ValueType): Buffer {
  return encodeNumber('uint32', VALUE_TYPES.indexOf(type));
}

function encodeString(text: string): Buffer {
  return Buffer.concat([encodeNumber('uint64', Buffer.byteLength(text)), Buffer.from(text)]);
}

function encodeNumber(type: NumberType, value: number | bigint): Buffer {
  const bytes = Buffer.allocUnsafe(NUMBER_LAYOUTS[type].bytes);
  if (typeof value === 'bigint') bytes.writeBigUInt64LE(value);
  else NUMBER_LAYOUTS[type].write(bytes, value);
  return bytes;
}
