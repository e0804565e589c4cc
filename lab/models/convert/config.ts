import { float32, type MetadataEntries, type TensorSource } from '../gguf/write.ts';
import { type JsonObject, objectOrEmpty } from '../json.ts';
import type { Transformer } from '../transformer.ts';
import { brokenCheckpoint, cannotConvert } from './checkpoint-files.ts';

const ARCHITECTURES = new Map<unknown, Transformer['architecture']>([
  ['llama', 'llama'],
  ['mistral', 'llama'],
  ['qwen2', 'qwen2'],
  ['qwen3', 'qwen3'],
  ['qwen2_moe', 'qwen2moe'],
  ['qwen3_moe', 'qwen3moe'],
]);

/** Far above any real model, and low enough that a wrong figure cannot exhaust memory. */
const MAX_LAYERS = 1024;
const MAX_EXPERTS = 1024;
const MAX_WIDTH = 2 ** 21;

export interface Configuration {
  model: Transformer;
  /** What rope scaling adds to the file. */
  scaling: { metadata: MetadataEntries; tensors: TensorSource[] };
}

/** Reads a transformers config.json, and refuses any feature that the GGUF would silently lose. */
export function parseConfiguration(config: JsonObject, path: string): Configuration {
  const architecture = ARCHITECTURES.get(config.model_type);
  if (architecture === undefined) {
    throw cannotConvert(
      `the architecture "${config.model_type}" (it converts ${[...ARCHITECTURES.keys()].join(', ')})`,
    );
  }
  if (config.quantization_config) throw cannotConvert('weights that are already quantised');
  if ((config.hidden_act ?? 'silu') !== 'silu') throw cannotConvert(`the activation "${config.hidden_act}"`);
  if (config.use_sliding_window) throw cannotConvert('sliding-window layers');
  const rope = { ...config, ...objectOrEmpty(config.rope_parameters), ...objectOrEmpty(config.rope_scaling) };
  if ((rope.partial_rotary_factor ?? 1) !== 1) throw cannotConvert('partial rotary embeddings');

  const count = (key: string, most: number, fallback?: number): number => {
    const value = positive(config, key, path, fallback);
    if (!Number.isInteger(value) || value > most) throw brokenCheckpoint(path, `has an impossible ${key}, ${value}`);
    return value;
  };
  const width = count('hidden_size', MAX_WIDTH);
  const heads = count('num_attention_heads', MAX_WIDTH);
  const positions = count('max_position_embeddings', 2 ** 31);
  // Inside its window, windowed attention is ordinary attention. Beyond it, a llama GGUF would be another model.
  const window = config.model_type === 'mistral' ? count('sliding_window', 2 ** 31, positions) : positions;
  const model: Transformer = {
    architecture,
    layers: count('num_hidden_layers', MAX_LAYERS),
    width,
    feedForwardWidth: count(
      architecture === 'qwen2moe' ? 'shared_expert_intermediate_size' : 'intermediate_size',
      MAX_WIDTH,
    ),
    heads,
    keyValueHeads: count('num_key_value_heads', heads, heads),
    headWidth: count('head_dim', MAX_WIDTH, architecture === 'qwen3' ? 128 : width / heads),
    vocabularySize: count('vocab_size', MAX_WIDTH),
    contextLength: Math.min(positions, window),
    ropeTheta: positive(rope, 'rope_theta', path, 10_000),
    normEpsilon: positive(config, 'rms_norm_eps', path, 1e-6),
    tiedEmbeddings: config.tie_word_embeddings === true,
  };
  if (architecture.endsWith('moe')) {
    requireStandardMixture(config, model);
    const experts = count('num_local_experts' in config ? 'num_local_experts' : 'num_experts', MAX_EXPERTS);
    const used = count('num_experts_per_tok', experts);
    model.experts = { count: experts, used, width: count('moe_intermediate_size', MAX_WIDTH) };
  }
  return { model, scaling: ropeScaling(rope, model, path) };
}

/** A GGUF has no key for these: its architecture decides. */
function requireStandardMixture(config: JsonObject, { architecture, tiedEmbeddings }: Transformer): void {
  const hasDenseLayers = (config.decoder_sparse_step ?? 1) !== 1 || [config.mlp_only_layers ?? []].flat().length > 0;
  if (hasDenseLayers) throw cannotConvert('experts in only some of its layers');
  const normalizes = config.norm_topk_prob === true;
  if (normalizes !== (architecture === 'qwen3moe'))
    throw cannotConvert(`norm_topk_prob ${normalizes} in ${architecture}`);
  if (tiedEmbeddings && architecture === 'qwen2moe') throw cannotConvert('tied embeddings in qwen2moe');
}

function positive(object: JsonObject, key: string, path: string, fallback?: number): number {
  const value = object[key] ?? fallback;
  if (typeof value !== 'number' || !(value > 0)) throw brokenCheckpoint(path, `lacks a positive ${key}`);
  return value;
}

function ropeScaling(rope: JsonObject, model: Transformer, path: string): Configuration['scaling'] {
  const kind = rope.rope_type ?? rope.type ?? 'default';
  const setting = (key: string): number => positive(rope, key, path);
  const prefix = `${model.architecture}.rope.scaling`;
  if (kind === 'default') return { metadata: {}, tensors: [] };
  if (kind === 'linear') {
    return {
      metadata: { [`${prefix}.type`]: 'linear', [`${prefix}.factor`]: float32(setting('factor')) },
      tensors: [],
    };
  }
  if (kind !== 'llama3' || model.architecture !== 'llama') throw cannotConvert(`the rope scaling "${kind}"`);
  const data = llama3Divisors(model, setting);
  return { metadata: {}, tensors: [{ name: 'rope_freqs.weight', shape: [data.length], type: 'F32', data }] };
}

/** Llama 3 slows the rotations that were slow in training by `factor`, keeps the fast ones, and blends between. */
function llama3Divisors({ headWidth, ropeTheta }: Transformer, setting: (key: string) => number): Float32Array {
  const [low, high] = [setting('low_freq_factor'), setting('high_freq_factor')];
  return Float32Array.from({ length: headWidth / 2 }, (_, pair) => {
    const wavelength = 2 * Math.PI * ropeTheta ** ((2 * pair) / headWidth);
    const turns = setting('original_max_position_embeddings') / wavelength;
    const kept = turns <= low ? 0 : Math.min(1, (turns - low) / (high - low));
    return 1 / ((1 - kept) / setting('factor') + kept);
  });
}
