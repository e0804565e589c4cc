import { DEFAULT_MARGIN } from '../../analysis/verdict.ts';
import { isBusy, isClearlyBetter } from '../compare/clear-lead.ts';
import { contrastOf } from '../compare/contrast.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import type { Row } from '../compare/row.ts';
import { nameKey } from '../names.ts';
import { formatBytes, withUnit } from '../numbers.ts';
import { formatDivergence } from '../quality.ts';
import { type Group, resultOf } from './group.ts';

/** `ahead` is shown by the repetitions. `level` is no worse than the margin. Anything else, unknown included, is `behind`. */
export type Lead = 'ahead' | 'level' | 'behind';

/** One thing that people choose a configuration by. */
export interface Criterion {
  /** The metric's id, or `size_bytes` or `quality`. */
  id: string;
  /** For a metric, which is measured in each test. */
  test?: ComparedRow;
  /** As in "the fastest decode", and in "faster decode than". */
  best: string;
  better: string;
  /** The same for all configurations of one file, so that a tie is no doubt. */
  isOfWeights?: boolean;
  value(group: Group): number | undefined;
  text(value: number): string;
  lead(group: Group, other: Group): Lead;
}

const WORDS: Record<string, [best: string, better: string]> = {
  decode_tokens_per_s: ['the fastest decode', 'faster decode'],
  prefill_tokens_per_s: ['the fastest prefill', 'faster prefill'],
  peak_memory_bytes: ['the least memory', 'less memory'],
  peak_gpu_memory_bytes: ['the least GPU memory', 'less GPU memory'],
  energy_j_per_token: ['the least energy', 'less energy'],
};

export function haveSameWeights({ first: own }: Group, { first: other }: Group): boolean {
  const [ours, theirs] = [own.conditions.weights, other.conditions.weights];
  if (ours && theirs) return ours === theirs;
  const nameOf = ({ model, quantization }: Row): string => nameKey(`${model} ${quantization}`);
  return nameOf(own) === nameOf(other);
}

/** Divergences compare only if this is the same. */
export function basisOf({ quality }: Row): string | undefined {
  return quality && JSON.stringify([quality.reference.digest, quality.text, quality.tokens]);
}

/** Whether their divergences were measured from one reference, on one text. */
export function haveOneReference({ first: own }: Group, { first: other }: Group): boolean {
  return own.quality !== undefined && basisOf(own) === basisOf(other);
}

const SIZE: Criterion = {
  id: 'size_bytes',
  best: 'the smallest file',
  better: 'a smaller file',
  isOfWeights: true,
  value: ({ first }) => first.size_bytes ?? undefined,
  text: formatBytes,
  lead(group, other) {
    const [own, theirs] = [group.first.size_bytes, other.first.size_bytes];
    if (haveSameWeights(group, other)) return 'level';
    if (own === null || theirs === null || own > theirs * (1 + DEFAULT_MARGIN)) return 'behind';
    return theirs > own * (1 + DEFAULT_MARGIN) ? 'ahead' : 'level';
  },
};

/** Other weights of unknown quality are never beaten: speed alone would always choose the worst file. */
const QUALITY: Criterion = {
  id: 'quality',
  best: 'the closest to the reference',
  better: 'a closer match to the reference',
  isOfWeights: true,
  value: ({ first }) => first.quality?.kl.mean,
  text: (value) => `KL ${formatDivergence(value)}`,
  lead(group, other) {
    const [own, theirs] = [group.first.quality?.kl, other.first.quality?.kl];
    if (haveSameWeights(group, other)) return 'level';
    if (!own || !theirs || !haveOneReference(group, other) || own.mean > theirs.mean) return 'behind';
    return own.high !== null && theirs.low !== null && own.high < theirs.low ? 'ahead' : 'level';
  },
};

/** `varied` is what configurations may differ in and still be alternatives. */
export function criteriaOf(
  groups: readonly Group[],
  tests: readonly ComparedRow[],
  varied: readonly string[],
): Criterion[] {
  const known = new Map<string, Record<string, number>>();
  function ratiosOf(row: ComparedRow, other: ComparedRow): Record<string, number> {
    const key = `${row.id} ${other.id}`;
    if (!known.has(key)) known.set(key, contrastOf(row, other, varied, null).ratios);
    return known.get(key) ?? {};
  }
  const measured = Object.entries(WORDS).flatMap(([id, [best, better]]) =>
    // Speeds are quoted from the first test, and memory from the last, which is the deepest.
    (id.endsWith('_bytes') ? tests.toReversed() : tests).flatMap((test): Criterion[] => {
      const { unit = '', direction } = groups.map((group) => resultOf(group, test)?.figures[id]).find(Boolean) ?? {};
      const lead = (group: Group, other: Group): Lead => {
        const [own, theirs] = [resultOf(group, test), resultOf(other, test)];
        // What the other ran and has no figure for may be its strength. What it could not run is none.
        if (!theirs?.figures[id]) return theirs && own?.figures[id] ? 'behind' : 'level';
        const ratio = own && ratiosOf(own, theirs)[id];
        if (!own || ratio === undefined || (unit !== 'bytes' && [own, theirs].some(isBusy))) return 'behind';
        if (isClearlyBetter(own, theirs, id)) return 'ahead';
        return (direction === 'lower' ? ratio : 1 / ratio) > 1 + DEFAULT_MARGIN ? 'behind' : 'level';
      };
      const value = (group: Group): number | undefined => resultOf(group, test)?.figures[id]?.value;
      return unit ? [{ id, test, best, better, value, text: (own) => withUnit(own, unit), lead }] : [];
    }),
  );
  return [...measured, SIZE, QUALITY];
}
