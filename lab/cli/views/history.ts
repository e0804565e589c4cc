import { LEAST_VALUES } from '../../analysis/statistics/change-points.ts';
import { groupBy } from '../../base/group.ts';
import { count } from '../../base/phrases.ts';
import { metricName } from '../../report/compare/figures.ts';
import { shortName, stepHeadlines } from '../../report/history/steps.ts';
import type { Timeline } from '../../report/history/timelines.ts';
import { withUnit } from '../../report/numbers.ts';
import { table } from '../table.ts';
import { prose, styled } from '../terminal.ts';
import { labelled } from './labelled.ts';

const BARS = '▁▂▃▄▅▆▇█';
const MOST_BARS = 40;
/** A line spans at least this share of its greatest value, so that a steady series looks steady. */
const LEAST_SPAN = 0.3;

function sparkline({ points, changes }: Timeline): string {
  const first = Math.max(0, points.length - MOST_BARS);
  const values = points.slice(first).map(({ value }) => value);
  const top = Math.max(...values);
  const span = Math.max(top - Math.min(...values), LEAST_SPAN * Math.abs(top)) || 1;
  const bars = values.map((value, at) => {
    const step = changes.some(({ index }) => index === first + at) ? '|' : '';
    return step + BARS[Math.round((1 - (top - value) / span) * (BARS.length - 1))];
  });
  return (first > 0 ? '…' : '') + bars.join('');
}

function seriesView(timelines: [Timeline, ...Timeline[]]): string {
  const [{ series, points }] = timelines.toSorted((a, b) => b.points.length - a.points.length) as [Timeline];
  const ends = [points[0], points.at(-1)].map((own) => own && `${shortName(own.name)} (${own.date.slice(0, 10)})`);
  const rows = timelines.map((own) => [
    metricName(own.metric),
    sparkline(own),
    ...[own.points[0], own.points.at(-1)].map((point) => (point ? withUnit(point.value, own.unit) : '')),
  ]);
  return [
    prose(series),
    prose(`${count(points.length, 'result')}, ${points.length > 1 ? `from ${ends.join(' to ')}` : ends[0]}`),
    table([['metric', 'over time', 'first', 'latest'], ...rows], { indent: '  ', headings: 1, rightAligned: [2, 3] }),
    ...stepHeadlines(timelines).flatMap(({ claim, support }) => labelled('Step', [`${claim}. ${support}`])),
  ].join('\n');
}

export function historyView(timelines: Timeline[]): string {
  const [first, ...more] = stepHeadlines(timelines);
  const canTell = timelines.some(({ points }) => points.length >= LEAST_VALUES);
  const none = canTell
    ? 'No step stands out from the noise'
    : `Too few results to find a step: that takes ${LEAST_VALUES} of the same work`;
  const answer = first ? `${first.claim}${more.length > 0 ? `, and ${count(more.length, 'more step')}` : ''}` : none;
  return [styled('bold', prose(answer)), ...groupBy(timelines, ({ series }) => series).map(seriesView)].join('\n\n');
}
