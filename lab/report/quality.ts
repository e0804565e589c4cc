// How the parts of a quality result are named, wherever they are shown.

import type { ModelIdentity, QualityRecord, ScoredText } from '../record/generated/quality.ts';
import { shortDigests } from './names.ts';

const shortDigest = (digest: string | null): string => shortDigests(digest ?? '');

export function formatDivergence(kl: number): string {
  if (kl === 0 || kl >= 100) return kl.toFixed(0);
  return kl < 1e-5 ? kl.toExponential(1) : kl.toPrecision(3);
}

export function modelLabel({ name, ref, quantization, digest }: ModelIdentity): string {
  return [name ?? ref ?? shortDigest(digest), quantization].filter(Boolean).join(' ');
}

export function describeText({ corpus, digest, context }: ScoredText): string {
  return `${corpus ? `the corpus ${corpus}` : `own text ${shortDigest(digest)}`}, context ${context}`;
}

/** The shortest names that tell the candidates apart. */
export function shortLabels({ reference, candidates }: QualityRecord, given: readonly string[] = []): string[] {
  const models = candidates.map(({ model }) => model);
  const isOneModel = models.every(({ name, quantization }) => name === reference.model.name && quantization);
  const choices = [
    isOneModel ? models.map(({ quantization }) => quantization ?? '') : [],
    models.map(modelLabel),
    given,
  ];
  const withDigests = models.map((model) => `${modelLabel(model)} ${shortDigest(model.digest)}`);
  return [...(choices.find((labels) => new Set(labels).size === models.length) ?? withDigests)];
}
