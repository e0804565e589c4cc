import { rowChunks, type TensorSlot } from '../tensor-slots.ts';
import type { Transformer } from '../transformer.ts';
import { isPrintableToken } from './vocabulary.ts';

const LOGIT_DEVIATION = 4;
/** Widely spread attention scores single out a few positions, which keeps the output from falling into a loop. */
const SCORE_DEVIATION = 3;
/** Scales the output row of an unprintable token. Its logit stays near zero, so it is never generated. */
const MUTED = 1 / 32;

/** Random weights, scaled so that activations stay near 1 and the next token depends on the whole prompt. */
export function* randomWeights(slot: TensorSlot, model: Transformer, random: () => number): Iterable<Float32Array> {
  const [columns = 1] = slot.shape;
  if (/(norm(_\w+)?\.weight|scale(\.weight)?)$/.test(slot.name)) {
    const isFinal = /^output_(hc_)?norm|(shared|hc)_head_norm/.test(slot.name);
    const finalGain = (LOGIT_DEVIATION / Math.sqrt(columns)) * embeddingScale(model) * (model.qwen4?.streams ?? 1);
    // With tied embeddings each token would predict itself. Random signs in the final norm prevent that.
    const gain = (): number => (isFinal ? (random() < 0.5 ? -1 : 1) * finalGain : gainOf(slot, model));
    yield Float32Array.from({ length: columns }, () => gain() * (0.75 + random() / 2));
    return;
  }
  if (slot.name.endsWith('.ssm_a')) {
    // Each head remembers between 2 and 500 tokens, so that losing the recurrent state visibly changes the output.
    yield Float32Array.from({ length: columns }, () => -0.5 * 250 ** -random());
    return;
  }
  const givesLogits = slot.name === (model.tiedEmbeddings ? 'token_embd.weight' : 'output.weight');
  const span = deviationOf(slot, model) * Math.sqrt(12);
  for (const { firstRow, rows } of rowChunks(slot.shape)) {
    const values = new Float32Array(rows * columns);
    for (let row = 0; row < rows; row++) {
      const isMuted = givesLogits && !isPrintableToken(firstRow + row);
      fillUniform(values.subarray(row * columns, (row + 1) * columns), isMuted ? span * MUTED : span, random);
    }
    yield values;
  }
}

/** Gemma multiplies its embeddings by so much. */
function embeddingScale({ architecture, width }: Transformer): number {
  return architecture.startsWith('gemma') ? Math.sqrt(width) : 1;
}

function gainOf({ name, shape: [columns = 1] }: TensorSlot, { gemma4 }: Transformer): number {
  if (!/attn_[qk]_norm/.test(name)) return 1;
  // Gemma 4 leaves it to these norms to scale the scores.
  return Math.sqrt(gemma4 ? SCORE_DEVIATION / Math.sqrt(columns) : SCORE_DEVIATION);
}

function deviationOf({ name, shape: [columns = 1] }: TensorSlot, model: Transformer): number {
  if (name.endsWith('.bias')) return 0.1;
  if (!name.startsWith('blk.') && !name.startsWith('output_hc')) return 1 / embeddingScale(model);
  if (/attn_[qk]\./.test(name)) return Math.sqrt(SCORE_DEVIATION / columns);
  if (/attn_output|ssm_out|ffn_down/.test(name)) return Math.sqrt(2 / model.layers / columns);
  return Math.sqrt(1 / columns);
}

function fillUniform(values: Float32Array, span: number, random: () => number): void {
  for (let index = 0; index < values.length; index++) values[index] = (random() - 0.5) * span;
}
