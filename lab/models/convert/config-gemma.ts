import { type JsonObject, objectOf } from '../../files/json-object.ts';
import { cannotConvert } from '../checkpoint/files.ts';
import type { Transformer, Windows } from '../transformer.ts';
import { parseWindows } from './config-layers.ts';
import { countReader, MAX_EXPERTS, MAX_HEADS, MAX_WIDTH, positive } from './config-values.ts';

/** A published config.json leaves out what equals the defaults of transformers. */
const GEMMA_DEFAULTS = {
  vocab_size: 262_208,
  hidden_size: 2304,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  head_dim: 256,
  max_position_embeddings: 131_072,
  query_pre_attn_scalar: 256,
  rope_theta: 1_000_000,
  rope_local_base_freq: 10_000,
};

const GEMMA2_DEFAULTS = {
  ...GEMMA_DEFAULTS,
  vocab_size: 256_000,
  max_position_embeddings: 8192,
  rope_theta: 10_000,
  attn_logit_softcapping: 50,
  final_logit_softcapping: 30,
};

/** Fills in the defaults, and leaves the rope of the layers without a window where other models have their only one. */
export function withGemmaDefaults(config: JsonObject): JsonObject {
  const isGemma2 = config.model_type === 'gemma2';
  const { full_attention, sliding_attention } = objectOf(config.rope_parameters);
  const { rope_type = 'default', rope_theta } = objectOf(sliding_attention);
  if (rope_type !== 'default') throw cannotConvert(`the rope scaling "${rope_type}" in layers with a window`);
  return {
    ...(isGemma2 ? GEMMA2_DEFAULTS : GEMMA_DEFAULTS),
    ...config,
    hidden_act: config.hidden_activation,
    tie_word_embeddings: config.tie_word_embeddings ?? true,
    rope_parameters: isGemma2 ? config.rope_parameters : full_attention,
    ...(rope_theta !== undefined && { rope_local_base_freq: rope_theta }),
  };
}

/** A GGUF has no key for the scale of scores. Runtimes take the heads' size, but for the 27B models, which they know by their depth. */
const LAYERS_OF_27B: Partial<Record<Transformer['architecture'], number>> = { gemma2: 46, gemma3: 62 };

export function withGemma(config: JsonObject, base: Transformer, path: string): Transformer {
  const { architecture, layers, width, heads, headWidth } = base;
  if (config.use_bidirectional_attention === true || config.use_bidirectional_attention === 'all')
    throw cannotConvert('attention that is not causal');
  const scalar = layers === LAYERS_OF_27B[architecture] ? width / heads : headWidth;
  if (architecture !== 'gemma4' && config.query_pre_attn_scalar !== scalar)
    throw cannotConvert(`a query_pre_attn_scalar of ${config.query_pre_attn_scalar}`);
  const setting = (key: string): number => positive(config, key, path);
  if (architecture === 'gemma2') {
    // A GGUF cannot say that it lacks a cap: runtimes would assume the usual one.
    const caps = { scoreCap: setting('attn_logit_softcapping'), logitCap: setting('final_logit_softcapping') };
    return { ...base, ...caps, windows: parseWindows(config, base, 2, path) };
  }
  if (config.attn_logit_softcapping) throw cannotConvert('a soft cap on attention');
  const model = {
    ...base,
    windows: { ...parseWindows(config, base, 6, path), ropeTheta: setting('rope_local_base_freq') },
    ...(Boolean(config.final_logit_softcapping) && { logitCap: setting('final_logit_softcapping') }),
  };
  return architecture === 'gemma4' ? gemma4(config, model, path) : model;
}

function gemma4(config: JsonObject, model: Transformer & { windows: Windows }, path: string): Transformer {
  const count = countReader(config, path);
  const countOrZero = (key: string, max: number, fallback: number): number =>
    (config[key] ?? fallback) ? count(key, max, fallback) : 0;
  const keysAreValues = config.attention_k_eq_v === true;
  // transformers 5.19 saves the sizes of the layers without a window for each of them, and earlier versions once.
  const [saved] = Object.values(objectOf(config.per_layer_config));
  const ofFullLayers = countReader(
    saved
      ? objectOf(saved)
      : {
          head_dim: config.global_head_dim ?? 512,
          num_key_value_heads: keysAreValues ? config.num_global_key_value_heads : null,
        },
    path,
  );
  const experts = config.enable_moe_block ? count('num_experts', MAX_EXPERTS) : 0;
  return {
    ...model,
    headWidth: ofFullLayers('head_dim', MAX_WIDTH, model.headWidth),
    keyValueHeads: ofFullLayers('num_key_value_heads', MAX_HEADS, model.keyValueHeads),
    windows: { ...model.windows, headWidth: model.headWidth, keyValueHeads: model.keyValueHeads },
    gemma4: {
      layerInputWidth: countOrZero('hidden_size_per_layer_input', MAX_WIDTH, 256),
      sharingLayers: countOrZero('num_kv_shared_layers', model.layers, 0),
      doublesSharingWidth: config.use_double_wide_mlp === true,
      keysAreValues,
    },
    ...(experts > 0 && {
      experts: {
        count: experts,
        used: count('top_k_experts', experts),
        width: count('moe_intermediate_size', MAX_WIDTH),
      },
    }),
  };
}
