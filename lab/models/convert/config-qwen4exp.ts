import type { JsonObject } from '../../files/json-object.ts';
import { brokenCheckpoint, cannotConvert } from '../checkpoint/files.ts';
import type { Qwen4, Transformer } from '../transformer.ts';
import { countReader, MAX_HEADS, MAX_WIDTH } from './config-values.ts';

/** The numbers that hash n-grams are tensors of the checkpoint, and so they are left empty here. */
export function parseQwen4(config: JsonObject, { width, layers }: Transformer, path: string): Qwen4 {
  const count = countReader(config, path);
  // A GGUF has no keys for these.
  if (config.output_gate_type !== 'sigmoid') throw cannotConvert('an output_gate_type other than "sigmoid"');
  if (count('indexer_kv_heads', MAX_HEADS) !== 1) throw cannotConvert('an indexer with several heads of keys');
  if (count('ple_embed_dim', MAX_WIDTH, width) !== width) throw cannotConvert('a ple_embed_dim other than its width');

  const [ordinal, ...others] = [config.ple_layer_ids ?? []].flat();
  if (ordinal === undefined || others.length > 0) throw cannotConvert('n-grams in no layer or in several');
  // Of several end tokens, transformers takes the first.
  const [boundaryToken] = [config.eos_token_id].flat();
  if (typeof boundaryToken !== 'number' || !Number.isInteger(boundaryToken) || boundaryToken < 0)
    throw brokenCheckpoint(path, 'lacks an eos_token_id, at which n-grams end');
  const [length, headsPerLength] = [count('ngram_size', MAX_HEADS, 3), count('heads_per_ngram', MAX_HEADS, 8)];
  if (width % ((length - 1) * headsPerLength) !== 0)
    throw brokenCheckpoint(path, 'has heads of n-grams that do not share its width evenly');
  return {
    streams: count('hc_count', MAX_HEADS, 4),
    rank: count('hc_lowrank', MAX_WIDTH, 320),
    indexer: {
      heads: count('indexer_n_heads', MAX_HEADS),
      headWidth: count('indexer_head_dim', MAX_WIDTH),
      block: count('indexer_compress_ratio', MAX_WIDTH),
      budget: count('indexer_budget', MAX_WIDTH),
    },
    ngrams: {
      layer: countReader({ ple_layer_ids: ordinal }, path)('ple_layer_ids', layers) - 1,
      length,
      headsPerLength,
      taps: count('ple_conv_kernel_size', MAX_WIDTH, 4),
      boundaryToken,
      multipliers: [],
      rowCounts: [],
    },
  };
}
