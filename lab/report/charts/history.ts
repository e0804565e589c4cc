import * as Plot from '@observablehq/plot';
import { median } from 'simple-statistics';
import { signedPercent } from '../../base/phrases.ts';
import { metricIn } from '../compare/figures.ts';
import { shortName } from '../history/steps.ts';
import type { Timeline } from '../history/timelines.ts';
import { withoutControls } from '../plain-text.ts';
import { axisUnit, type Chart, colourOf, lineLayout, SOFT, subtitleOf, X_AXIS, Y_AXIS } from './figure.ts';

const LEAST_POINTS = 3;
const TICK_CHARACTERS = 10;

function chartOf(timeline: Timeline): Chart {
  const { metric, series, points, changes, direction } = timeline;
  const values = points.map(({ value }) => value);
  const { unit, divisor } = axisUnit(timeline.unit, Math.max(...values));
  const dots = values.map((y, x) => ({ x, y }));
  const starts = [0, ...changes.map(({ index }) => index)];
  const levels = starts.map((start, at) => {
    const end = starts[at + 1] ?? values.length;
    return { x1: start - 0.4, x2: end - 0.6, y: median(values.slice(start, end)) };
  });
  const steps = changes.map(({ index, ratio }) => ({
    x: index - 0.5,
    text: signedPercent(ratio - 1, 0),
    colour: direction === null ? SOFT : ratio > 1 === (direction === 'higher') ? 'var(--good)' : 'var(--bad)',
  }));
  const ticks = points.map(({ name, run_id, date }) => {
    const text = name === run_id ? date.slice(0, 10) : withoutControls(shortName(name));
    return text.length > TICK_CHARACTERS ? `${text.slice(0, TICK_CHARACTERS - 1)}…` : text;
  });
  return {
    title: metricIn([], metric).label,
    subtitle: `${subtitleOf(timeline, unit)}; ${series}`,
    options: (width) => ({
      ...lineLayout(width),
      marginTop: 24,
      x: {
        ...X_AXIS,
        inset: 20,
        label: 'results in order of date',
        ticks: dots.map(({ x }) => x).filter((x) => x % Math.ceil((dots.length * 110) / width) === 0),
        tickFormat: (x: number) => ticks[x] ?? '',
      },
      y: { ...Y_AXIS, zero: true, transform: (value: number) => value / divisor },
      marks: [
        Plot.ruleY(levels, { x1: 'x1', x2: 'x2', y: 'y', stroke: SOFT, strokeWidth: 1.5 }),
        Plot.ruleX(steps, { x: 'x', stroke: 'colour', strokeDasharray: '5 4' }),
        Plot.text(steps, { x: 'x', text: 'text', fill: 'colour', frameAnchor: 'top', dy: -16, fontWeight: 600 }),
        Plot.dot(dots, { x: 'x', y: 'y', r: 3, fill: colourOf(0) }),
      ],
    }),
  };
}

/** Those with a step come first. */
export function historyCharts(timelines: readonly Timeline[]): Chart[] {
  return timelines
    .filter(({ points }) => points.length >= LEAST_POINTS)
    .sort((a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length))
    .map(chartOf);
}
