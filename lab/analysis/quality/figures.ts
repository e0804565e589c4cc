import { sumSimple as sum } from 'simple-statistics';
import type {
  Candidate,
  Estimate,
  QualityAnalysis,
  QualityComparison,
  QualityFigures,
  QualityRecord,
} from '../../record/generated/quality.ts';
import { type Clustered, estimate, intervalOf, logOf, minus, perToken, shareInterval } from './clustered.ts';
import { quantileOf } from './histogram.ts';

const LEVEL = 0.95;
export const TAIL_QUANTILE = 0.99;
/** A percentile is stated once five tokens lie beyond it. */
export const TOKENS_FOR = { p99: 500, p999: 5000 } as const;

/** Divergences are positive and skewed, so their interval is taken on a logarithmic scale. */
function meanDivergence(kl: Clustered): Estimate {
  return kl.value === 0 ? estimate(kl, LEVEL) : { ...estimate(logOf(kl), LEVEL, Math.exp), mean: kl.value };
}

/** Woodruff's method: the interval of the share of tokens in the tail, read back through the histogram. */
function tailOf(
  { kl_histogram, kl_max, in_tail }: Candidate,
  tokens: number[],
): Omit<QualityFigures['kl'], keyof Estimate> {
  const at = (share: number): number => quantileOf(kl_histogram, Math.max(0, share), kl_max);
  const hasP99 = sum(tokens) >= TOKENS_FOR.p99;
  const beyond = { ...logOf(perToken(in_tail, tokens)), value: Math.log(1 - TAIL_QUANTILE) };
  const shares = hasP99 ? intervalOf(estimate(beyond, LEVEL, Math.exp)) : null;
  return {
    median: at(0.5),
    p99: hasP99 ? at(TAIL_QUANTILE) : null,
    p99_interval: shares && { low: at(1 - shares.high), high: at(1 - shares.low) },
    p999: sum(tokens) >= TOKENS_FOR.p999 ? at(0.999) : null,
    max: kl_max,
  };
}

function perplexityOf(surprisal: Clustered): QualityAnalysis['reference'] {
  const own = estimate(surprisal, LEVEL, Math.exp);
  return { perplexity: own.mean, perplexity_interval: intervalOf(own) };
}

function figuresOf(candidate: Candidate, { documents, reference }: QualityRecord): QualityFigures {
  const tokens = documents.map((own) => own.tokens);
  const [surprisal, sameTop] = [perToken(candidate.surprisal, tokens), perToken(candidate.same_top, tokens)];
  const kinds = [...new Set(documents.flatMap(({ kind }) => kind ?? []))].map((kind) => {
    const ofKind = (values: number[]): number[] => values.filter((_, at) => documents[at]?.kind === kind);
    return { kind, kl: meanDivergence(perToken(ofKind(candidate.kl), ofKind(tokens))) };
  });
  return {
    kl: { ...meanDivergence(perToken(candidate.kl, tokens)), ...tailOf(candidate, tokens) },
    same_top: sameTop.value,
    same_top_interval: shareInterval(sameTop, sum(tokens), LEVEL),
    ...perplexityOf(surprisal),
    perplexity_ratio: estimate(minus(surprisal, perToken(reference.surprisal, tokens)), LEVEL, Math.exp),
    kinds,
  };
}

function verdictOf(baseline: Candidate, candidate: Candidate, ratio: Estimate | null): QualityComparison['verdict'] {
  if (baseline.kl.every((own, at) => own === candidate.kl[at])) return 'same';
  // One of the two never left the reference, and the other did.
  if (ratio === null) return sum(candidate.kl) === 0 ? 'closer' : 'further';
  if (ratio.high !== null && ratio.high < 1) return 'closer';
  return ratio.low !== null && ratio.low > 1 ? 'further' : 'undecided';
}

function comparisonsOf({ candidates, documents }: QualityRecord): QualityComparison[] {
  const tokens = documents.map((own) => own.tokens);
  // Bonferroni's correction, since a reader looks at every pair.
  const level = 1 - (1 - LEVEL) / ((candidates.length * (candidates.length - 1)) / 2);
  return candidates.flatMap((candidate, at) =>
    candidates.slice(0, at).map((baseline, earlier) => {
      const both = (key: 'kl' | 'same_top' | 'surprisal'): [Clustered, Clustered] => [
        perToken(candidate[key], tokens),
        perToken(baseline[key], tokens),
      ];
      const [own, other] = both('kl');
      const ratio =
        own.value > 0 && other.value > 0 ? estimate(minus(logOf(own), logOf(other)), level, Math.exp) : null;
      return {
        baseline: earlier,
        candidate: at,
        level,
        kl_ratio: ratio,
        same_top_difference: estimate(minus(...both('same_top')), level),
        perplexity_ratio: estimate(minus(...both('surprisal')), level, Math.exp),
        verdict: verdictOf(baseline, candidate, ratio),
      };
    }),
  );
}

export function analyseQuality(record: QualityRecord): QualityAnalysis {
  const tokens = record.documents.map((own) => own.tokens);
  return {
    tokens: sum(tokens),
    reference: perplexityOf(perToken(record.reference.surprisal, tokens)),
    results: record.candidates.map((candidate) => figuresOf(candidate, record)),
    comparisons: comparisonsOf(record),
  };
}
