import { withColdFigures } from '../compare/cold.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { completedRows } from '../compare/row.ts';
import { timelinesOf } from '../history/timelines.ts';
import { loadGroupsOf } from '../load/curves.ts';
import { depthCharts } from './depth.ts';
import type { Chart } from './figure.ts';
import { historyCharts } from './history.ts';
import { loadCharts } from './load.ts';
import type { Naming } from './naming.ts';
import { ratioCharts } from './ratios.ts';
import { runOrderCharts } from './run-order.ts';
import { sampleCharts } from './samples.ts';
import { sideBySideCharts } from './side-by-side.ts';
import { tradeOffCharts } from './trade-off.ts';

export type Catalogue = Record<
  'verdicts' | 'tradeOff' | 'sideBySide' | 'depth' | 'history' | 'runOrder' | 'samples' | 'load',
  Chart[]
>;

/** Every chart of a comparison, by its kind. Nothing is drawn yet. */
export function catalogueOf(comparison: ComparisonTable, naming: Naming): Catalogue {
  const completed = completedRows(comparison.rows);
  const rows = completed.map(withColdFigures);
  return {
    verdicts: comparison.judgements.flatMap(ratioCharts),
    tradeOff: tradeOffCharts(comparison, naming),
    sideBySide: sideBySideCharts(rows, naming),
    depth: depthCharts(rows, naming),
    load: loadGroupsOf(comparison.load_tests).flatMap(loadCharts),
    history: historyCharts(timelinesOf(completed, comparison.by)),
    runOrder: runOrderCharts(rows, naming),
    samples: sampleCharts(rows, comparison.sources, naming),
  };
}

/** By a name that follows from the title, such as `decode-against-quality`. */
export function byName(catalogue: Catalogue): Map<string, Chart> {
  const charts = new Map<string, Chart>();
  for (const [kind, own] of Object.entries(catalogue)) {
    for (const chart of own) {
      const title = kind === 'history' ? `${chart.title} over time` : chart.title;
      const stem =
        title
          .toLowerCase()
          .match(/[\p{L}\p{N}]+/gu)
          ?.join('-')
          .slice(0, 80) ?? 'chart';
      let name = stem;
      for (let number = 2; charts.has(name); number++) name = `${stem}-${number}`;
      charts.set(name, chart);
    }
  }
  return charts;
}

/** The four that say most, in an order that puts charts of one shape side by side. */
export function summaryCharts(
  { verdicts, tradeOff, sideBySide, depth, history, load }: Catalogue,
  hasSteps: boolean,
): Chart[] {
  const lines = [...(hasSteps ? history.slice(0, 2) : []), ...tradeOff.slice(0, 1), ...depth, ...load].slice(0, 2);
  const bars = [...verdicts.slice(0, 2), ...sideBySide].slice(0, 4 - lines.length);
  return hasSteps ? [...lines, ...bars] : [...bars, ...lines];
}
