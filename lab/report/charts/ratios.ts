import * as Plot from '@observablehq/plot';
import { chunk } from 'simple-statistics';
import { cellLabel } from '../../analysis/experiment.ts';
import { joined, signedPercent } from '../../base/phrases.ts';
import { marginOf } from '../../record/design.ts';
import { metricName } from '../compare/figures.ts';
import type { Judgement } from '../compare/row.ts';
import { type Chart, rowCaptions, rowLayout, SOFT } from './figure.ts';

const MOST_ROWS = 12;
const COLOURS: Record<string, string> = { better: 'var(--good)', worse: 'var(--bad)', equivalent: 'var(--c0)' };

/** Each change with its interval, over the band inside which two arms are equivalent. */
export function ratioCharts({ comparisons, design }: Judgement): Chart[] {
  const effects = comparisons.flatMap((comparison) => {
    const { ratio, interval, verdict } = comparison;
    // Accuracy is judged on tasks, and has neither an interval nor a margin.
    if (ratio === null || comparison.metric === 'success_rate') return [];
    const [low = ratio, high = ratio] = interval ?? [];
    const name = joined([cellLabel(comparison), comparison.case, metricName(comparison.metric)], ' · ') ?? '';
    return {
      name,
      figure: `${signedPercent(ratio - 1)}, ${verdict}`,
      ratio,
      low,
      high,
      margin: marginOf(design, comparison.metric),
      colour: COLOURS[verdict] ?? SOFT,
    };
  });
  return chunk(effects, MOST_ROWS).map((part) => {
    const rows = part.map((effect, y) => ({ ...effect, y }));
    const band = { y1: ({ y }: { y: number }): number => y - 0.2, y2: ({ y }: { y: number }): number => y + 0.2 };
    return {
      title: 'Change',
      subtitle: `against ${design.baseline}, with its interval; the band is the margin of equivalence`,
      options: (width) => ({
        ...rowLayout(rows.length),
        x: {
          nice: true,
          inset: 20,
          ticks: Math.round(width / 100),
          tickSize: 4,
          label: null,
          tickFormat: (ratio: number) =>
            Math.abs(ratio - 1) < 1e-9 ? '0' : signedPercent(ratio - 1, 1).replace('.0', ''),
        },
        marks: [
          Plot.rect(rows, {
            ...band,
            x1: ({ margin }) => 1 - margin,
            x2: ({ margin }) => 1 + margin,
            fill: 'var(--line)',
          }),
          Plot.ruleX(rows, { ...band, x: () => 1, stroke: SOFT }),
          Plot.ruleY(rows, { y: 'y', x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 2.5 }),
          Plot.dot(rows, { x: 'ratio', y: 'y', r: 5, fill: 'colour' }),
          rowCaptions(rows, width),
        ],
      }),
    };
  });
}
