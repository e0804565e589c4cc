// A prompt that comes from a cache has its first token at once. That time says nothing of how fast a runtime reads.
import { METRICS } from '../../analysis/metrics.ts';
import { COLD_CACHED_SHARE, measuredOf, type Repetition, successfulRequestsOf } from '../../analysis/repetition.ts';
import type { Request } from '../../record/generated/trial.ts';
import { collectFigures, figureOf } from './figures.ts';
import type { Row } from './row.ts';

function mayBeCached({ prompt_cached_tokens: cached, prompt_tokens: all, cold, process }: Request): boolean {
  return cached === null || !all ? !cold && !process : cached / all > COLD_CACHED_SHARE;
}

function withoutCached(repetition: Repetition): Repetition {
  const outcomes = repetition.outcomes.map((own) => ({
    ...own,
    requests: own.requests.filter((request) => !mayBeCached(request)),
  }));
  return { ...repetition, phase: 'measured', outcomes };
}

/** Undefined if no measured prompt came from a cache. Where all did, a warm-up may have read one. */
export function coldFigures(repetitions: readonly Repetition[], excluded: ReadonlySet<number>): Row['cold'] {
  const measured = measuredOf(repetitions);
  const requests = measured.flatMap(successfulRequestsOf);
  if (!requests.some(mayBeCached)) return undefined;
  const reading = (requests.every(mayBeCached) ? repetitions : measured).map(withoutCached);
  return collectFigures(
    [METRICS.ttft_ms, METRICS.prefill_tokens_per_s],
    (metric) => figureOf(metric, reading, excluded),
    null,
  );
}

/** The row with the first token of its uncached prompts, or with none. Its prefill rate counts only uncached tokens anyway. */
export function withColdFigures<T extends Row>(row: T): T {
  if (!row.cold) return row;
  const { ttft_ms, cached_share, ...others } = row.figures;
  const figures = Object.assign(Object.create(null), row.cold, others);
  return { ...row, figures };
}
