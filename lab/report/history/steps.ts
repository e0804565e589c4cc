import { percent } from '../../base/phrases.ts';
import { fieldTitle } from '../compare/fields.ts';
import { metricName } from '../compare/figures.ts';
import type { Headline } from '../headlines/headline.ts';
import { shortDigests } from '../names.ts';
import { withUnit } from '../numbers.ts';
import type { Change, Timeline } from './timelines.ts';

/** A commit by its first digits, and a run by its time and its last ones. */
export function shortName(name: string): string {
  return name.replace(/^([0-9a-f]{10})[0-9a-f]{30,54}$/, '$1').replace(/^(\d{8}T\d{6}Z)-.+-([0-9a-f]{8})$/, '$1…$2');
}

function headlineOf(change: Change, { unit, points }: Timeline): Headline {
  const { metric, ratio, before, after, before_median, after_median, date, series, also_changed, index } = change;
  const name = metricName(metric).replace(/^[a-z](?!\w*_)/, (letter) => letter.toUpperCase());
  const others = also_changed.map(({ field, ...own }) => {
    const [from, to] = [own.before, own.after].map((value) => shortName(shortDigests(value ?? 'unknown')));
    return `${fieldTitle(field)} from ${from} to ${to}`;
  });
  const cautions = [...new Set(points.slice(index - 1, index + 1).flatMap((point) => point.cautions))];
  const support = [
    `From ${withUnit(before_median, unit)} to ${withUnit(after_median, unit)} on ${date.slice(0, 10)}, for ${series}.`,
    others.length > 0 ? `Also changed: ${others.join('; ')}.` : 'Nothing else on record changed there.',
    ...(cautions.length > 0 ? [`Note: ${cautions.join('; ')}.`] : []),
  ];
  return {
    claim: `${name} ${ratio < 1 ? 'fell' : 'rose'} by ${percent(Math.abs(ratio - 1), 0)} between ${shortName(before)} and ${shortName(after)}`,
    support: support.join(' '),
  };
}

export function stepHeadlines(timelines: readonly Timeline[]): Headline[] {
  return timelines.flatMap((timeline) => timeline.changes.map((change) => headlineOf(change, timeline)));
}
