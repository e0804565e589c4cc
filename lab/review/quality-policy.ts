// What a policy asks of a quality result. Its rules about timed runs do not apply, since nothing was timed.
import type { Policy } from '../record/generated/policy.ts';
import type { Quality } from '../record/generated/quality.ts';

/** Each as `RULE: what is wrong`. `copied` says which earlier result it repeats. */
export function qualityObjections(policy: Policy, { record, analysis }: Quality, copied: string | undefined): string[] {
  const { text, reference, candidates, harness } = record;
  // Whoever lists the tests that they accept has not listed this one.
  const { quality: rule = !(policy.workloads ?? policy.tests) } = policy;
  if (rule === false) return ['quality: the policy does not accept quality results'];
  const { texts, references, context, min_tokens } = rule === true ? {} : rule;
  const models = [reference, ...candidates].map(({ model }) => model);
  const isAmong = (allowed: string[], digest: string | null): boolean => digest !== null && allowed.includes(digest);
  const { weights } = policy;
  const unlisted = weights && candidates.find(({ model }) => !isAmong(weights, model.digest));
  return [
    texts &&
      !isAmong(texts, text.corpus) &&
      !isAmong(texts, text.digest) &&
      `quality.texts: ${text.corpus ?? text.digest} is not among ${texts.join(', ')}`,
    references &&
      !isAmong(references, reference.model.digest) &&
      `quality.references: its reference, ${reference.model.digest}, is not among those listed`,
    context !== undefined &&
      context !== text.context &&
      `quality.context: it is ${text.context}, and must be ${context}`,
    analysis.tokens < (min_tokens ?? 0) && `quality.min_tokens: it has ${analysis.tokens}, and needs ${min_tokens}`,
    unlisted && `weights: its weights, ${unlisted.model.digest}, are not among those listed`,
    policy.allow_synthetic === false &&
      models.some(({ synthetic }) => synthetic !== false) &&
      'allow_synthetic: some of its weights are synthetic, or do not say',
    policy.allow_dirty_harness === false &&
      harness.lab_tree_dirty.value !== false &&
      'allow_dirty_harness: its harness had uncommitted changes, or does not say',
    copied && `allow_copies: ${copied}`,
  ].filter((objection) => typeof objection === 'string');
}
