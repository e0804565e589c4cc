import { qualityNotes } from '../../analysis/quality/notes.ts';
import type { Quality } from '../../record/generated/quality.ts';
import type { Verified } from '../../verify/answers.ts';
import { describeText, modelLabel } from '../quality.ts';
import { knownTexts, NO_CONDITIONS, type Row, rowOf, type SourceRows } from './row.ts';

export interface QualityRows extends SourceRows {
  quality: Quality;
}

/** Its rows have no speed, so they are shown only where the inputs hold no run. */
export function fromQuality({ path, verification }: Verified, quality: Quality): QualityRows {
  const { id, record, analysis } = quality;
  const { reference, candidates, text, engine } = record;
  const facts = knownTexts({
    Format: `Quality against ${modelLabel(reference.model)}`,
    Scored: record.started_at,
    Reference: reference.model.digest,
    Text: `${analysis.tokens.toLocaleString('en-US')} tokens of ${describeText(text)}`,
    Engine: `${engine.version} (${engine.backend})`,
  });
  const rows = candidates.map(({ model }) =>
    rowOf(id, {
      model: model.name ?? model.ref,
      quantization: model.quantization,
      size_bytes: model.size_bytes,
      conditions: { ...NO_CONDITIONS, weights: model.digest },
    }),
  );
  const warnings = qualityNotes(quality);
  return { quality, rows, source: { id, path, kind: 'quality', verification, facts, checks: {}, warnings } };
}

export function rowsOfQualities(results: readonly QualityRows[]): Row[] {
  return [...new Map(results.flatMap(({ rows }) => rows).map((row) => [row.conditions.weights, row])).values()];
}
