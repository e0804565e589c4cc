import * as Plot from '@observablehq/plot';
import { chunk } from 'simple-statistics';
import { LATENCIES } from '../../analysis/latencies.ts';
import type { StepFigures } from '../../record/generated/load.ts';
import type { LoadCurve, LoadGroup } from '../load/curves.ts';
import { judgedPercentile, pointsOf } from '../load/sheet.ts';
import { type Chart, colourOf, lineLayout, MOST_SERIES, PAPER, SOFT, X_AXIS, Y_AXIS } from './figure.ts';

/** Round values that enclose these, for a logarithmic axis: 1, 2 and 5 times the powers of ten, or fewer if the span is wide. */
function logTicks(values: readonly number[]): number[] {
  const [least, most] = [Math.min(...values) / 1.05, Math.max(...values) * 1.05];
  const multiples = most / least > 300 ? [1] : most / least > 30 ? [1, 3] : [1, 2, 5];
  const all = Array.from({ length: 14 }, (_, at) => multiples.map((multiple) => multiple * 10 ** (at - 4))).flat();
  return all.slice(
    Math.max(
      0,
      all.findLastIndex((tick) => tick <= least),
    ),
    all.findIndex((tick) => tick >= most) + 1 || undefined,
  );
}

function chartOf(curves: LoadCurve[], { key, objective, label }: (typeof LATENCIES)[number]): Chart[] {
  const [first] = curves;
  if (!first) return [];
  const [percentile, limit] = [judgedPercentile(first), first.slo[objective]];
  const isDoubtful = (step: StepFigures): boolean =>
    step.verdict === 'lab_limited' || [...step[key].unsupported, ...step[key].at_least].includes(percentile);
  const dots = curves.flatMap((curve, z) =>
    pointsOf(curve).flatMap((step) => {
      const [x, y] = [step.requests_per_s, step[key][percentile]];
      return step.verdict === 'invalid' || x === null || !y
        ? []
        : { x, y, z, colour: colourOf(z), isHollow: isDoubtful(step) };
    }),
  );
  if (dots.length === 0) return [];
  const ticks = logTicks([...dots.map(({ y }) => y), ...(limit ? [limit] : [])]);
  const limits = limit ? [limit] : [];
  const chart: Chart = {
    title: `${label} against throughput`,
    subtitle: `${percentile}, ms, lower is better`,
    legend: curves.map((curve, at) => [curve.label, colourOf(at)]),
    options: (width) => ({
      ...lineLayout(width),
      x: { ...X_AXIS, label: 'requests served a second', zero: true, nice: true, ticks: 5 },
      y: { ...Y_AXIS, type: 'log', nice: false, domain: [ticks[0], ticks.at(-1)], ticks },
      marks: [
        Plot.ruleY(limits, { stroke: SOFT, strokeDasharray: '4 3' }),
        Plot.text(limits, { y: (ms) => ms, text: () => 'objective', frameAnchor: 'left', dx: 4, dy: -8, fill: SOFT }),
        Plot.line(dots, { x: 'x', y: 'y', z: 'z', stroke: 'colour', strokeWidth: 1.75 }),
        Plot.dot(dots, {
          x: 'x',
          y: 'y',
          r: 3.5,
          stroke: 'colour',
          strokeWidth: 1.25,
          fill: (dot) => (dot.isHollow ? PAPER : dot.colour),
        }),
      ],
    }),
  };
  return [chart];
}

/** First token and time per token, and the whole request where it has an objective. */
export function loadCharts({ curves }: LoadGroup): Chart[] {
  const shown = LATENCIES.filter(({ objective }) => objective !== 'e2e' || curves[0].slo.e2e !== undefined);
  return chunk(curves, MOST_SERIES).flatMap((own) => shown.flatMap((latency) => chartOf(own, latency)));
}
