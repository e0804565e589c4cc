// Joins quality to speed. The weights' digest says that both were measured on the very same file.

import { groupBy } from '../../base/group.ts';
import type { Quality } from '../../record/generated/quality.ts';
import { isUnquantized } from '../../record/quantization.ts';
import { nameKey } from '../names.ts';
import { describeText, modelLabel } from '../quality.ts';
import type { Row, RowQuality } from './row.ts';

/** Engines of other versions and instruction sets round otherwise, which moves a mean by a few percent. */
const MOST_DISAGREEMENT = 1.25;

/** Figures can stand in one column only if they have one reference and the very same tokens. */
interface Basis {
  byDigest: Map<string | null, RowQuality>;
  /** Of two that cover as many rows, the one with the higher of these is shown, the first deciding. */
  merits: number[];
  disputed: Set<string | null>;
}

function entriesOf({ id, record, analysis }: Quality): [string | null, RowQuality][] {
  const { model } = record.reference;
  const shared = {
    reference: { digest: model.digest, label: modelLabel(model) },
    text: describeText(record.text),
    tokens: analysis.tokens,
    source: id,
  };
  const itself = { kl: { mean: 0, low: 0, high: 0, p99: 0 }, same_top: 1, perplexity: analysis.reference.perplexity };
  return [
    ...analysis.results.map(
      ({ kl: { mean, low, high, p99 }, same_top, perplexity }, at): [string | null, RowQuality] => [
        record.candidates[at]?.model.digest ?? null,
        { kl: { mean, low, high, p99 }, same_top, perplexity, is_reference: false, ...shared },
      ],
    ),
    [model.digest, { ...itself, is_reference: true, ...shared }],
  ];
}

function basisOf(results: [Quality, ...Quality[]]): Basis {
  const [{ record, analysis }] = results;
  const basis: Basis = {
    byDigest: new Map(),
    merits: [Number(isUnquantized(record.reference.model)), Number(record.text.corpus !== null), analysis.tokens],
    disputed: new Set(),
  };
  const oldestFirst = results.toSorted((a, b) => Date.parse(a.record.started_at) - Date.parse(b.record.started_at));
  for (const [digest, own] of oldestFirst.flatMap(entriesOf)) {
    const means = [own.kl.mean, basis.byDigest.get(digest)?.kl.mean ?? own.kl.mean];
    if (Math.max(...means) > Math.min(...means) * MOST_DISAGREEMENT + 1e-6) basis.disputed.add(digest);
    basis.byDigest.set(digest, own);
  }
  return basis;
}

function bestBasis(bases: readonly Basis[], digests: readonly string[]): Basis | undefined {
  const ranks = (own: Basis): number[] => [digests.filter((digest) => own.byDigest.has(digest)).length, ...own.merits];
  const order = (a: number[], b: number[]): number => a.map((own, at) => (b[at] ?? 0) - own).find(Boolean) ?? 0;
  return bases.toSorted((a, b) => order(ranks(a), ranks(b)))[0];
}

/** Gives each row the quality of its weights. All rows of one model get figures of one basis, so that they compare. */
export function withQuality<T extends Row>(
  rows: readonly T[],
  results: readonly Quality[],
): { rows: T[]; notes: string[] } {
  if (results.length === 0) return { rows: [...rows], notes: [] };
  const bases = groupBy(results, ({ record }) => `${record.reference.model.digest} ${record.text.tokens_digest}`).map(
    basisOf,
  );
  const weightsOf = (row: Row): string[] => (row.is_sound && row.conditions.weights ? [row.conditions.weights] : []);
  const modelOf = (row: Row): string => nameKey(row.model ?? '');
  const chosen = new Map(
    groupBy(rows, modelOf).map((own) => [modelOf(own[0]), bestBasis(bases, [...new Set(own.flatMap(weightsOf))])]),
  );
  const notes = new Set<string>();
  const joined = rows.map((row) => {
    const [digest] = weightsOf(row);
    if (digest === undefined) return row;
    const basis = chosen.get(modelOf(row));
    const name = [row.model, row.quantization].filter(Boolean).join(' ') || digest;
    const quality = basis?.byDigest.get(digest);
    if (basis?.disputed.has(digest))
      notes.add(`Quality results disagree about ${name} on the same tokens, so none is shown. Score it again.`);
    else if (quality) return { ...row, quality };
    else if (bases.some(({ byDigest }) => byDigest.has(digest)))
      notes.add(`The quality of ${name} is not shown: it was scored against another reference, or on other tokens.`);
    return row;
  });
  const shown = new Set(
    joined.flatMap(({ quality: own }) =>
      own ? `${own.reference.label} on ${own.tokens.toLocaleString('en-US')} tokens of ${own.text}` : [],
    ),
  );
  if (shown.size > 0) notes.add(`Quality is against ${[...shown].join('; and against ')}.`);
  if (shown.size > 1) notes.add('KL against one reference or on one text does not compare with KL against another.');
  if (notes.size === 0) notes.add('No quality result is of the weights that were timed: their digests differ.');
  return { rows: joined, notes: [...notes] };
}
