import * as Plot from '@observablehq/plot';
import { chunk } from 'simple-statistics';
import { joined, signedPercent } from '../../base/phrases.ts';
import { metricIn } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { groupByWork, workOf } from '../compare/row.ts';
import { axisUnit, type Chart, lineLayout, MOST_SERIES, PAPER, titleOf, X_AXIS, Y_AXIS } from './figure.ts';
import { legendOf, type Naming } from './naming.ts';

const LEAST_REPETITIONS = 3;

function chartOf(rows: ComparedRow[], metric: string, naming: Naming): Chart {
  const legend = legendOf(
    rows.map(({ id }) => naming.labels.get(id) ?? ''),
    naming,
  );
  const isInterleaved = rows.every(({ pairing }) => pairing !== null && pairing === rows[0]?.pairing);
  const points = rows.flatMap(({ figures: { [metric]: figure } }, z) =>
    (figure?.values ?? []).map((point) => ({ ...point, z, colour: legend[z]?.[1], drifts: figure?.drift?.drifting })),
  );
  const places = new Map(
    points
      .map(({ slot }) => slot)
      .sort((a, b) => a - b)
      .map((slot, at) => [slot, at + 1]),
  );
  const dots = points.map((point) => ({
    ...point,
    x: isInterleaved ? (places.get(point.slot) ?? 0) : point.repetition + 1,
  }));
  const { unit, divisor } = axisUnit(metricIn(rows, metric).unit, dots[0]?.value ?? 0);
  const channels = { x: 'x', y: 'value', z: 'z', stroke: 'colour' } as const;
  return {
    title: joined([`${titleOf(rows, metric)} in order`, rows[0] && workOf(rows[0])], ', ') ?? '',
    subtitle: unit + (rows.some(({ imported }) => imported) ? '; imported, unverified' : ''),
    legend: legend.map(([label, colour], z) => {
      const drift = rows[z]?.figures[metric]?.drift;
      return [drift?.drifting ? `${label}, drifts ${signedPercent(drift.change, 0)}` : label, colour];
    }),
    options: (width) => ({
      ...lineLayout(width),
      x: {
        ...X_AXIS,
        inset: 10,
        label: isInterleaved ? 'order of running' : 'repetition',
        ticks: Math.min(8, new Set(dots.map(({ x }) => x)).size - 1),
        tickFormat: (x: number) => (Number.isInteger(x) ? String(x) : ''),
      },
      y: { ...Y_AXIS, zero: true, transform: (value: number) => value / divisor },
      marks: [
        Plot.line(dots, { ...channels, strokeWidth: 1.25, strokeOpacity: 0.6 }),
        Plot.linearRegressionY(
          dots.filter(({ drifts, excluded }) => drifts && !excluded),
          { ...channels, ci: 0, strokeDasharray: '5 4' },
        ),
        Plot.dot(dots, { ...channels, r: 3, fill: (dot) => (dot.excluded ? PAPER : dot.colour) }),
      ],
    }),
  };
}

/** The work that drifts comes first. */
export function runOrderCharts(rows: readonly ComparedRow[], naming: Naming): Chart[] {
  const groups = groupByWork(rows);
  const parts = groups.flatMap((group) => {
    const metrics = new Set<string>([group[0].metric ?? [], groups.length <= 2 ? 'prefill_tokens_per_s' : []].flat());
    return [...metrics].flatMap((metric) => {
      const repeated = group.filter(
        ({ figures, pairing }) => (figures[metric]?.values.length ?? 0) >= (pairing ? 2 : LEAST_REPETITIONS),
      );
      return chunk(repeated, MOST_SERIES).map((own) => ({
        own,
        metric,
        drifts: own.some(({ figures }) => figures[metric]?.drift?.drifting),
      }));
    });
  });
  return parts
    .sort((a, b) => Number(b.drifts) - Number(a.drifts))
    .map(({ own, metric }) => chartOf(own, metric, naming));
}
