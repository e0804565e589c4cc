import { groupBy } from '../../base/group.ts';
import { doubtAbout, isClearlyBetter } from '../compare/clear-lead.ts';
import { contrastOf } from '../compare/contrast.ts';
import { metricIn, metricName, RATES, SPEEDS } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { AXES, type Figure, type Row, testKey } from '../compare/row.ts';
import { testNamer } from '../labels.ts';
import { timesText, withUnit } from '../numbers.ts';
import { doubtsOn, spanText, type WeighedHeadline } from './headline.ts';

interface Place {
  row: ComparedRow;
  figure: Figure;
  label: string;
}

/** Of the rows that had one test, the best one that has a ratio to any other, and those others. */
interface Ranking {
  metric: string;
  /** The test in words, where the table has several. */
  test: string | null;
  first: Place;
  /** The next best, or else the first that the leader is not shown to be ahead of. */
  second: Place;
  third: Place | undefined;
  /** A row with a better figure, which measured something else. With one, the leader is not the highest. */
  above: Place | undefined;
  isClear: boolean;
  caveats: string[];
}

export interface RankingOptions {
  labels: Map<number, string>;
  /** What the rows are meant to differ in. */
  varied: readonly string[];
}

const LEAST_CASES_TO_SUM_UP = 3;
/** Past this many rows that compare with no other, a test has no ranking. */
const MOST_LEADERS = 16;

/** The same for runs that repeat one another. */
const setUpOf = (row: Row): string =>
  JSON.stringify([AXES.map((axis) => row[axis]), row.runtime_version, row.variant, row.point, row.settings, row.shown]);

function rankingOf(
  rows: ComparedRow[],
  metric: string,
  test: string | null,
  { labels, varied }: RankingOptions,
): Ranking[] {
  const sign = metricIn(rows, metric).direction === 'lower' ? 1 : -1;
  const places = rows
    .flatMap((row) => {
      const figure = row.figures[metric];
      return figure ? { row, figure, label: labels.get(row.id) ?? '' } : [];
    })
    .sort((a, b) => sign * (a.figure.value - b.figure.value));
  for (const [at, first] of places.slice(0, MOST_LEADERS).entries()) {
    const peers = places.slice(at + 1).filter(({ row }) => contrastOf(row, first.row, varied, metric).ratio !== null);
    // A configuration that ran several times leads only if each of its runs does.
    const setUp = setUpOf(first.row);
    const others = peers.filter(({ row }) => setUpOf(row) !== setUp);
    const rivals = others.length > 0 ? others : peers;
    const slowest = (others.length > 0 && peers.findLast(({ row }) => setUpOf(row) === setUp)) || first;
    const close = rivals.find((rival) => [first, slowest].some(({ row }) => !isClearlyBetter(row, rival.row, metric)));
    const second = close ?? rivals[0];
    if (!second) continue;
    const { caveats } = contrastOf(second.row, first.row, varied, metric);
    const third = close ? undefined : rivals[1];
    return [{ metric, test, first, second, third, above: at > 0 ? places[0] : undefined, isClear: !close, caveats }];
  }
  return [];
}

export function subjectOf(metric: string, { unit }: Pick<Figure, 'unit'>): string {
  return `${metricName(metric)}${unit === 'tokens/s' ? ' rate' : ''}`;
}

const bestOf = ({ metric, first }: Ranking): string =>
  `${first.figure.direction === 'lower' ? 'Lowest' : 'Highest'} ${subjectOf(metric, first.figure)}`;
const leadOf = ({ first, second }: Ranking): number => first.figure.value / second.figure.value;
const valueAt = ({ figure }: Place): string => withUnit(figure.value, figure.unit);

function headlineOf(ranking: Ranking): WeighedHeadline {
  const { metric, first, second, third, above, isClear, caveats } = ranking;
  const test = ranking.test ? ` (${ranking.test})` : '';
  const subject = subjectOf(metric, first.figure) + test;
  const rest = [
    third ? ` Next is ${third.label}, at ${valueAt(third)}.` : '',
    above ? ` The ${valueAt(above)} of ${above.label} cannot be set against these.` : '',
    caveats.length > 0 ? ` Caveats: ${caveats.join('; ')}.` : '',
    doubtsOn([first.row, second.row], metric),
  ].join('');
  const headline = (claim: string, support: string): WeighedHeadline => ({
    metric,
    isClear,
    claim,
    support: support + rest,
  });
  if (!isClear) {
    const doubt = doubtAbout([first.row, second.row], metric);
    return headline(
      `No clear lead in ${subject} between ${first.label} and ${second.label}`,
      `${valueAt(first)} against ${valueAt(second)} may be ${doubt}.`,
    );
  }
  if (above)
    return headline(
      `In ${subject}, ${first.label} is ahead of ${second.label}`,
      `${valueAt(first)} is ${timesText(leadOf(ranking))} its ${valueAt(second)}.`,
    );
  return headline(
    `${bestOf(ranking)}${test}: ${first.label}, at ${valueAt(first)}`,
    `That is ${timesText(leadOf(ranking))} the ${valueAt(second)} of ${second.label}.`,
  );
}

/** With many tests, the first of them is no answer. Who leads in most of them is. `tests` counts all that have the metric. */
function summaryOf(rankings: Ranking[], tests: number): WeighedHeadline | undefined {
  const clear = rankings.filter(({ isClear, above }) => isClear && !above);
  const [won] = groupBy(clear, ({ first }) => first.label).sort((a, b) => b.length - a.length);
  if (!won || won.length < 2 || won.length * 2 <= tests) return undefined;
  const { metric, first } = won[0];
  const doubts = doubtsOn(
    won.flatMap(({ first, second }) => [first.row, second.row]),
    metric,
  );
  const leads = spanText(won.map(leadOf), timesText);
  if (won.length === tests && won.every((own) => own.first.row.case === first.row.case)) {
    const figures = [won[0], ...won.slice(-1)].map((own) => `${valueAt(own.first)} at ${own.test}`).join(' and ');
    const [next, another] = new Set(won.map(({ second }) => second.label));
    const support = `${figures}, which is ${leads} ${another ? 'the next figure' : `that of ${next}`}.${doubts}`;
    return { metric, isClear: true, claim: `${bestOf(won[0])} at every depth: ${first.label}`, support };
  }
  if (tests < LEAST_CASES_TO_SUM_UP) return undefined;
  const others = [
    clear.length > won.length ? ` Another leads in ${clear.length - won.length}.` : '',
    tests > clear.length ? ` There is no clear lead in ${tests - clear.length}.` : '',
  ].join('');
  const claim = `${bestOf(won[0])}: ${first.label}, in ${won.length} of ${tests} cases`;
  return { metric, isClear: true, claim, support: `In those it has ${leads} the next figure.${others}${doubts}` };
}

/** For each metric, who leads. A superlative is used only where no row of the same test has a better figure. */
export function rankingHeadlines(rows: readonly ComparedRow[], options: RankingOptions): WeighedHeadline[] {
  const tests = groupBy(rows, testKey);
  const nameOf = testNamer(rows);
  const leading = [...new Set(rows.flatMap(({ metric }) => metric ?? []))].sort(
    (a, b) => SPEEDS.indexOf(a) - SPEEDS.indexOf(b),
  );
  return [...new Set([...leading, ...RATES])].flatMap((metric) => {
    const having = tests.filter((own) => own.some(({ figures }) => figures[metric]));
    const rankings = having.flatMap((own) =>
      rankingOf(own, metric, nameOf(own[0]) ?? (tests.length > 1 ? 'no case' : null), options),
    );
    const summary = summaryOf(rankings, having.length);
    return summary ?? rankings.map(headlineOf);
  });
}
