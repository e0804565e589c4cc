import * as Plot from '@observablehq/plot';
import { chunk } from 'simple-statistics';
import { PROCESS_SCOPE } from '../../analysis/memory.ts';
import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import { metricIn } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { type Source, workOf } from '../compare/row.ts';
import { axisUnit, type Chart, lineLayout, MOST_SERIES, X_AXIS, Y_AXIS } from './figure.ts';
import { legendOf, type Naming } from './naming.ts';

type Sample = [seconds: number, value: number];

const MOST_POINTS = 300;

/** Thinning keeps each stretch's peak, which is what the chart is read for. */
function thinned(samples: Sample[]): Sample[] {
  return chunk(samples, Math.ceil(samples.length / MOST_POINTS)).map((part) =>
    part.reduce((peak, next) => (next[1] > peak[1] ? next : peak)),
  );
}

function chartOf(kind: string, lines: { name: string; samples: Sample[] }[], naming: Naming): Chart {
  const metric = metricIn([], kind);
  const legend = legendOf(
    lines.map(({ name }) => name),
    naming,
  );
  const points = lines.flatMap(({ samples }, z) =>
    thinned(samples).map(([seconds, value]) => ({ seconds, value, z, colour: legend[z]?.[1] })),
  );
  const { unit, divisor } = axisUnit(metric.unit, Math.max(...points.map(({ value }) => value)));
  return {
    title: metric.label.replace(/^(Peak|Mean) (.)/, (_, __, letter: string) => letter.toUpperCase()),
    subtitle: unit,
    legend,
    options: (width) => ({
      ...lineLayout(width),
      x: { ...X_AXIS, zero: true, label: 'seconds of running', ticks: Math.round(width / 90) },
      y: { ...Y_AXIS, zero: true, transform: (value: number) => value / divisor },
      marks: [Plot.line(points, { x: 'seconds', y: 'value', z: 'z', stroke: 'colour', strokeWidth: 1.75 })],
    }),
  };
}

export function sampleCharts(rows: readonly ComparedRow[], sources: readonly Source[], naming: Naming): Chart[] {
  const firstRows = new Map(rows.toReversed().map((row) => [row.source, row]));
  const lines = sources.flatMap(({ id, series = {} }) => {
    const row = firstRows.get(id);
    const name = row && joined([naming.labels.get(row.id), workOf({ ...row, case: null })], ' · ');
    return Object.entries(series).flatMap(([kind, samples]) => {
      const scope = row?.figures[kind]?.scope ?? PROCESS_SCOPE;
      const scoped = scope === PROCESS_SCOPE ? name : joined([name, scope], ' · ');
      return scoped && samples.length > 1 ? { kind, name: scoped, samples } : [];
    });
  });
  return groupBy(lines, ({ kind }) => kind).flatMap((own) =>
    chunk(own, MOST_SERIES).map((part) => chartOf(own[0].kind, part, naming)),
  );
}
