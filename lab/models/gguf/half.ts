const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** The bits of the nearest IEEE half, ties to even. Node 20 has no Float16Array. */
export function toHalf(value: number): number {
  single[0] = value;
  const bits = singleBits[0] as number;
  const sign = (bits >>> 16) & 0x8000;
  const magnitude = bits & 0x7fffffff;
  if (magnitude >= 0x47800000) return sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00);
  if (magnitude >= 0x38800000) return sign | ((magnitude - 0x38000000 + 0xfff + ((magnitude >>> 13) & 1)) >>> 13);
  // Singles from 0.5 to 1 are spaced like subnormal halves, so this addition does the rounding.
  single[0] = Math.abs(single[0] as number) + 0.5;
  return sign | ((singleBits[0] as number) & 0x7ff);
}

export function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >>> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : Number.NaN;
  return sign * (exponent === 0 ? fraction : (fraction + 0x400) * (1 << (exponent - 1))) * 2 ** -24;
}

/** The bits of the nearest bfloat16, ties to even. */
export function toBrainHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7fc0;
  single[0] = value;
  const bits = singleBits[0] as number;
  return (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}
