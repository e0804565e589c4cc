import * as Plot from '@observablehq/plot';
import { chunk } from 'simple-statistics';
import { METRICS, type MetricId } from '../../analysis/metrics.ts';
import { groupBy } from '../../base/group.ts';
import { REQUEST_SPEEDS } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { type DepthSeries, depthSeries } from '../depth-series.ts';
import { type Chart, lineLayout, MOST_SERIES, PAPER, subtitleOf, titleOf, X_AXIS, Y_AXIS } from './figure.ts';
import { legendOf, type Naming } from './naming.ts';

function tokensText(tokens: number): string {
  if (tokens > 0 && tokens % 1024 === 0) return `${tokens / 1024}k`;
  return tokens < 1000 ? String(Math.round(tokens)) : `${Number((tokens / 1000).toPrecision(tokens < 1e5 ? 2 : 3))}k`;
}

/** The depths that were measured, as far as their labels have room. */
function ticksOf(depths: number[], place: (depth: number) => number, width: number): number[] {
  const span = place(depths.at(-1) ?? 0) - place(depths[0] ?? 0);
  const ticks: number[] = [];
  for (const depth of depths) {
    const last = ticks.at(-1);
    if (last === undefined || ((place(depth) - place(last)) / span) * width > 48) ticks.push(depth);
  }
  return ticks;
}

function chartOf(series: DepthSeries[], metric: MetricId, naming: Naming): Chart {
  const legend = legendOf(
    series.map(({ label }) => label),
    naming,
  );
  const medians = series.flatMap(({ points }, z) =>
    points.flatMap(({ tokens, row }) => {
      const figure = row.figures[metric];
      return figure ? { ...figure, tokens, z, colour: legend[z]?.[1], imported: row.imported } : [];
    }),
  );
  const dots = medians.flatMap((median) =>
    median.values.length > 0 ? median.values.map((point) => ({ ...median, ...point })) : { ...median, excluded: false },
  );
  const depths = [...new Set(medians.map(({ tokens }) => tokens))].sort((a, b) => a - b);
  const constant = (depths.find((depth) => depth > 0) ?? 1) / 2;
  return {
    title: `${titleOf([], metric)} by depth`,
    subtitle:
      subtitleOf(METRICS[metric], METRICS[metric].unit) +
      (medians.some(({ imported }) => imported) ? '; imported, unverified' : ''),
    legend,
    options: (width) => ({
      ...lineLayout(width),
      x: {
        ...X_AXIS,
        type: 'symlog',
        constant,
        inset: 10,
        label: 'tokens of context',
        tickFormat: tokensText,
        ticks: ticksOf(depths, (depth) => Math.log1p(depth / constant), width),
      },
      y: { ...Y_AXIS, zero: true },
      marks: [
        Plot.line(medians, { x: 'tokens', y: 'value', z: 'z', stroke: 'colour', strokeWidth: 1.75 }),
        Plot.dot(dots, {
          x: 'tokens',
          y: 'value',
          r: 3,
          stroke: 'colour',
          strokeWidth: 1,
          fill: (dot) => (dot.excluded ? PAPER : dot.colour),
          fillOpacity: 0.55,
        }),
      ],
    }),
  };
}

/** Ours and each tool's have charts of their own, since their scales and their work are seldom alike. */
export function depthCharts(rows: readonly ComparedRow[], naming: Naming): Chart[] {
  return groupBy(rows, ({ conditions }) => conditions.workload?.split(/[ ,]/, 1)[0] ?? '').flatMap((own) =>
    REQUEST_SPEEDS.flatMap((metric) =>
      chunk(depthSeries(own, metric, naming.labels), MOST_SERIES).map((series) => chartOf(series, metric, naming)),
    ),
  );
}
