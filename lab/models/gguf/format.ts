export const GGUF_MAGIC = 'GGUF';
export const DEFAULT_ALIGNMENT = 32;

/** Metadata value types. A type's id in the file is its index here. */
export const VALUE_TYPES = [
  'uint8',
  'int8',
  'uint16',
  'int16',
  'uint32',
  'int32',
  'float32',
  'bool',
  'string',
  'array',
  'uint64',
  'int64',
  'float64',
] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

type NumberLayout = { bytes: number; read(from: Buffer): number; write(to: Buffer, value: number): void };

export const NUMBER_LAYOUTS = {
  uint8: { bytes: 1, read: (from) => from.readUInt8(), write: (to, value) => to.writeUInt8(value) },
  int8: { bytes: 1, read: (from) => from.readInt8(), write: (to, value) => to.writeInt8(value) },
  uint16: { bytes: 2, read: (from) => from.readUInt16LE(), write: (to, value) => to.writeUInt16LE(value) },
  int16: { bytes: 2, read: (from) => from.readInt16LE(), write: (to, value) => to.writeInt16LE(value) },
  uint32: { bytes: 4, read: (from) => from.readUInt32LE(), write: (to, value) => to.writeUInt32LE(value) },
  int32: { bytes: 4, read: (from) => from.readInt32LE(), write: (to, value) => to.writeInt32LE(value) },
  float32: { bytes: 4, read: (from) => from.readFloatLE(), write: (to, value) => to.writeFloatLE(value) },
  float64: { bytes: 8, read: (from) => from.readDoubleLE(), write: (to, value) => to.writeDoubleLE(value) },
  uint64: {
    bytes: 8,
    read: (from) => Number(from.readBigUInt64LE()),
    write: (to, value) => to.writeBigUInt64LE(BigInt(value)),
  },
  int64: {
    bytes: 8,
    read: (from) => Number(from.readBigInt64LE()),
    write: (to, value) => to.writeBigInt64LE(BigInt(value)),
  },
} satisfies Record<string, NumberLayout>;
export type NumberType = keyof typeof NUMBER_LAYOUTS;

export function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}
