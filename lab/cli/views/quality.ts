import { count, percent, signedPercent } from '../../base/phrases.ts';
import type { Interval, Quality, QualityComparison, QualityFigures } from '../../record/generated/quality.ts';
import { formatBytes, formatNumber } from '../../report/numbers.ts';
import { describeText, formatDivergence, modelLabel, shortLabels } from '../../report/quality.ts';
import { table } from '../table.ts';
import { prose } from '../terminal.ts';

type Ends = { low: number | null; high: number | null } | Interval;

const VERDICTS: Record<QualityComparison['verdict'], string> = {
  closer: 'closer to the reference',
  further: 'further from the reference',
  same: 'the same',
  undecided: 'cannot tell',
};

function range(ends: Ends, format: (value: number) => string): string {
  return ends && ends.low !== null && ends.high !== null ? `${format(ends.low)} to ${format(ends.high)}` : '';
}

const change = (ratio: number): string => signedPercent(ratio - 1);

/** Two lines for each model: its figures, and their intervals below them. */
function figureRows(label: string, bytes: number | null, figures: QualityFigures): string[][] {
  const { kl, same_top, same_top_interval, perplexity, perplexity_ratio: ratio } = figures;
  const tail = kl.p99 === null ? 'unknown' : formatDivergence(kl.p99);
  const size = bytes === null ? '' : formatBytes(bytes);
  const intervals = [
    range(kl, formatDivergence),
    range(kl.p99_interval, formatDivergence),
    range(same_top_interval, percent),
    range(ratio, change),
  ];
  return [
    [
      label,
      size,
      formatDivergence(kl.mean),
      tail,
      percent(same_top),
      `${formatNumber(perplexity)} (${change(ratio.mean)})`,
    ],
    ...(intervals.some(Boolean) ? [['', '', ...intervals]] : []),
  ];
}

function kindsTable({ analysis: { results } }: Quality, labels: string[]): string[] {
  const kinds = results[0]?.kinds.map(({ kind }) => kind) ?? [];
  const rows = results.map((own, at) => [labels[at] ?? '', ...own.kinds.map(({ kl }) => formatDivergence(kl.mean))]);
  return kinds.length > 1 ? ['', table([['Mean KL by kind', ...kinds], ...rows], { headings: 1 })] : [];
}

/** Neighbours by mean KL, since those are the pairs between which one chooses. The file has every pair. */
function pairsTable({ analysis: { results, comparisons } }: Quality, labels: string[]): string[] {
  const order = [...results.keys()].sort((a, b) => (results[a]?.kl.mean ?? 0) - (results[b]?.kl.mean ?? 0));
  const rows = comparisons
    .filter(({ baseline, candidate }) => Math.abs(order.indexOf(baseline) - order.indexOf(candidate)) === 1)
    .map(({ baseline, candidate, kl_ratio: ratio, verdict }) => [
      `${labels[candidate]} against ${labels[baseline]}`,
      ratio ? formatNumber(ratio.mean) : '',
      range(ratio, formatNumber),
      VERDICTS[verdict],
    ]);
  return rows.length > 0 ? ['', table([['Paired', 'KL ratio', 'interval', ''], ...rows], { headings: 1 })] : [];
}

/** `given` are the models as the user named them, which tell apart those whose public names are the same. */
export function qualityView(quality: Quality, given: readonly string[] = []): string {
  const { record, analysis } = quality;
  const { reference, candidates, documents, text } = record;
  const labels = shortLabels(record, given);
  const units = count(documents.length, text.corpus === null ? 'part' : 'document');
  const rows = analysis.results.flatMap((figures, at) =>
    figureRows(labels[at] ?? '', candidates[at]?.model.size_bytes ?? null, figures),
  );
  return [
    prose(`Against ${modelLabel(reference.model)}, whose perplexity is ${formatNumber(analysis.reference.perplexity)}`),
    prose(`${analysis.tokens.toLocaleString('en-US')} tokens in ${units} of ${describeText(text)}`),
    '',
    table([['', 'size', 'mean KL', '99th percentile', 'same top token', 'perplexity'], ...rows], { headings: 1 }),
    ...kindsTable(quality, labels),
    ...pairsTable(quality, labels),
    '',
    prose('KL is in nats, and lower is closer to the reference. Intervals are at 95%, over documents.'),
  ].join('\n');
}
