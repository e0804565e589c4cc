import { LabError } from '../../base/errors.ts';
import { toBrainHalf, toHalf } from './half.ts';
import { byteCount, type TensorType } from './tensor-types.ts';

const BLOCK = 32;
const { fround } = Math;

// Every step rounds to single precision, so the bytes equal those of ggml's reference quantisers.
const ENCODERS = {
  F32: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
  F16: (values) => encodeHalves(values, toHalf),
  BF16: (values) => encodeHalves(values, toBrainHalf),
  Q8_0: encodeQ8,
  Q4_0: encodeQ4,
} satisfies Partial<Record<TensorType, (values: Float32Array) => Uint8Array>>;

export type WritableType = keyof typeof ENCODERS;
export const DEFAULT_QUANT = 'Q8_0';

export function isWritableType(type: string): type is WritableType {
  return Object.hasOwn(ENCODERS, type);
}

export function parseWritableType(quant: string = DEFAULT_QUANT): WritableType {
  const type = quant.toUpperCase();
  if (isWritableType(type)) return type;
  throw new LabError(
    'bad_usage',
    `aiglab cannot quantise to ${quant}.`,
    `Choose one of ${Object.keys(ENCODERS).join(', ')}. "aiglab model pull FILE --quant TYPE" makes other types from an F16 file.`,
  );
}

/** Encodes whole blocks of weights. */
export function quantize(values: Float32Array, type: WritableType): Uint8Array {
  return ENCODERS[type](values);
}

function encodeHalves(values: Float32Array, encode: (value: number) => number): Uint8Array {
  const halves = new Uint16Array(values.length);
  for (let index = 0; index < values.length; index++) halves[index] = encode(values[index] as number);
  return new Uint8Array(halves.buffer);
}

/** The first value of largest magnitude in the block at `start`, with its sign. */
function extremeOf(values: Float32Array, start: number): number {
  let extreme = 0;
  let magnitude = 0;
  for (let index = start; index < start + BLOCK; index++) {
    const value = values[index] as number;
    if (Math.abs(value) > magnitude) {
      magnitude = Math.abs(value);
      extreme = value;
    }
  }
  return extreme;
}

function encodeQ8(values: Float32Array): Uint8Array {
  const out = Buffer.alloc(byteCount('Q8_0', values.length));
  for (let start = 0, at = 0; start < values.length; start += BLOCK) {
    const scale = fround(Math.abs(extremeOf(values, start)) / 127);
    const inverse = scale === 0 ? 0 : fround(1 / scale);
    at = out.writeUInt16LE(toHalf(scale), at);
    for (let index = start; index < start + BLOCK; index++) {
      const scaled = fround((values[index] as number) * inverse);
      // Rounds halves away from zero without a branch on the sign, which the CPU would often mispredict.
      out[at++] = ((scaled * 2) | 0) - (scaled | 0);
    }
  }
  return out;
}

function encodeQ4(values: Float32Array): Uint8Array {
  const out = Buffer.alloc(byteCount('Q4_0', values.length));
  for (let start = 0, at = 0; start < values.length; start += BLOCK) {
    const scale = fround(extremeOf(values, start) / -8);
    const inverse = scale === 0 ? 0 : fround(1 / scale);
    at = out.writeUInt16LE(toHalf(scale), at);
    for (let index = start; index < start + BLOCK / 2; index++) {
      out[at++] =
        nibble(values[index] as number, inverse) | (nibble(values[index + BLOCK / 2] as number, inverse) << 4);
    }
  }
  return out;
}

function nibble(value: number, inverse: number): number {
  const level = fround(fround(value * inverse) + 8.5) | 0;
  return level - (level >> 4);
}
