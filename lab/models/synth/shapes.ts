import { LabError } from '../../format/errors.ts';
import { suggest } from '../../format/nearest.ts';
import type { Transformer } from '../transformer.ts';

export interface Shape extends Transformer {
  preTokenizer: string;
}

export const SHAPES: Readonly<Record<string, Shape>> = {
  tiny: {
    architecture: 'llama',
    layers: 2,
    width: 256,
    feedForwardWidth: 512,
    heads: 4,
    keyValueHeads: 2,
    headWidth: 64,
    vocabularySize: 2048,
    contextLength: 8192,
    ropeTheta: 10_000,
    normEpsilon: 1e-5,
    tiedEmbeddings: false,
    preTokenizer: 'gpt-2',
  },
  'smollm2-135m': {
    architecture: 'llama',
    layers: 30,
    width: 576,
    feedForwardWidth: 1536,
    heads: 9,
    keyValueHeads: 3,
    headWidth: 64,
    vocabularySize: 49_152,
    contextLength: 8192,
    ropeTheta: 100_000,
    normEpsilon: 1e-5,
    tiedEmbeddings: true,
    preTokenizer: 'smollm',
  },
  'qwen2.5-0.5b': {
    architecture: 'qwen2',
    layers: 24,
    width: 896,
    feedForwardWidth: 4864,
    heads: 14,
    keyValueHeads: 2,
    headWidth: 64,
    vocabularySize: 151_936,
    contextLength: 32_768,
    ropeTheta: 1_000_000,
    normEpsilon: 1e-6,
    tiedEmbeddings: true,
    preTokenizer: 'qwen2',
  },
  'moe-tiny': {
    architecture: 'qwen3moe',
    layers: 4,
    width: 256,
    feedForwardWidth: 512,
    experts: { count: 16, used: 2, width: 256 },
    heads: 4,
    keyValueHeads: 2,
    headWidth: 64,
    vocabularySize: 2048,
    contextLength: 8192,
    ropeTheta: 10_000,
    normEpsilon: 1e-6,
    tiedEmbeddings: false,
    preTokenizer: 'qwen2',
  },
  // A quarter of the layers of Qwen3-30B-A3B, with its experts, half of its heads and a small vocabulary.
  'moe-4gb': {
    architecture: 'qwen3moe',
    layers: 12,
    width: 2048,
    feedForwardWidth: 6144,
    experts: { count: 128, used: 8, width: 768 },
    heads: 16,
    keyValueHeads: 4,
    headWidth: 128,
    vocabularySize: 16_384,
    contextLength: 32_768,
    ropeTheta: 1_000_000,
    normEpsilon: 1e-6,
    tiedEmbeddings: false,
    preTokenizer: 'qwen2',
  },
};

export function shapeNamed(name: string): Shape {
  if (Object.hasOwn(SHAPES, name)) return SHAPES[name] as Shape;
  throw new LabError('bad_usage', `There is no model shape "${name}".`, suggest(name, Object.keys(SHAPES)));
}
