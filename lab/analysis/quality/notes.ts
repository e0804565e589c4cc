import { count } from '../../base/phrases.ts';
import type { Quality } from '../../record/generated/quality.ts';
import { isUnquantized } from '../../record/quantization.ts';
import { TOKENS_FOR } from './figures.ts';

const FEW_DOCUMENTS = 8;

/** What a reader must know of a result, and why any of its figures is null. */
export function qualityNotes({ record, analysis }: Quality): string[] {
  const { reference, candidates, documents, text } = record;
  const models = [reference, ...candidates].map(({ model }) => model);
  const isOtherModel = candidates.some(({ model }) => model.parameter_size !== reference.model.parameter_size);
  return [
    models.some(({ synthetic }) => synthetic) &&
      'Some of the weights are synthetic, so this says nothing of any real model.',
    !isUnquantized(reference.model) &&
      `The reference is ${reference.model.quantization ?? 'of an unknown type'}, so these are distances from that file. For what a quantisation costs, use F16, as in ORG/REPO:F16.`,
    isOtherModel &&
      'A candidate has another size than the reference. Its KL says how unlike the two are, and not which is better.',
    models.some(({ name, ref }) => name === null && ref === null) &&
      'A model has no name, or one that may be private and was left out. --publish model publishes it.',
    !text.is_whole &&
      `The text has more than the ${analysis.tokens.toLocaleString('en-US')} tokens that were scored. --tokens takes more.`,
    documents.length === 1 && 'There are no intervals, since they need at least two documents or windows.',
    documents.length > 1 &&
      documents.length < FEW_DOCUMENTS &&
      `The intervals rest on only ${count(documents.length, 'document')}, and are rough.`,
    analysis.tokens < TOKENS_FOR.p99 && `The 99th percentile is unknown, since it needs ${TOKENS_FOR.p99} tokens.`,
  ].filter((note) => note !== false);
}
