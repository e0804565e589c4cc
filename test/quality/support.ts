import { join } from 'node:path';
import { analyseQuality } from '../../lab/analysis/quality/figures.ts';
import { sumsOf } from '../../lab/quality/score.ts';
import { UNKNOWN_MODEL } from '../../lab/runtimes/weights.ts';
import { writeSealedFolder } from '../../lab/seal/seal.ts';
import { seededNormal } from '../support/noise.ts';
import { scratchFolder } from '../support/scratch.ts';

export const digest = (letter) => `sha256:${letter.repeat(64)}`;

const model = (letter, quantization) => ({
  ...UNKNOWN_MODEL,
  name: 'm',
  quantization,
  digest: digest(letter),
  synthetic: false,
});

/** Scores whose logarithm has a part that a document's tokens share, as real ones have. Their mean KL is `scale`. */
export function simulatedScores(normal, { documents = 12, length = 60, scales = [0.01], shared = 0.4 } = {}) {
  const hardness = Array.from({ length: documents }, () => shared * normal());
  return scales.map((scale) =>
    hardness.map((own) =>
      Array.from({ length }, () => ({
        kl: scale * Math.exp(own + normal() - (shared ** 2 + 1) / 2),
        logprob: -Math.exp(own + 0.3 * normal()),
        topToken: Number(own + normal() > 1.3),
        referenceToken: 0,
      })),
    ),
  );
}

/** A record of own text, whose candidates have the digests a, b, c… and whose reference has f. */
export function recordOf(scores) {
  const candidates = scores.map((own, at) => ({ model: model('abcde'[at], `Q${8 - at}_0`), ...sumsOf(own) }));
  const reading = (value) => ({ value, method: 'git' });
  return {
    started_at: '2026-01-01T00:00:00.000Z',
    harness: { name: 'aiglab', version: '1', git_commit: reading('0'.repeat(40)), lab_tree_dirty: reading(false) },
    engine: { version: '1', digest: null, compiler: null, backend: 'avx2', kv_type: 'f16' },
    text: {
      corpus: null,
      digest: digest('1'),
      form: 'running',
      context: 512,
      token_limit: 16384,
      is_whole: true,
      tokens_digest: digest('2'),
    },
    documents: scores[0].map(({ length }) => ({ id: null, kind: null, tokens: length })),
    reference: { model: model('f', 'F16'), surprisal: candidates[0].surprisal.map((own) => own * 0.99) },
    candidates,
  };
}

export function qualityOf(options = {}, edit = (_record) => {}, id = 'q') {
  const record = recordOf(simulatedScores(seededNormal(1), { scales: [0.01, 0.02], ...options }));
  edit(record);
  return { schema: 'aiglab.quality/1', id, record, analysis: analyseQuality(record) };
}

export async function sealed(quality) {
  const folder = join(scratchFolder(), quality.id);
  await writeSealedFolder(folder, { 'quality.json': quality });
  return folder;
}
