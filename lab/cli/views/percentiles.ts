import { LATENCIES } from '../../analysis/latencies.ts';
import { PERCENTILE_NAMES } from '../../analysis/statistics/percentiles.ts';
import type { Analysis, Latencies, Percentiles } from '../../record/generated/detail.ts';
import { marksLegend, percentileText } from '../../report/latencies.ts';
import { table } from '../table.ts';
import { prose } from '../terminal.ts';

export const percentileCells = (percentiles: Percentiles): string[] =>
  PERCENTILE_NAMES.map((name) => percentileText(percentiles, name));

const shownIn = (latencies: Latencies | undefined): [label: string, Percentiles][] =>
  LATENCIES.flatMap(({ key, label }) => (latencies?.[key].n ? [[`${label}, ms`, latencies[key]]] : []));

/** The tails of a run's requests. With several cases they are shown only where lanes make requests wait. */
export function latencyLines({ percentiles, cases }: Analysis, lanes: number): string[] {
  const ofCases = cases.flatMap((own) =>
    shownIn(own.percentiles).map(([label, figures]): [string, Percentiles] => [
      `${own.case}: ${label.toLowerCase()}`,
      figures,
    ]),
  );
  const shown = cases.length === 0 ? shownIn(percentiles) : lanes > 1 ? ofCases : [];
  if (shown.every(([, { unsupported }]) => unsupported.includes('p50'))) return [];
  const rows = shown.map(([label, figures]) => [label, String(figures.n), ...percentileCells(figures)]);
  return [
    table([['', 'requests', ...PERCENTILE_NAMES], ...rows], {
      indent: '  ',
      headings: 1,
      rightAligned: [1, 2, 3, 4, 5],
    }),
    ...marksLegend(shown.map(([, figures]) => figures)).map((line) => prose(line, { indent: '  ' })),
    '',
  ];
}
