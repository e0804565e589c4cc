import { cellLabel } from '../analysis/experiment.ts';
import { METRICS, type MetricId } from '../analysis/metrics.ts';
import { count, percent, signedPercent } from '../analysis/phrases.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { metricName, SPEEDS } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { BUSY_HOST, type Figure, type Judgement, joined, workOf } from '../compare/row.ts';
import type { Comparison } from '../format/generated/experiment.ts';
import { groupBy } from '../format/group.ts';
import { timesText } from './columns.ts';
import { completedRows, labelsOf } from './labels.ts';
import { withUnit } from './numbers.ts';
import { depthSeries } from './series.ts';

/** A short claim, and the figures that it rests on. */
export interface Finding {
  claim: string;
  support: string;
}

type Labels = Map<number, string>;

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
const unverified = (isImported: boolean): string => (isImported ? ' Imported, unverified.' : '');

function doubtsOn(rows: ComparedRow[]): string {
  const isLow = rows.some(({ confidence }) => confidence?.startsWith('low'));
  return (isLow ? ' Confidence is low.' : '') + unverified(rows.some(({ imported }) => imported));
}

function verdictFinding({ design, imported }: Judgement, comparison: Comparison): Finding {
  const { verdict, ratio, interval, pairs, drift } = comparison;
  const [subject, metric] = [
    cellLabel(comparison),
    joined([metricName(comparison.metric), comparison.case && `(${comparison.case})`]),
  ];
  const claims = {
    better: `${subject} is better than ${design.baseline} in ${metric}`,
    worse: `${subject} is worse than ${design.baseline} in ${metric}`,
    equivalent: `${subject} and ${design.baseline} are equivalent in ${metric}`,
    inconclusive: `No clear difference between ${subject} and ${design.baseline} in ${metric}`,
    insufficient: `Too few pairs to judge ${subject} against ${design.baseline} in ${metric}`,
  };
  if (comparison.metric === 'success_rate') {
    const [after, before] = [comparison.variant_median, comparison.baseline_median].map((share) =>
      share === null ? 'unknown' : percent(share, 0),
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

/** Under three repetitions there is no spread to go by, and separate runs often differ by this much. */
const UNSPREAD_MARGIN = 0.05;

function rangeOf({ value, n, min, max, stdev }: Figure): [low: number, high: number] {
  const reach = n === null && stdev !== null ? 2 * stdev : (n ?? 0) < 3 ? UNSPREAD_MARGIN * value : 0;
  return [Math.min(min ?? value, value - reach), Math.max(max ?? value, value + reach)];
}

function areClose(a: Figure, b: Figure): boolean {
  const [[lowA, highA], [lowB, highB]] = [rangeOf(a), rangeOf(b)];
  return lowA <= highB && lowB <= highA;
}

/** Among a baseline and the rows that have a ratio to it. No other row is ranked. */
function rankFinding(peers: ComparedRow[], metric: MetricId, labels: Labels): Finding[] {
  const { unit, direction } = METRICS[metric];
  const ranked = peers
    .flatMap((row) => {
      const figure = row.figures[metric];
      return figure ? { row, figure, label: labels.get(row.id) } : [];
    })
    .sort((a, b) => (direction === 'lower' ? 1 : -1) * (a.figure.value - b.figure.value));
  const [first, second] = ranked;
  if (!first || !second) return [];
  const work = workOf(first.row);
  const subject = `${metricName(metric)}${unit === 'tokens/s' ? ' rate' : ''}${work ? ` (${work})` : ''}`;
  const at = ({ figure }: typeof first): string => withUnit(figure.value, unit);
  const third = ranked[2] ? ` Next is ${ranked[2].label}, at ${at(ranked[2])}.` : '';
  const caveats = [...new Set([first, second].flatMap(({ row }) => row.caveats))];
  const doubts = (caveats.length > 0 ? ` Caveats: ${caveats.join('; ')}.` : '') + doubtsOn([first.row, second.row]);
  const isBusy = [first, second].some(({ row }) => row.cautions.includes(BUSY_HOST));
  if (isBusy || areClose(first.figure, second.figure)) {
    const claim = `No clear lead in ${subject} between ${first.label} and ${second.label}`;
    return [
      {
        claim,
        support: `${at(first)} against ${at(second)} may be ${isBusy ? 'the work of a busy host' : 'noise'}.${third}${doubts}`,
      },
    ];
  }
  return [
    {
      claim: `${direction === 'lower' ? 'Lowest' : 'Highest'} ${subject}: ${first.label}, at ${at(first)}`,
      support: `That is ${timesText(first.figure.value / second.figure.value)} the ${at(second)} of ${second.label}.${third}${doubts}`,
    },
  ];
}

function depthFindings(rows: ComparedRow[], labels: Labels): Finding[] {
  return SPEEDS.slice(0, 2).flatMap((metric) =>
    depthSeries(rows, metric, labels)
      .slice(0, 1)
      .flatMap(({ label, points }) => {
        const [near, far] = [points[0], points.at(-1)];
        const [from, to] = [near?.row.figures[metric]?.value, far?.row.figures[metric]?.value];
        if (!near || !far || !from || !to) return [];
        const [start, end] = [near, far].map(({ tokens }) => Math.round(tokens).toLocaleString('en-US'));
        return {
          claim: `${METRICS[metric].label} changes by ${signedPercent(to / from - 1, 0)} from ${start} to ${end} tokens of context`,
          support: `From ${withUnit(from, 'tokens/s')} to ${withUnit(to, 'tokens/s')}, for ${label}.${doubtsOn([near.row, far.row])}`,
        };
      }),
  );
}

function plainFinding(rows: ComparedRow[]): Finding {
  const [row] = rows;
  const figure = row?.metric && row.figures[row.metric];
  if (!row) return { claim: 'No result was completed', support: 'What was not run is not passed.' };
  if (rows.length > 1 || !row.metric || !figure) {
    const why = rows.find(({ differs }) => differs.length > 0)?.differs.join(', ');
    const support = why
      ? `They measured different things, such as ${why}.`
      : 'No two of them can be set against each other.';
    return {
      claim: `${count(rows.length, 'result')}, described and not ranked`,
      support: support + unverified(rows.some(({ imported }) => imported)),
    };
  }
  const basis =
    figure.n === null
      ? 'As its source states it'
      : figure.n === 1
        ? 'One repetition'
        : `The median of ${figure.n} repetitions`;
  return {
    claim: `${capitalised(metricName(row.metric))}: ${withUnit(figure.value, METRICS[row.metric].unit)}`,
    support: `${basis}.${row.imported ? unverified(true) : ` Confidence is ${row.confidence}.`}`,
  };
}

/** What the comparison shows, firmest first: verdicts, then rankings of like with like, then trends. */
export function findingsOf({ rows: all, judgements }: ComparisonTable): [Finding, ...Finding[]] {
  const rows = completedRows(all);
  const labels = labelsOf(rows);
  const ranked = rows.filter(({ id, baseline, ratio }) => ratio !== null || baseline === id);
  const groups = groupBy(ranked, ({ baseline }) => String(baseline)).filter((peers) => peers.length > 1);
  const place = ([{ metric }]: [ComparedRow, ...ComparedRow[]]): number => (metric ? SPEEDS.indexOf(metric) : 0);
  const rankings = groups
    .sort((a, b) => place(a) - place(b))
    .flatMap((peers) => {
      const isShared = (id: MetricId): boolean =>
        peers.every((row) => row.baseline === row.id || row.ratios[id] !== undefined);
      const also = groups.length === 1 ? SPEEDS.slice(0, 2).filter(isShared) : [];
      return [...new Set([peers[0].metric ?? [], also].flat())].flatMap((metric) => rankFinding(peers, metric, labels));
    });
  const [first = plainFinding(rows), ...rest] = [
    ...judgements.flatMap((judgement) => judgement.comparisons.map((own) => verdictFinding(judgement, own))),
    ...rankings.slice(0, 2),
    ...depthFindings(rows, labels),
    ...rankings.slice(2),
  ];
  return [first, ...rest];
}
