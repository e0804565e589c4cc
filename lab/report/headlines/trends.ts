import { METRICS } from '../../analysis/metrics.ts';
import { groupBy } from '../../base/group.ts';
import { percent } from '../../base/phrases.ts';
import { doubtAbout, isClearlyBetter } from '../compare/clear-lead.ts';
import type { Dimension } from '../compare/dimensions.ts';
import { RATES } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { depthSeries } from '../depth-series.ts';
import { timesText, withUnit } from '../numbers.ts';
import { doubtsOn, spanText, type WeighedHeadline } from './headline.ts';
import { subjectOf } from './ranking.ts';

/** What one value of an axis does against the baseline's, over all the pairs of rows that differ in nothing else. */
export function axisHeadlines(rows: readonly ComparedRow[], dimensions: readonly Dimension[]): WeighedHeadline[] {
  const byId = new Map(rows.map((row) => [row.id, row]));
  return dimensions.flatMap(({ name, read }) => {
    const pairs = rows.flatMap((row) => {
      const { baseline = null, ratio = null } = row.along[name] ?? {};
      const base = baseline === null ? undefined : byId.get(baseline);
      return base && ratio !== null && row.metric ? { row, base, ratio, metric: row.metric } : [];
    });
    return groupBy(pairs, ({ row, metric }) => `${metric} ${read(row)}`).flatMap((own): WeighedHeadline[] => {
      const { row, base, metric } = own[0];
      const ahead = own.filter((pair) => isClearlyBetter(pair.row, pair.base, metric));
      const behind = own.filter((pair) => isClearlyBetter(pair.base, pair.row, metric));
      const [won, lost] = ahead.length >= behind.length ? [ahead, behind] : [behind, ahead];
      if (own.length < 2 || won.length * 2 <= own.length) return [];
      const [winner, loser] = (won === ahead ? [row, base] : [base, row]).map((side) =>
        side.cell && Object.hasOwn(side.cell.axes, name) ? `${name}=${read(side)}` : read(side),
      );
      const ratios = won.map(({ ratio }) => (won === ahead ? ratio : 1 / ratio));
      const unclear = own.length - won.length - lost.length;
      const share =
        won.length === own.length
          ? own.length === 2
            ? 'both'
            : `all ${own.length}`
          : `${won.length} of ${own.length}`;
      const support = [
        `It has ${spanText(ratios, timesText)} the figure there, with all else equal.`,
        lost.length > 0 ? ` It is behind in ${lost.length}.` : '',
        unclear > 0 ? ` There is no clear lead in ${unclear}.` : '',
        doubtsOn(
          won.flatMap((pair) => [pair.row, pair.base]),
          metric,
        ),
      ].join('');
      const subject = subjectOf(metric, row.figures[metric] ?? { unit: '' });
      return [
        {
          metric,
          isClear: true,
          claim: `In ${subject}, ${winner} is ahead of ${loser} in ${share} comparisons`,
          support,
        },
      ];
    });
  });
}

/** How each rate changes from the shortest context to the longest, as far as the repetitions show it. */
export function depthHeadlines(rows: readonly ComparedRow[], labels: Map<number, string>): WeighedHeadline[] {
  return RATES.flatMap((metric): WeighedHeadline[] => {
    const series = depthSeries(
      rows.filter(({ figures }) => figures[metric]?.supported),
      metric,
      labels,
    );
    const all = series.flatMap(({ label, points }) => {
      const [near, far] = [points[0], points.at(-1)];
      const [from, to] = [near?.row.figures[metric], far?.row.figures[metric]];
      if (!near || !far || !from?.value || !to || from.clock !== to.clock) return [];
      const [start, end] = [near, far].map(({ tokens }) => Math.round(tokens).toLocaleString('en-US'));
      const trend = isClearlyBetter(near.row, far.row, metric)
        ? 'falls'
        : isClearlyBetter(far.row, near.row, metric)
          ? 'rises'
          : '';
      const figures = `${withUnit(from.value, from.unit)} to ${withUnit(to.value, to.unit)}`;
      const span = `from ${start} to ${end} tokens of context`;
      return { label, trend, span, figures, change: Math.abs(to.value / from.value - 1), ends: [near.row, far.row] };
    });
    const [alike] = groupBy(
      all.filter(({ trend }) => trend),
      ({ trend, span }) => trend + span,
    ).sort((a, b) => b.length - a.length);
    const { label: name } = METRICS[metric];
    if (!alike) {
      return all.slice(0, 1).map(({ span, figures, ends, label }) => ({
        metric,
        isClear: false,
        claim: `Nothing stands out in ${name.toLowerCase()} ${span}`,
        support: `The step from ${figures}${all.length > 1 ? `, for ${label},` : ''} may be ${doubtAbout(ends, metric)}.${doubtsOn(ends, metric)}`,
      }));
    }
    const { trend, span, figures, label } = alike[0];
    const whose =
      alike.length === all.length
        ? ''
        : alike.length === 1
          ? `, for ${label}`
          : `, in ${alike.length} of ${all.length} configurations`;
    const changes = spanText(
      alike.map(({ change }) => change),
      (change) => percent(change, 0),
    );
    const support = `From ${figures}, for ${label}.${doubtsOn(
      alike.flatMap(({ ends }) => ends),
      metric,
    )}`;
    return [{ metric, isClear: true, claim: `${name} ${trend} by ${changes} ${span}${whose}`, support }];
  });
}
