import { LATENCIES } from '../../analysis/latencies.ts';
import { PERCENTILES } from '../../analysis/statistics/percentiles.ts';
import { joined } from '../../base/phrases.ts';
import { objectiveKey, percentileId } from '../../interop/importers/load/terms.ts';
import { figureText } from '../columns.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { workOf } from '../compare/row.ts';
import { labelsOf } from '../labels.ts';

export const PERCENTILES_TITLE = 'Percentiles over the completed requests, in ms';
/** The columns that name a row. The rest hold figures. */
export const NAMING_COLUMNS = 2;

/**
 * A row of headings and then a row for each latency of each load test, or nothing if there is none. The count of requests
 * stands beside them, because the p99 of a few requests is only their slowest.
 */
export function percentileRows(rows: readonly ComparedRow[]): string[][] {
  const having = rows.filter(({ imported, figures }) => imported && figures.completed_requests);
  const lines = LATENCIES.flatMap(({ objective: latency, label }) =>
    having
      .filter(({ figures }) => Object.values(PERCENTILES).some((at) => figures[percentileId(latency, at)]))
      .map((row) => ({ row, latency, label, objective: row.settings[objectiveKey(latency)] })),
  );
  if (lines.length === 0) return [];
  const percentiles = Object.values(PERCENTILES).filter((at) =>
    lines.some(({ row, latency }) => row.figures[percentileId(latency, at)]),
  );
  const hasObjectives = lines.some(({ objective }) => objective);
  const labels = labelsOf(having);
  const needsLabel = new Set(labels.values()).size > 1;
  return [
    ['time', 'case', 'requests', ...percentiles.map((at) => `p${at}`), ...(hasObjectives ? ['objective'] : [])],
    ...lines.map(({ row, latency, label, objective }) => [
      label.toLowerCase(),
      joined([workOf(row), needsLabel && labels.get(row.id)], ' · ') ?? '',
      row.figures.completed_requests?.value.toLocaleString('en-US') ?? '',
      ...percentiles.map((at) => figureText(row, percentileId(latency, at))),
      ...(hasObjectives ? [objective ? Number(objective).toLocaleString('en-US') : '–'] : []),
    ]),
  ];
}
