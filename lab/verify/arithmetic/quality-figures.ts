// The figures of a quality result, a second time. It shares no code with analysis/quality/.
import jStat from 'jstat';
import type { Candidate, Estimate, Interval, QualityRecord } from '../../record/generated/quality.ts';
import { sum } from './statistics.ts';

/** Where bin `bin` of the histogram begins. */
export function edgeOf(bin: number): number {
  return bin === 0 ? 0 : 10 ** ((bin - 71) / 10);
}

/** The first bin by whose end that share of the tokens has been counted. */
export function binHolding(histogram: readonly number[], share: number): { bin: number; before: number } {
  const rank = share * sum(histogram);
  let [bin, before] = [0, 0];
  for (; bin < histogram.length - 1 && (histogram[bin] === 0 || before + (histogram[bin] ?? 0) < rank); bin++)
    before += histogram[bin] ?? 0;
  return { bin, before };
}

function quantile({ kl_histogram: counts, kl_max }: Candidate, share: number): number {
  const { bin, before } = binHolding(counts, share);
  const part = (share * sum(counts) - before) / (counts[bin] ?? 1);
  return Math.min(kl_max, bin === 0 ? part * edgeOf(1) : edgeOf(bin) ** (1 - part) * edgeOf(bin + 1) ** part);
}

/**
 * Every interval here is of a ratio of two sums over documents, or of its logarithm. `terms` are the documents' terms
 * in its linear approximation, whose sum has the ratio's variance.
 */
function reach(terms: readonly number[], level: number): number | null {
  const n = terms.length;
  if (n < 2) return null;
  const variance = sum(terms.map((term) => (term - sum(terms) / n) ** 2)) / (1 - 1 / n);
  return jStat.studentt.inv((1 + level) / 2, n - 1) * Math.sqrt(variance);
}

function scaled(mean: number, logReach: number | null): Estimate {
  const high = logReach === null ? Infinity : mean * Math.exp(logReach);
  return Number.isFinite(high) ? { mean, low: mean / Math.exp(logReach ?? 0), high } : { mean, low: null, high: null };
}

function ratioOfSums(above: readonly number[], below: readonly number[], level: number): Estimate {
  const [top, bottom] = [sum(above), sum(below)];
  const terms = above.map((own, at) => (top === 0 ? 0 : own / top - (below[at] ?? 0) / bottom));
  return scaled(top / bottom, reach(terms, level));
}

function perToken(sums: readonly number[], tokens: readonly number[], level: number): [number, number | null] {
  const [all, mean] = [sum(tokens), sum(sums) / sum(tokens)];
  return [
    mean,
    reach(
      sums.map((own, at) => (own - mean * (tokens[at] ?? 0)) / all),
      level,
    ),
  ];
}

function exponentiated(sums: readonly number[], tokens: readonly number[], level: number): Estimate {
  const [mean, margin] = perToken(sums, tokens, level);
  return scaled(Math.exp(mean), margin);
}

const less = (a: readonly number[], b: readonly number[]): number[] => a.map((own, at) => own - (b[at] ?? 0));
const ends = ({ low, high }: Estimate): Interval => (low === null || high === null ? null : { low, high });

/** The roots of Wilson's quadratic, (p - share)² = k p (1 - p). */
function agreement(same: readonly number[], tokens: readonly number[]): Interval {
  const [share, margin] = perToken(same, tokens, 0.95);
  if (margin === null) return null;
  const independent = jStat.studentt.inv(0.975, tokens.length - 1) ** 2 / sum(tokens);
  const k = share === 0 || share === 1 ? independent : Math.max(independent, margin ** 2 / (share * (1 - share)));
  const root = Math.sqrt(k * (k + 4 * share * (1 - share)));
  return { low: (2 * share + k - root) / (2 + 2 * k), high: (2 * share + k + root) / (2 + 2 * k) };
}

function perplexity(surprisal: readonly number[], tokens: readonly number[]): object {
  const own = exponentiated(surprisal, tokens, 0.95);
  return { perplexity: own.mean, perplexity_interval: ends(own) };
}

function figures(own: Candidate, { documents, reference }: QualityRecord): object {
  const tokens = documents.map((document) => document.tokens);
  const tail = ratioOfSums(own.in_tail, tokens, 0.95);
  const factor = tail.high === null || sum(tokens) < 500 ? null : tail.high / tail.mean;
  const kinds = new Set(documents.map(({ kind }) => kind).filter((kind) => kind !== null));
  return {
    kl: {
      ...ratioOfSums(own.kl, tokens, 0.95),
      median: quantile(own, 0.5),
      p99: sum(tokens) < 500 ? null : quantile(own, 0.99),
      p99_interval: factor && {
        low: quantile(own, Math.max(0, 1 - factor / 100)),
        high: quantile(own, 1 - 0.01 / factor),
      },
      p999: sum(tokens) < 5000 ? null : quantile(own, 0.999),
      max: own.kl_max,
    },
    same_top: sum(own.same_top) / sum(tokens),
    same_top_interval: agreement(own.same_top, tokens),
    ...perplexity(own.surprisal, tokens),
    perplexity_ratio: exponentiated(less(own.surprisal, reference.surprisal), tokens, 0.95),
    kinds: Array.from(kinds, (kind) => {
      const [kl = [], counts = []] = [own.kl, tokens].map((list) =>
        list.filter((_, at) => documents[at]?.kind === kind),
      );
      return { kind, kl: ratioOfSums(kl, counts, 0.95) };
    }),
  };
}

function comparison(first: Candidate, second: Candidate, tokens: readonly number[], level: number): object {
  const [before, after] = [sum(first.kl), sum(second.kl)];
  const ratio = before > 0 && after > 0 ? ratioOfSums(second.kl, first.kl, level) : null;
  const isDecided = !ratio || (ratio.low ?? 0) > 1 || (ratio.high ?? 1) < 1;
  const direction = after > before ? 'further' : 'closer';
  const [mean, margin] = perToken(less(second.same_top, first.same_top), tokens, level);
  return {
    level,
    kl_ratio: ratio,
    same_top_difference:
      margin === null ? { mean, low: null, high: null } : { mean, low: mean - margin, high: mean + margin },
    perplexity_ratio: exponentiated(less(second.surprisal, first.surprisal), tokens, level),
    verdict: first.kl.join() === second.kl.join() ? 'same' : isDecided ? direction : 'undecided',
  };
}

/** What `analysis` must be, for a record whose observations are possible. */
export function expectedAnalysis(record: QualityRecord): object {
  const { candidates, documents, reference } = record;
  const tokens = documents.map((document) => document.tokens);
  const level = 1 - 0.1 / (candidates.length ** 2 - candidates.length);
  const comparisons: object[] = [];
  for (const [candidate, second] of candidates.entries()) {
    for (const [baseline, first] of candidates.slice(0, candidate).entries())
      comparisons.push({ baseline, candidate, ...comparison(first, second, tokens, level) });
  }
  return {
    tokens: sum(tokens),
    reference: perplexity(reference.surprisal, tokens),
    results: candidates.map((own) => figures(own, record)),
    comparisons,
  };
}
