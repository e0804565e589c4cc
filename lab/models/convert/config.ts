import { type JsonObject, objectOf } from '../../files/json-object.ts';
import { cannotConvert } from '../checkpoint/files.ts';
import {
  dividedRope,
  linearScaling,
  proportionalRope,
  type RopeScaling,
  UNSCALED,
  yarnScaling,
} from '../rope-scaling.ts';
import { type Hybrid, hasSharedExpert, type Transformer } from '../transformer.ts';
import { withGemma, withGemmaDefaults } from './config-gemma.ts';
import { listedPeriod, parseWindows, requireListedLayers } from './config-layers.ts';
import { parseQwen4 } from './config-qwen4exp.ts';
import {
  type CountReader,
  countReader,
  MAX_EXPERTS,
  MAX_HEADS,
  MAX_LAYERS,
  MAX_WIDTH,
  positive,
} from './config-values.ts';

const ARCHITECTURES = new Map<unknown, Transformer['architecture']>([
  ['llama', 'llama'],
  ['mistral', 'llama'],
  ['qwen2', 'qwen2'],
  ['qwen3', 'qwen3'],
  ['qwen2_moe', 'qwen2moe'],
  ['qwen3_moe', 'qwen3moe'],
  ['qwen3_5', 'qwen35'],
  ['qwen3_5_text', 'qwen35'],
  ['qwen3_5_moe', 'qwen35moe'],
  ['qwen3_5_moe_text', 'qwen35moe'],
  ['qwen4_exp', 'qwen4exp'],
  ['qwen4_exp_text', 'qwen4exp'],
  ['gemma2', 'gemma2'],
  ['gemma3', 'gemma3'],
  ['gemma3_text', 'gemma3'],
  ['gemma4', 'gemma4'],
  ['gemma4_text', 'gemma4'],
  ['gpt_oss', 'gpt-oss'],
]);

export interface CheckpointConfig {
  model: Transformer;
  scaling: RopeScaling;
}

/** A vision-language model has its text model's settings under `text_config`. This moves them to the top. */
export function textModelConfig(config: JsonObject): JsonObject {
  const { model_type, tie_word_embeddings } = config;
  const text = objectOf(config.text_config);
  return { ...config, ...text, model_type, tie_word_embeddings: tie_word_embeddings ?? text.tie_word_embeddings };
}

/** Reads a transformers config.json, and refuses any feature that the GGUF would silently lose. */
export function parseConfig(given: JsonObject, path: string): CheckpointConfig {
  const architecture = ARCHITECTURES.get(given.model_type);
  if (architecture === undefined) {
    throw cannotConvert(`the architecture "${given.model_type}" (it converts ${[...ARCHITECTURES.keys()].join(', ')})`);
  }
  const isGemma = architecture.startsWith('gemma');
  const config = isGemma ? withGemmaDefaults(given) : given;
  const hasMxfp4Experts = architecture === 'gpt-oss' && objectOf(config.quantization_config).quant_method === 'mxfp4';
  if (config.quantization_config && !hasMxfp4Experts) throw cannotConvert('weights that are already quantised');
  const activation = isGemma ? 'gelu_pytorch_tanh' : 'silu';
  if ((config.hidden_act ?? activation) !== activation) throw cannotConvert(`the activation "${config.hidden_act}"`);
  if (config.use_sliding_window) throw cannotConvert('sliding-window layers');
  const rope = { ...config, ...objectOf(config.rope_parameters), ...objectOf(config.rope_scaling) };
  const isHybrid = architecture.startsWith('qwen35') || architecture === 'qwen4exp';
  if (!isHybrid && architecture !== 'gemma4' && (rope.partial_rotary_factor ?? 1) !== 1)
    throw cannotConvert('partial rotary embeddings');

  const count = countReader(config, path);
  const width = count('hidden_size', MAX_WIDTH);
  const heads = count('num_attention_heads', MAX_WIDTH);
  const positions = count('max_position_embeddings', 2 ** 31);
  // A llama GGUF has no sliding window. It equals the original only within the window, so the context ends there.
  const window = config.model_type === 'mistral' ? count('sliding_window', 2 ** 31, positions) : positions;
  let model: Transformer = {
    architecture,
    layers: count('num_hidden_layers', MAX_LAYERS),
    width,
    feedForwardWidth: count(
      hasSharedExpert(architecture) ? 'shared_expert_intermediate_size' : 'intermediate_size',
      MAX_WIDTH,
    ),
    heads,
    keyValueHeads: count('num_key_value_heads', heads, heads),
    headWidth: count('head_dim', MAX_WIDTH, isHybrid ? 256 : architecture === 'qwen3' ? 128 : width / heads),
    vocabularySize: count('vocab_size', MAX_WIDTH),
    contextLength: Math.min(positions, window),
    ropeTheta: positive(rope, 'rope_theta', path, 10_000),
    normEpsilon: positive(config, 'rms_norm_eps', path, 1e-6),
    tiedEmbeddings: config.tie_word_embeddings === true,
  };
  if (architecture.endsWith('moe') || architecture === 'qwen4exp') {
    requireStandardMixture(config, model);
    const experts = count('num_local_experts' in config ? 'num_local_experts' : 'num_experts', MAX_EXPERTS);
    const used = count('num_experts_per_tok', experts);
    model.experts = { count: experts, used, width: count('moe_intermediate_size', MAX_WIDTH) };
  }
  if (isHybrid) model.hybrid = parseHybrid(rope, model, count);
  if (architecture === 'qwen4exp') model.qwen4 = parseQwen4(config, model, path);
  if (isGemma) model = withGemma(config, model, path);
  if (architecture === 'gpt-oss') model = withGptOss(config, model, path);
  if (model.hybrid || model.windows) requireListedLayers(config, model);
  return { model, scaling: ropeScaling(rope, model, path) };
}

/** A GGUF has no keys for these settings. Runtimes assume them from the architecture, so other values are refused. */
function requireStandardMixture(config: JsonObject, { architecture, tiedEmbeddings }: Transformer): void {
  const hasDenseLayers = (config.decoder_sparse_step ?? 1) !== 1 || [config.mlp_only_layers ?? []].flat().length > 0;
  if (hasDenseLayers) throw cannotConvert('experts in only some of its layers');
  const normalizes = (config.norm_topk_prob ?? (architecture === 'qwen35moe' || architecture === 'qwen4exp')) === true;
  if (normalizes !== (architecture !== 'qwen2moe'))
    throw cannotConvert(`norm_topk_prob ${normalizes} in ${architecture}`);
  if (tiedEmbeddings && architecture === 'qwen2moe') throw cannotConvert('tied embeddings in qwen2moe');
}

function withGptOss(config: JsonObject, model: Transformer, path: string): Transformer {
  if ((config.swiglu_limit ?? 7) !== 7 || (config.swiglu_alpha ?? 1.702) !== 1.702)
    throw cannotConvert('a swiglu_limit other than 7, or a swiglu_alpha other than 1.702');
  const count = countReader(config, path);
  const experts = count('num_local_experts', MAX_EXPERTS);
  return {
    ...model,
    windows: parseWindows(config, model, 2, path),
    experts: { count: experts, used: count('num_experts_per_tok', experts), width: model.feedForwardWidth },
  };
}

/** `config` must have the rope parameters merged into it. */
function parseHybrid(config: JsonObject, { architecture, layers, headWidth }: Transformer, count: CountReader): Hybrid {
  if (config.attn_output_gate === false) throw cannotConvert('attention without its gate');
  const attentionInterval = listedPeriod(config, layers) ?? count('full_attention_interval', MAX_LAYERS, 4);
  const valueHeads = count('linear_num_value_heads', MAX_HEADS);
  const keyHeads = count('linear_num_key_heads', valueHeads);
  const recurrentWidth = count('linear_key_head_dim', MAX_WIDTH);
  if (valueHeads % keyHeads) throw cannotConvert('recurrent heads that do not share their keys evenly');
  if (count('linear_value_head_dim', MAX_WIDTH) !== recurrentWidth)
    throw cannotConvert('recurrent keys and values of two sizes');

  const rotatedWidth = headWidth * Number(config.partial_rotary_factor ?? (architecture === 'qwen4exp' ? 1 : 0.25));
  const ropeSections = [config.mrope_section ?? [11, 11, 10]].flat().map(Number);
  if (!Number.isInteger(rotatedWidth / 2) || rotatedWidth < 2 || rotatedWidth > headWidth)
    throw cannotConvert(`a partial_rotary_factor of ${config.partial_rotary_factor}`);
  if (ropeSections.length !== 3 || !ropeSections.every(Number.isInteger))
    throw cannotConvert(`the mrope_section ${JSON.stringify(config.mrope_section)}`);
  const taps = count('linear_conv_kernel_dim', MAX_WIDTH);
  return {
    attentionInterval,
    keyHeads,
    valueHeads,
    headWidth: recurrentWidth,
    taps,
    rotatedWidth,
    ropeSections,
    hasDraftLayer: false,
  };
}

function ropeScaling(rope: JsonObject, model: Transformer, path: string): RopeScaling {
  const { architecture, headWidth } = model;
  const kind = rope.rope_type ?? rope.type ?? 'default';
  const setting = (key: string, fallback?: number): number => positive(rope, key, path, fallback);
  if (architecture === 'gemma4') {
    if (kind !== 'proportional' || setting('factor', 1) !== 1)
      throw cannotConvert('a rope other than "proportional" in gemma4');
    return proportionalRope(headWidth, setting('partial_rotary_factor', 1));
  }
  if (kind === 'default') return UNSCALED;
  if (kind === 'linear') return linearScaling(architecture, setting('factor'));
  if (kind === 'llama3' && architecture === 'llama') return dividedRope(llama3Divisors(model, setting));
  if (kind !== 'yarn') throw cannotConvert(`the rope scaling "${kind}"`);
  if (rope.mscale && rope.mscale_all_dim) throw cannotConvert('YaRN with an mscale');
  return yarnScaling(architecture, {
    factor: setting('factor'),
    originalContext: countReader(rope, path)('original_max_position_embeddings', 2 ** 31, model.contextLength),
    truncates: rope.truncate !== false,
    betaFast: setting('beta_fast', 32),
    betaSlow: setting('beta_slow', 1),
    attentionFactor: rope.attention_factor ? setting('attention_factor') : undefined,
  });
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
