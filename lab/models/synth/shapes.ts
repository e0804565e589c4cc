import { LabError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { proportionalRope, type RopeScaling, yarnScaling } from '../rope-scaling.ts';
import type { Transformer } from '../transformer.ts';

export interface ModelShape extends Transformer {
  preTokenizer: string;
  scaling?: RopeScaling;
}

const TINY: ModelShape = {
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
};

const HYBRID_TINY: ModelShape = {
  ...TINY,
  architecture: 'qwen35',
  layers: 4,
  hybrid: {
    attentionInterval: 4,
    keyHeads: 2,
    valueHeads: 4,
    headWidth: 64,
    taps: 4,
    rotatedWidth: 16,
    ropeSections: [3, 3, 2],
    hasDraftLayer: true,
  },
  normEpsilon: 1e-6,
  preTokenizer: 'qwen35',
};

const GEMMA_TINY: ModelShape = { ...TINY, ropeTheta: 1_000_000, normEpsilon: 1e-6, tiedEmbeddings: true };

export const SHAPES: Readonly<Record<string, ModelShape>> = {
  tiny: TINY,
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
  // Four layers of Llama 3 8B, with a small vocabulary.
  'llama-8b-slice': {
    architecture: 'llama',
    layers: 4,
    width: 4096,
    feedForwardWidth: 14_336,
    heads: 32,
    keyValueHeads: 8,
    headWidth: 128,
    vocabularySize: 16_384,
    contextLength: 16_384,
    ropeTheta: 500_000,
    normEpsilon: 1e-5,
    tiedEmbeddings: false,
    preTokenizer: 'llama-bpe',
  },
  'gemma3-tiny': {
    ...GEMMA_TINY,
    architecture: 'gemma3',
    layers: 6,
    windows: { size: 48, period: 6, ropeTheta: 10_000 },
  },
  // It has at once what the published models have in turn: embeddings for each layer, shared caches, and experts.
  'gemma4-tiny': {
    ...GEMMA_TINY,
    architecture: 'gemma4',
    layers: 6,
    keyValueHeads: 1,
    headWidth: 128,
    windows: { size: 48, period: 2, ropeTheta: 10_000, headWidth: 64, keyValueHeads: 2 },
    gemma4: { layerInputWidth: 32, sharingLayers: 2, doublesSharingWidth: false, keysAreValues: true },
    experts: { count: 4, used: 2, width: 256 },
    logitCap: 30,
    scaling: proportionalRope(128, 0.25),
  },
  'gpt-oss-tiny': {
    ...TINY,
    architecture: 'gpt-oss',
    layers: 4,
    feedForwardWidth: 256,
    experts: { count: 8, used: 2, width: 256 },
    windows: { size: 48, period: 2 },
    ropeTheta: 150_000,
    // The published models do not truncate. llama.cpp always does, and so this one is the same model there.
    scaling: yarnScaling('gpt-oss', { factor: 8, originalContext: 1024, truncates: true }),
    preTokenizer: 'gpt-4o',
  },
  'moe-tiny': {
    ...TINY,
    architecture: 'qwen3moe',
    layers: 4,
    experts: { count: 16, used: 2, width: 256 },
    normEpsilon: 1e-6,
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
  'hybrid-tiny': HYBRID_TINY,
  'qwen4exp-tiny': {
    ...HYBRID_TINY,
    architecture: 'qwen4exp',
    feedForwardWidth: 256,
    experts: { count: 8, used: 2, width: 256 },
    qwen4: {
      streams: 4,
      rank: 32,
      indexer: { heads: 16, headWidth: 32, block: 4, budget: 144 },
      ngrams: {
        layer: 1,
        length: 3,
        headsPerLength: 2,
        taps: 4,
        boundaryToken: 0,
        multipliers: [23_703_573_157_769n, 20_109_073_645_365n, 8_052_911_324_071n],
        rowCounts: [4099, 4111, 4127, 4129],
      },
    },
  },
  'qwen3.5-0.8b': {
    architecture: 'qwen35',
    layers: 24,
    width: 1024,
    feedForwardWidth: 3584,
    hybrid: {
      attentionInterval: 4,
      keyHeads: 16,
      valueHeads: 16,
      headWidth: 128,
      taps: 4,
      rotatedWidth: 64,
      ropeSections: [11, 11, 10],
      hasDraftLayer: true,
    },
    heads: 8,
    keyValueHeads: 2,
    headWidth: 256,
    vocabularySize: 248_320,
    contextLength: 262_144,
    ropeTheta: 10_000_000,
    normEpsilon: 1e-6,
    tiedEmbeddings: true,
    preTokenizer: 'qwen35',
  },
};

export function shapeNamed(name: string): ModelShape {
  if (Object.hasOwn(SHAPES, name)) return SHAPES[name] as ModelShape;
  throw new LabError('bad_usage', `There is no model shape "${name}".`, suggest(name, Object.keys(SHAPES)));
}
