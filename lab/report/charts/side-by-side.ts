import * as Plot from '@observablehq/plot';
import { chunk } from 'simple-statistics';
import { builtInMetric } from '../../analysis/metrics.ts';
import { maximumOf } from '../../analysis/statistics/describe.ts';
import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import { figureText } from '../columns.ts';
import { COMPARED_METRICS, metricIn, REQUEST_SPEEDS } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { groupByWork, workOf } from '../compare/row.ts';
import { formatShare, timesText } from '../numbers.ts';
import { axisUnit, type Chart, PAPER, rowCaptions, rowLayout, SOFT, subtitleOf, titleOf } from './figure.ts';
import type { Naming } from './naming.ts';

const MOST_ROWS = 12;
/** Charts of one metric share a scale, unless that would shrink one by more than this. */
const MOST_SHRINKING = 5;

function captionOf(row: ComparedRow, metric: string, isRanked: boolean): string {
  // A row's ratio of first tokens is that of its cache hits.
  const ratio = isRanked && !(metric === 'ttft_ms' && row.cold) ? row.ratios[metric] : undefined;
  const remark = isRanked && row.differs.length > 0 ? 'not comparable' : ratio !== undefined && timesText(ratio);
  return joined([figureText(row, metric), remark && `(${remark})`]) ?? '';
}

function qualifiersOf({ figures: { cached_share }, cold, imported }: ComparedRow, metric: string): string[] {
  const share = cached_share ? cached_share.value > 0 && `${formatShare(cached_share.value)} cached` : 'cache unknown';
  const cache = metric === 'ttft_ms' && (cold ? 'uncached requests' : share);
  return [cache, imported && 'unverified'].filter((own) => own !== false);
}

function greatestOf(rows: readonly ComparedRow[], metric: string): number {
  const figures = rows.flatMap(({ figures }) => figures[metric] ?? []);
  return (
    maximumOf(
      figures.flatMap(({ value, n, stdev, values }) => [
        value + (n === null ? (stdev ?? 0) : 0),
        ...values.map((point) => point.value),
      ]),
    ) ?? 0
  );
}

function chartOf(
  rows: ComparedRow[],
  metric: string,
  { labels, colours }: Naming,
  work: string | null | undefined,
  overall: number,
): Chart {
  const isOneWork = work !== undefined;
  const hasOneName = new Set(rows.map(({ id }) => labels.get(id))).size === 1;
  const strips = rows.flatMap((row, y) => {
    const figure = row.figures[metric];
    const label = labels.get(row.id) ?? '';
    const name = (isOneWork ? label : joined([workOf(row), !hasOneName && label], ' · ')) ?? label;
    const colour = isOneWork && row.differs.length > 0 ? SOFT : colours.get(label);
    return figure
      ? {
          ...figure,
          y,
          colour,
          name: [name, ...qualifiersOf(row, metric)].join(' · '),
          figure: captionOf(row, metric, isOneWork),
        }
      : [];
  });
  const dots = strips.flatMap(({ y, colour, values }) => values.map((point) => ({ ...point, y, colour })));
  const own = greatestOf(rows, metric);
  const reach = own * MOST_SHRINKING > overall ? overall : own;
  const { unit, divisor } = axisUnit(metricIn(rows, metric).unit, reach);
  const spreads = strips.flatMap(({ n, value, stdev, ...rest }) =>
    n === null && stdev !== null ? { ...rest, low: Math.max(0, value - stdev), high: value + stdev } : [],
  );
  return {
    title: joined([titleOf(rows, metric), work], ', ') ?? '',
    subtitle: subtitleOf(metricIn(rows, metric), unit),
    options: (width) => ({
      ...rowLayout(strips.length),
      x: {
        domain: [0, reach / divisor],
        nice: true,
        ticks: Math.round(width / 100),
        tickSize: 4,
        label: null,
        insetRight: 12,
        transform: (value: number) => value / divisor,
      },
      marks: [
        Plot.ruleY(strips, { y: 'y', x1: 0, x2: 'value', stroke: 'colour', strokeWidth: 14, strokeOpacity: 0.2 }),
        Plot.ruleY(spreads, { y: 'y', x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 2 }),
        Plot.dot(dots, {
          x: 'value',
          y: 'y',
          r: 3.5,
          stroke: 'colour',
          strokeWidth: 1.2,
          fill: (dot) => (dot.excluded ? PAPER : dot.colour),
          fillOpacity: 0.55,
        }),
        Plot.ruleX(strips, { x: 'value', y1: ({ y }) => y - 0.19, y2: ({ y }) => y + 0.19, strokeWidth: 2 }),
        rowCaptions(strips, width),
      ],
    }),
  };
}

/** A chart for each piece of work that several rows did, and then the rows that stand alone. */
export function sideBySideCharts(rows: readonly ComparedRow[], naming: Naming): Chart[] {
  const groups = groupByWork(rows);
  const shared = groups.filter((group) => group.length > 1);
  const alone = groupBy(groups.filter((group) => group.length === 1).flat(), ({ metric }) => String(metric));
  const hasRoom = shared.length + alone.length <= 2;
  const metricsInUse = new Set(rows.flatMap(({ figures }) => Object.keys(figures)));
  const overall = new Map([...metricsInUse].map((metric) => [metric, greatestOf(rows, metric)]));
  const chartsOf = (own: [ComparedRow, ...ComparedRow[]], work?: string | null): Chart[] => {
    const having = (metric: string): ComparedRow[] => own.filter(({ figures }) => figures[metric]);
    // One chart for each kind of sampled quantity is enough, and the table has the others.
    const sampled = COMPARED_METRICS.filter((metric) => builtInMetric(metric)?.series && having(metric).length > 0);
    const kinds = groupBy(sampled, (metric) => metricIn(own, metric).unit).map(([first]) => first);
    const metrics = new Set([own[0].metric ?? [], hasRoom ? [...REQUEST_SPEEDS, ...kinds] : []].flat());
    return [...metrics].flatMap((metric) =>
      chunk(having(metric), MOST_ROWS).map((part) => chartOf(part, metric, naming, work, overall.get(metric) ?? 0)),
    );
  };
  return [...shared.flatMap((group) => chartsOf(group, workOf(group[0]))), ...alone.flatMap((own) => chartsOf(own))];
}
