import { METRICS, type Metric } from '../../analysis/metrics.ts';
import { COLD_CACHED_SHARE, measuredOf } from '../../analysis/repetition.ts';
import { totalOf } from '../../analysis/statistics/describe.ts';
import { DEFAULT_MARGIN, judgePairs, LEAST_PAIRS, levelFor, type TimedPair } from '../../analysis/verdict.ts';
import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import { LOAD_METRICS, traitsOfLoad } from '../../interop/importers/load/terms.ts';
import { importedRepetition } from '../../interop/importers/repetition.ts';
import type { Import, ImportedResult, ImportFlag } from '../../record/generated/import.ts';
import type { Verification } from '../../verify/answers.ts';
import { collectFigures, comparedMetrics, figureCautions, figureOf, RATES } from './figures.ts';
import { type Figure, type Judgement, knownTexts, NO_CONDITIONS, type Row, rowOf, type SourceRows } from './row.ts';

const IMPORTED = 'imported, unverified';

const CAUTIONS: Partial<Record<ImportFlag['code'], string>> = {
  crashed: 'a run crashed',
  cut_off: 'cut off',
  impossible: 'impossible figure',
  failed_requests: 'requests failed',
  weighted: 'time per token weighted by tokens',
  outside_window: 'rates leave requests out',
};

function rowOfResult(source: string, result: ImportedResult, metrics: readonly Metric[]): Row {
  const { format, status, hardware, runtime, runtime_version, model, quantization, variant, depth, settings, flags } =
    result;
  const { prompt_tokens: prompt, output_tokens: output, context, concurrency, cache, offload } = result;
  const repetitions = result.repetitions.map(importedRepetition);
  const stated = ({ id, unit, direction }: Metric): Figure | undefined => {
    const summary = result.summaries[id];
    return (
      summary && {
        ...summary,
        unit,
        direction,
        supported: true,
        n: null,
        min: null,
        max: null,
        clock: null,
        drift: null,
        values: [],
      }
    );
  };
  const figures = collectFigures(metrics, (own) => figureOf(own, repetitions, new Set()) ?? stated(own), result.clock);
  const workload = joined([format, prompt && `${prompt} in`, output && `${output} out`, ...traitsOfLoad(result)], ', ');
  return rowOf(source, {
    ...{ imported: true, status, hardware, runtime, runtime_version, model, quantization, variant, depth, settings },
    case: result.case,
    prompt_tokens: totalOf([prompt, depth ?? 0]) ?? depth,
    pairing: result.role && source,
    conditions: { ...NO_CONDITIONS, ...knownTexts({ workload, context, concurrency, cache, offload }) },
    figures,
    confidence: IMPORTED,
    cautions: [
      ...new Set(flags.flatMap(({ code, message }) => (status === 'completed' ? (CAUTIONS[code] ?? []) : message))),
      ...figureCautions(figures),
    ],
  });
}

/** Where a file sets its cold results apart, the others are warm. */
function withCacheMarked(row: Row, hasColdResults: boolean): Row {
  const { cache } = row.conditions;
  const isCached =
    cache === 'warm' ||
    (cache === null && hasColdResults) ||
    (row.figures.cached_share?.value ?? 0) > COLD_CACHED_SHARE;
  return isCached ? { ...row, cold: {} } : row;
}

export function fromImport(
  imported: Import,
  path: string,
  verification: Verification | null,
  named: readonly string[] = [],
): SourceRows {
  const { id, source, results } = imported;
  const all = (read: (result: ImportedResult) => string | null): string | null =>
    joined([...new Set(results.map(read))], ', ');
  const metrics = comparedMetrics(named, LOAD_METRICS);
  const hasColdResults = results.some(({ cache }) => cache === 'cold');
  const flagged = results.filter(({ status }) => status === 'completed').flatMap(({ flags }) => flags);
  return {
    source: {
      id,
      path,
      kind: 'import',
      verification,
      facts: knownTexts({
        Format: all(({ format }) => format),
        Tested: all(({ tested_at }) => tested_at),
        Machine: all(({ hardware }) => hardware) ?? 'unknown',
        Runtime: all(({ runtime, runtime_version }) => joined([runtime, runtime_version])),
        Confidence: IMPORTED,
        'Source file': source.digest,
      }),
      checks: {},
      warnings: [...new Set(flagged.map(({ message }) => message))],
    },
    rows: results.map((result) => withCacheMarked(rowOfResult(id, result, metrics), hasColdResults)),
  };
}

/** A pair is two neighbours in the order of running. Arms that ran one after the other have none, or one. */
function pairsOf(baseline: ImportedResult, variant: ImportedResult, metric: string): TimedPair[] {
  const runs = [baseline, variant]
    .flatMap((arm) => measuredOf(arm.repetitions).map(({ order, values }) => ({ arm, order, value: values[metric] })))
    .sort((a, b) => a.order - b.order);
  return runs.flatMap((first, at) => {
    const second = runs[at + 1];
    if (at % 2 === 1 || !second || first.arm === second.arm) return [];
    const [a, b] = first.arm === baseline ? [first, second] : [second, first];
    if (a.value === undefined || b.value === undefined) return [];
    return { baseline: { order: a.order, value: a.value }, variant: { order: b.order, value: b.value } };
  });
}

/** The crossover analysis of an imported A/B. It is never stored, so it cannot be edited. */
export function judgeImport({ id, results }: Import): Judgement | undefined {
  const arms = results.filter(({ role }) => role !== null);
  const questions = groupBy(arms, (arm) => arm.case ?? '').flatMap((ofCase) => {
    const baseline = ofCase.find(({ role }) => role === 'baseline');
    const variants = ofCase.filter(({ role }) => role === 'variant');
    if (!baseline) return [];
    return variants.flatMap((variant) =>
      RATES.map((metric) => ({ variant, metric, pairs: pairsOf(baseline, variant, metric) })),
    );
  });
  if (questions.length === 0) return undefined;
  const family = questions.filter(({ pairs }) => pairs.length >= LEAST_PAIRS).length;
  const baseline = arms.find(({ role }) => role === 'baseline')?.variant ?? 'baseline';
  const comparisons = questions.map(({ variant, metric, pairs }) => {
    const { unit, direction } = METRICS[metric];
    const judged = judgePairs(pairs, { direction, margin: DEFAULT_MARGIN, level: levelFor(family) });
    return { variant: variant.variant ?? 'variant', axes: {}, case: variant.case, metric, unit, ...judged };
  });
  const design = { baseline, metric: 'decode_tokens_per_s', margin: DEFAULT_MARGIN, family, shard: null };
  return { id, imported: true, design, comparisons, accuracy: [], outputs: [] };
}
