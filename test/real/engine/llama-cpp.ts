import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { generateWithLogits } from '../../native/support/engine.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';

export const PASSAGE = fileURLToPath(new URL('passage.txt', import.meta.url));

export async function quantized(source, type, flags = [], version = 'llama') {
  const path = join(scratchFolder(), `${type}.gguf`);
  await execa(realProgram(version, 'llama-quantize'), [...flags, source, path, type]);
  return path;
}

/** The flags that llama-quantize needs for its smallest types. */
export async function importanceFlags(model) {
  const path = join(scratchFolder(), 'imatrix.gguf');
  await execa(realProgram('llama', 'llama-imatrix'), [
    '-m',
    model,
    '-f',
    PASSAGE,
    '-c',
    '64',
    '--chunks',
    '2',
    '-o',
    path,
  ]);
  return ['--imatrix', path];
}

/** llama-perplexity's own record: each chunk's tokens, and 16-bit log-probabilities over the chunk's second half. */
async function peerRecord(version, model, context, chunks) {
  const path = join(scratchFolder(), 'record');
  const flags = ['-m', model, '-f', PASSAGE, '-c', context, '-b', context, '--chunks', chunks, '--no-warmup'];
  const { all } = await execa(
    realProgram(version, 'llama-perplexity'),
    [...flags.map(String), '--save-all-logits', path],
    { all: true },
  );
  const { buffer } = new Uint8Array(readFileSync(path));
  const [vocabulary] = new Int32Array(buffer, 12, 1);
  const [scored, rowBytes, firstRow] = [context / 2 - 1, 8 + 4 * Math.ceil(vocabulary / 2), 20 + 4 * context * chunks];
  return {
    // llama.cpp 1.0 may exit before it has printed this line.
    perplexity: Number(/Final estimate: PPL = ([\d.]+)/.exec(all)?.[1]),
    tokensOf: (chunk) => [...new Int32Array(buffer, 20 + 4 * context * chunk, context)],
    logProbabilities(chunk, position) {
      const at = firstRow + (chunk * scored + position - context / 2) * rowBytes;
      const [scale, least] = new Float32Array(buffer, at, 2);
      return Float32Array.from(new Uint16Array(buffer, at + 8, vocabulary), (level) => least + scale * level);
    },
  };
}

function logSoftmax(logits) {
  const peak = logits.reduce((a, b) => Math.max(a, b));
  const shift = peak + Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit - peak), 0));
  return logits.map((logit) => logit - shift);
}

/** Both engines read the passage. `distance` is the mean total variation between their next-token distributions. */
export async function compareWithLlamaCpp(model, { context, chunks, peerModel = model, version = 'llama' }) {
  const peer = await peerRecord(version, peerModel, context, chunks);
  let [surprise, distance, count] = [0, 0, 0];
  for (let chunk = 0; chunk < chunks; chunk++) {
    const tokens = peer.tokensOf(chunk);
    const { logits } = await generateWithLogits({ model, 'tokens-file': tokens });
    for (let position = context / 2; position < context - 1; position++, count++) {
      const [ours, theirs] = [logSoftmax(logits[position]), peer.logProbabilities(chunk, position)];
      surprise -= ours[tokens[position + 1]];
      distance += ours.reduce((sum, value, token) => sum + Math.max(0, Math.exp(value) - Math.exp(theirs[token])), 0);
    }
  }
  return { perplexity: Math.exp(surprise / count), peerPerplexity: peer.perplexity, distance: distance / count };
}
