import { joined, percent } from '../../base/phrases.ts';
import type { Quality } from '../../record/generated/quality.ts';
import { knownTexts, NO_CONDITIONS, rowOf } from '../../report/compare/row.ts';
import { shortDigests } from '../../report/names.ts';
import { formatBytes, formatNumber } from '../../report/numbers.ts';
import { describeText, formatDivergence, modelLabel, shortLabels } from '../../report/quality.ts';
import { type Described, NOTHING, type Table } from '../result.ts';

export function describeQuality(quality: Quality): Described {
  const { id, record, analysis } = quality;
  const { reference, candidates, text, engine, harness } = record;
  const labels = shortLabels(record);
  const within = (low?: string | false | null, high?: string | false | null): string =>
    low && high ? ` (${low} to ${high})` : '';
  const table: Table = {
    title: `Against ${modelLabel(reference.model)}`,
    note: 'KL divergence is in nats, and lower is closer to the reference. Intervals are at 95%.',
    head: ['Weights', 'Size', 'Mean KL', 'Same top token', 'Perplexity', 'Digest'],
    rows: analysis.results.map(({ kl, same_top, same_top_interval: top, perplexity }, at) => {
      const { size_bytes, digest } = candidates[at]?.model ?? {};
      return [
        labels[at] ?? '',
        size_bytes ? formatBytes(size_bytes) : '–',
        formatDivergence(kl.mean) +
          within(kl.low !== null && formatDivergence(kl.low), kl.high !== null && formatDivergence(kl.high)),
        percent(same_top) + within(top && percent(top.low), top && percent(top.high)),
        formatNumber(perplexity),
        shortDigests(digest ?? '–'),
      ];
    }),
  };
  const rows = candidates.map(({ model }) =>
    rowOf(id, {
      ...{ model: model.name ?? model.ref, quantization: model.quantization, runtime: 'native' },
      date: new Date(record.started_at).toISOString(),
      conditions: { ...NO_CONDITIONS, weights: model.digest, workload: `quality on ${describeText(text)}` },
    }),
  );
  return {
    ...{ ...NOTHING, kind: 'quality', name: id, rows, tables: [table], quality },
    summaries: analysis.results.map(
      ({ kl }) => `KL ${formatDivergence(kl.mean)} against ${reference.model.quantization ?? 'its reference'}`,
    ),
    facts: knownTexts({
      Tested: record.started_at.slice(0, 10),
      Reference: joined([modelLabel(reference.model), reference.model.digest], ', '),
      'Its perplexity': formatNumber(analysis.reference.perplexity),
      Text: `${analysis.tokens.toLocaleString('en-US')} tokens of ${describeText(text)}`,
      'Scored by': joined(['aiglab engine', engine.version, engine.backend]),
      Harness: joined([harness.name, harness.version, harness.git_commit.value?.slice(0, 12)]),
    }),
    reproduce: `aiglab reproduce extracts/${id}${text.corpus === null ? ' --text FILE' : ''}`,
    isSynthetic: candidates.some(({ model }) => model.synthetic),
  };
}
