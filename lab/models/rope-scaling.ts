import { float32, type MetadataEntries, type TensorSource, uint32 } from './gguf/write.ts';

/** What a scaled rope adds to a GGUF. */
export interface RopeScaling {
  metadata: MetadataEntries;
  tensors: TensorSource[];
}

export interface Yarn {
  factor: number;
  originalContext: number;
  /** Whether the range of blended pairs is widened to whole pairs. */
  truncates: boolean;
  betaFast?: number;
  betaSlow?: number;
  attentionFactor?: number;
}

export const UNSCALED: RopeScaling = { metadata: {}, tensors: [] };

export function linearScaling(architecture: string, factor: number): RopeScaling {
  const prefix = `${architecture}.rope.scaling`;
  return { metadata: { [`${prefix}.type`]: 'linear', [`${prefix}.factor`]: float32(factor) }, tensors: [] };
}

export function yarnScaling(architecture: string, yarn: Yarn): RopeScaling {
  const prefix = `${architecture}.rope.scaling`;
  const metadata = {
    [`${prefix}.type`]: 'yarn',
    [`${prefix}.factor`]: float32(yarn.factor),
    [`${prefix}.original_context_length`]: uint32(yarn.originalContext),
    [`${prefix}.yarn_truncate`]: yarn.truncates,
    [`${prefix}.yarn_beta_fast`]: float32(yarn.betaFast ?? 32),
    [`${prefix}.yarn_beta_slow`]: float32(yarn.betaSlow ?? 1),
    ...(yarn.attentionFactor && { [`${prefix}.yarn_attn_factor`]: float32(yarn.attentionFactor) }),
  };
  return { metadata, tensors: [] };
}

/** Each pair's frequency is divided by a number of its own. */
export function dividedRope(data: Float32Array): RopeScaling {
  return { metadata: {}, tensors: [{ name: 'rope_freqs.weight', shape: [data.length], type: 'F32', data }] };
}

/** Only the fastest pairs turn. A GGUF stops the others with an enormous divisor. */
export function proportionalRope(headWidth: number, turningShare: number): RopeScaling {
  const turning = Math.floor((headWidth * turningShare) / 2);
  return dividedRope(Float32Array.from({ length: headWidth / 2 }, (_, pair) => (pair < turning ? 1 : 1e30)));
}
