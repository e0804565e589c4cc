import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../../lab/base/random.ts';
import { toBrainHalf } from '../../../lab/models/gguf/half.ts';
import { float32, uint32, writeGguf } from '../../../lab/models/gguf/write.ts';
import { scratchFolder } from '../../support/scratch.ts';

export function fixture(name) {
  return JSON.parse(readFileSync(new URL(`../fixtures/${name}.json`, import.meta.url), 'utf8'));
}

export const SHAPES = fixture('shapes');
export const VOCABULARY = 77;
const ROPE_THETA = 100;

function adler32(text) {
  let [low, high] = [1, 0];
  for (const byte of Buffer.from(text)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return (high << 16) | low;
}

/** `integers` and `weights` repeat fixtures/generate.py. */
export function integers(name, count, bound) {
  const random = seededRandom(adler32(name));
  return new Array(count).fill(0).map(() => Math.floor(random() * bound));
}

function weightOf(name) {
  if (name.includes('norm')) return (drawn) => ((drawn + 257) >> 2) / 128;
  if (name.endsWith('ssm_a')) return (drawn) => -(((drawn + 1) / 256) ** 4);
  const divisor = /(bias|(ffn_gate_inp|conv1d|per_layer_token_embd).weight)$|hc_/.test(name) ? 256 : 1024;
  return (drawn) => (drawn - 127) / divisor;
}

const weights = (name, count) => new Float32Array(integers(name, count, 255)).map(weightOf(name));

export const PROMPT = integers('prompt', 150, VOCABULARY);

/** transformers rotates row i of a head with row i + half, and a llama GGUF stores the two side by side. */
function interleaveHalves(values, width, headDim) {
  return values.map((_, at) => {
    const row = Math.floor(at / width) % headDim;
    return values[at + ((row >> 1) + (row % 2) * (headDim / 2) - row) * width];
  });
}

function llama3Factors(headDim) {
  return Float32Array.from({ length: headDim / 2 }, (_, pair) => {
    const turnsInOriginalContext = (64 * ROPE_THETA ** ((-2 * pair) / headDim)) / (2 * Math.PI);
    const smooth = Math.min(1, Math.max(0, (turnsInOriginalContext - 1) / 3));
    return 1 / ((1 - smooth) / 8 + smooth);
  });
}

/** The metadata and tensors of a seeded model, which a test may change before it writes them. */
export function seededModel(shape, type = 'F32') {
  const { architecture, width, hidden, heads, kvHeads, headDim, experts, recurrent, connections, indexer, ngrams } =
    shape;
  const { vocabulary = VOCABULARY, layers = 2 } = shape;
  const vector = (name, length, data = weights(name, length)) => ({ name, shape: [length], type: 'F32', data });
  const matrix = (name, rows, columns, ...stack) => {
    let data = weights(name, rows * columns * (stack[0] ?? 1));
    if (architecture === 'llama' && /attn_[qk]\./.test(name)) data = interleaveHalves(data, columns, headDim);
    if (type === 'BF16') data = new Uint8Array(new Uint16Array(data.map(toBrainHalf)).buffer);
    return { name, shape: [columns, rows, ...stack], type, data };
  };
  const gated = (blk, suffix, rows, ...stack) => [
    matrix(`${blk}.ffn_gate${suffix}.weight`, rows, width, ...stack),
    matrix(`${blk}.ffn_up${suffix}.weight`, rows, width, ...stack),
    matrix(`${blk}.ffn_down${suffix}.weight`, width, rows, ...stack),
  ];
  const mixture = (blk) => [
    { ...vector(`${blk}.ffn_gate_inp.weight`, experts.count * width), shape: [width, experts.count] },
    ...gated(blk, '_exps', experts.hidden, experts.count),
    ...(architecture !== 'qwen3moe'
      ? [vector(`${blk}.ffn_gate_inp_shexp.weight`, width), ...gated(blk, '_shexp', hidden)]
      : []),
  ];
  const projections = Object.entries({
    q: heads * headDim * (recurrent ? 2 : 1),
    k: kvHeads * headDim,
    v: kvHeads * headDim,
  });
  const attention = (blk) => [
    ...projections.map(([name, rows]) => matrix(`${blk}.attn_${name}.weight`, rows, width)),
    ...(architecture.startsWith('qwen2')
      ? projections.map(([name, rows]) => vector(`${blk}.attn_${name}.bias`, rows))
      : []),
    ...(/^qwen[34]/.test(architecture)
      ? ['q', 'k'].map((name) => vector(`${blk}.attn_${name}_norm.weight`, headDim))
      : []),
    ...Object.entries(indexer ? { q: indexer.heads, k: 1 } : {}).flatMap(([name, count]) => [
      matrix(`${blk}.indexer.${name}_proj.weight`, count * indexer.headDim, width),
      vector(`${blk}.indexer.${name}_norm.weight`, indexer.headDim),
    ]),
    matrix(`${blk}.attn_output.weight`, width, heads * headDim),
  ];
  const recurrence = (blk, { keyHeads, valueHeads, headDim, taps }) => {
    const channels = (2 * keyHeads + valueHeads) * headDim;
    return [
      matrix(`${blk}.attn_qkv.weight`, channels, width),
      matrix(`${blk}.attn_gate.weight`, valueHeads * headDim, width),
      ...['beta', 'alpha'].map((name) => matrix(`${blk}.ssm_${name}.weight`, valueHeads, width)),
      { ...vector(`${blk}.ssm_conv1d.weight`, channels * taps), shape: [taps, channels] },
      ...['dt.bias', 'a'].map((name) => vector(`${blk}.ssm_${name}`, valueHeads)),
      vector(`${blk}.ssm_norm.weight`, headDim),
      matrix(`${blk}.ssm_out.weight`, width, valueHeads * headDim),
    ];
  };
  const streams = width * (connections?.streams ?? 1);
  /** A norm, or the hyper-connection that stands in its place. */
  const entrance = (blk, norm, connection) =>
    connections
      ? [
          vector(`${blk}${connection}_norm.weight`, streams),
          matrix(`${blk}${connection}_down.weight`, connections.rank, streams),
          matrix(`${blk}${connection}_up.weight`, streams, connections.rank),
          ...(/attn|ffn/.test(connection)
            ? [matrix(`${blk}${connection}_inject.weight`, connections.streams, streams)]
            : []),
        ]
      : [vector(`${blk}${norm}.weight`, width)];
  const ngramTensors = (blk, { rowCounts, taps }) => [
    matrix('per_layer_token_embd.weight', rowCounts[0] + rowCounts[1], width / 2),
    matrix(`${blk}.ple_key.weight`, streams, width),
    matrix(`${blk}.ple_value.weight`, width, width),
    ...['key', 'query', 'conv'].map((name) => vector(`${blk}.ple_norm_${name}.weight`, streams)),
    { ...vector(`${blk}.ple_conv1d.weight`, streams * taps), shape: [taps, streams] },
  ];
  const layer = (blk, isRecurrent) => [
    ...(blk === `blk.${ngrams?.layer}` ? ngramTensors(blk, ngrams) : []),
    ...entrance(`${blk}.`, 'attn_norm', 'hc_attn'),
    ...(isRecurrent ? recurrence(blk, recurrent) : attention(blk)),
    ...entrance(`${blk}.`, recurrent ? 'post_attention_norm' : 'ffn_norm', 'hc_ffn'),
    ...(experts ? mixture(blk) : gated(blk, '', hidden)),
  ];
  const draftLayer = (blk) => [
    ...layer(blk, false),
    vector(`${blk}.nextn.enorm.weight`, width),
    vector(`${blk}.nextn.hnorm.weight`, streams),
    ...entrance(`${blk}.nextn.`, 'shared_head_norm', 'hc_head'),
    matrix(`${blk}.nextn.eh_proj.weight`, width, 2 * width),
  ];
  const settings = {
    block_count: uint32(layers),
    context_length: uint32(8192),
    vocab_size: uint32(vocabulary),
    embedding_length: uint32(width),
    feed_forward_length: uint32(hidden),
    'attention.head_count': uint32(heads),
    'attention.head_count_kv': uint32(kvHeads),
    'attention.key_length': uint32(headDim),
    'attention.value_length': uint32(headDim),
    'attention.layer_norm_rms_epsilon': float32(1e-3),
    'rope.freq_base': float32(ROPE_THETA),
    ...(experts && {
      expert_count: uint32(experts.count),
      expert_used_count: uint32(experts.used),
      expert_feed_forward_length: uint32(experts.hidden),
    }),
    ...(experts && recurrent && { expert_shared_feed_forward_length: uint32(hidden), feed_forward_length: undefined }),
    ...(recurrent && {
      block_count: uint32(layers + 1),
      nextn_predict_layers: uint32(1),
      'rope.dimension_count': uint32(headDim / 4),
      'ssm.group_count': uint32(recurrent.keyHeads),
      'ssm.time_step_rank': uint32(recurrent.valueHeads),
      'ssm.state_size': uint32(recurrent.headDim),
      'ssm.inner_size': uint32(recurrent.valueHeads * recurrent.headDim),
      'ssm.conv_kernel': uint32(recurrent.taps),
    }),
    ...(connections && {
      'hyper_connection.count': uint32(connections.streams),
      'hyper_connection.low_rank': uint32(connections.rank),
      'attention.indexer.head_count': uint32(indexer.heads),
      'attention.indexer.key_length': uint32(indexer.headDim),
      'attention.indexer.top_k': uint32(indexer.budget),
      'attention.compress_ratios': { type: 'int32', value: Array(layers + 1).fill(indexer.block) },
      embedding_length_per_layer_input: uint32(width / 2),
      'ple.layers': { type: 'int32', value: [ngrams.layer] },
      'ple.ngram_size': uint32(3),
      'ple.heads_per_ngram': uint32(1),
      'ple.conv_kernel': uint32(ngrams.taps),
      'ple.eos_token_id': uint32(ngrams.boundary),
      'ple.layer_multipliers': { type: 'uint64', value: ngrams.multipliers },
      'ple.head_offsets': { type: 'uint64', value: [0, ngrams.rowCounts[0]] },
      'ple.head_vocab_sizes': { type: 'uint64', value: ngrams.rowCounts },
    }),
    ...(shape.rope === 'linear' && { 'rope.scaling.type': 'linear', 'rope.scaling.factor': float32(4) }),
  };
  return {
    metadata: {
      'general.architecture': architecture,
      'tokenizer.ggml.model': 'none',
      ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${architecture}.${key}`, value])),
    },
    tensors: [
      matrix('token_embd.weight', vocabulary, width),
      ...(shape.rope === 'llama3' ? [vector('rope_freqs.weight', headDim / 2, llama3Factors(headDim))] : []),
      ...Array.from({ length: layers }, (_, index) =>
        layer(`blk.${index}`, recurrent && (index + 1) % recurrent.interval),
      ).flat(),
      ...(recurrent ? draftLayer(`blk.${layers}`) : []),
      ...entrance('', 'output_norm', 'output_hc'),
      ...(shape.tied ? [] : [matrix('output.weight', vocabulary, width)]),
    ],
  };
}

/**
 * A model whose logits are exactly `output` times the token's row of `embedding`: its one layer adds nothing, and an
 * enormous epsilon turns its last norm into a constant that the norm's weights undo.
 */
export function productModel(embedding, output) {
  const [width, vocabulary] = embedding.shape;
  const shape = { architecture: 'llama', width, hidden: 32, heads: 1, kvHeads: 1, headDim: 32, vocabulary, layers: 1 };
  const { metadata, tensors } = seededModel(shape);
  const replaced = { 'token_embd.weight': embedding, 'output.weight': output };
  for (const { name, data } of tensors) data.fill(name === 'output_norm.weight' ? 2 ** 40 : 0);
  return {
    metadata: { ...metadata, 'llama.attention.layer_norm_rms_epsilon': float32(2 ** 80) },
    tensors: tensors.map((tensor) => ({ ...tensor, ...replaced[tensor.name] })),
  };
}

export async function written(contents, path = join(scratchFolder(), 'model.gguf')) {
  await writeGguf(path, contents);
  return path;
}
