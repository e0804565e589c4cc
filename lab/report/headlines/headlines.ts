import { cellLabel } from '../../analysis/experiment.ts';
import { groupBy } from '../../base/group.ts';
import { capitalised, count, joined, signedPercent } from '../../base/phrases.ts';
import type { Comparison } from '../../record/generated/experiment.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { dimensionsOf } from '../compare/dimensions.ts';
import { metricName } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { completedRows, groupByWork, type Judgement, testKey } from '../compare/row.ts';
import { stepHeadlines } from '../history/steps.ts';
import { timelinesOf } from '../history/timelines.ts';
import { fullLabelsOf, labelsOf } from '../labels.ts';
import { loadGroupsOf } from '../load/curves.ts';
import { loadHeadline } from '../load/sheet.ts';
import { formatShare, withUnit } from '../numbers.ts';
import { doubtsOn, type Headline, unverified, type WeighedHeadline } from './headline.ts';
import { rankingHeadlines } from './ranking.ts';
import { axisHeadlines, depthHeadlines } from './trends.ts';

/** Headlines about what was varied that stand before those about depth. Any others follow them. */
const MOST_ANSWERS = 3;

function verdictHeadline({ design, imported }: Judgement, comparison: Comparison): Headline {
  const { verdict, ratio, interval, pairs, drift } = comparison;
  const [subject, metric] = [
    `“${cellLabel(comparison)}”`,
    joined([metricName(comparison.metric), comparison.case && `(${comparison.case})`]),
  ];
  const baseline = `“${design.baseline}”`;
  const claims = {
    better: `${subject} is better than ${baseline} in ${metric}`,
    worse: `${subject} is worse than ${baseline} in ${metric}`,
    equivalent: `${subject} and ${baseline} are equivalent in ${metric}`,
    inconclusive: `No clear difference between ${subject} and ${baseline} in ${metric}`,
    insufficient: `Too little evidence to judge ${subject} against ${baseline} in ${metric}`,
  };
  if (comparison.metric === 'success_rate') {
    const [after, before] = [comparison.variant_median, comparison.baseline_median].map((share) =>
      share === null ? 'unknown' : formatShare(share),
    );
    return { claim: claims[verdict], support: `The share of tasks right is ${after}, against ${before}.` };
  }
  const range = interval ? ` (${interval.map((end) => signedPercent(end - 1)).join(' to ')})` : '';
  const effect =
    ratio === null
      ? `There ${pairs === 1 ? 'is' : 'are'}`
      : `The estimate is ${signedPercent(ratio - 1)}${range}, from`;
  const drifted = drift?.drifting ? ` The machine drifted by ${signedPercent(drift.per_step)} a run.` : '';
  return {
    claim: claims[verdict],
    support: `${effect} ${count(pairs, 'interleaved pair')}.${drifted}${unverified(imported)}`,
  };
}

function plainHeadline(rows: ComparedRow[]): Headline {
  if (rows.some(({ quality }) => quality) && rows.every(({ figures }) => Object.keys(figures).length === 0))
    return {
      claim: `The quality of ${count(rows.length, 'file')}`,
      support: 'Name runs of the same weights too, to see it against speed.',
    };
  const [row] = rows;
  const figure = row?.metric && row.figures[row.metric];
  if (!row) return { claim: 'No result was completed', support: 'What was not run is not passed.' };
  if (rows.length > 1 || !row.metric || !figure) {
    const why = rows
      .find(({ differs }) => differs.length > 0)
      ?.differs.slice(0, 2)
      .join(', and ');
    const support = why
      ? `They measured different things, such as ${why}.`
      : 'No two of them can be set against each other.';
    return {
      claim: `${count(rows.length, 'result')}, described and not ranked`,
      support: support + unverified(rows.some(({ imported }) => imported)),
    };
  }
  if (!figure.supported) {
    const claim = `No ${metricName(row.metric)} figure to rely on`;
    return { claim, support: "The lab's clock contradicts the timings that the runtime stated." };
  }
  const basis =
    figure.n === null
      ? 'As its source states it'
      : figure.n === 1
        ? 'One repetition'
        : `The median of ${figure.n} repetitions`;
  return {
    claim: `${capitalised(metricName(row.metric))}: ${withUnit(figure.value, figure.unit)}`,
    support: `${basis}.${row.imported ? '' : ` Confidence is ${row.confidence}.`}${doubtsOn([{ ...row, confidence: null }], row.metric)}`,
  };
}

/** The leading metric answers first, with what is clear about it. Of what is not clear, one sentence for each metric is enough. */
function inOrder(headlines: WeighedHeadline[]): WeighedHeadline[] {
  const byMetric = groupBy(headlines, ({ metric }) => metric).map((own) => [
    ...own.filter(({ isClear }) => isClear),
    ...own.filter(({ isClear }) => !isClear).slice(0, 1),
  ]);
  const [first, ...rest] = [...byMetric.flatMap((own) => own.slice(0, 1)), ...byMetric.flatMap((own) => own.slice(1))];
  return first ? [first, ...rest.sort((a, b) => Number(b.isClear) - Number(a.isClear))] : [];
}

/** What the comparison shows, firmest first: verdicts, steps in time, what was varied, and then the effect of depth. */
export function headlinesOf({
  rows: all,
  judgements,
  by,
  vary,
  axes,
  load_tests,
}: ComparisonTable): [Headline, ...Headline[]] {
  const [ofLoad, ...furtherOfLoad] = loadGroupsOf(load_tests).map(loadHeadline);
  if (ofLoad && all.length === 0) return [ofLoad, ...furtherOfLoad];
  const rows = completedRows(all);
  const timelines = timelinesOf(rows, by);
  const steps = stepHeadlines(timelines);
  // Where all results are one thing at different times, its steps say more than which day was fastest.
  const isHistory =
    steps.length > 0 && new Set(timelines.map(({ series }) => series)).size === groupByWork(rows).length;
  const dimensions = dimensionsOf(rows);
  // With several axes, one that the user named is the question.
  const asked = axes.length === 0 ? dimensions.filter(({ name }) => name === vary) : [];
  const varied =
    asked.length > 0 ? [vary ?? ''] : [...new Set([...dimensions.map(({ name }) => name), ...(vary ? [vary] : [])])];
  const rankings = rankingHeadlines(rows, { labels: fullLabelsOf(rows), varied });
  const answers = isHistory
    ? []
    : inOrder([
        ...axisHeadlines(rows, asked),
        ...rankings,
        ...(asked.length > 0 ? [] : axisHeadlines(rows, dimensions)),
      ]);
  const firm = [
    ...judgements.flatMap((judgement) => judgement.comparisons.map((own) => verdictHeadline(judgement, own))),
    ...steps.slice(0, 2),
    ...answers.slice(0, MOST_ANSWERS),
  ];
  const trends = depthHeadlines(rows, labelsOf(rows));
  const isOnlyDepthVaried = new Set(rows.map(testKey)).size === rows.length;
  const found =
    firm.length === 0 && isOnlyDepthVaried
      ? trends
      : [...(firm.length > 0 ? firm : [plainHeadline(rows)]), ...trends.filter(({ isClear }) => isClear)];
  const [first = plainHeadline(rows), ...rest] = [...found, ...answers.slice(MOST_ANSWERS)].map(
    ({ claim, support }) => ({ claim, support }),
  );
  return [first, ...(ofLoad ? [ofLoad] : []), ...rest, ...furtherOfLoad];
}
