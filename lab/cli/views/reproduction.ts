import { METRICS } from '../../analysis/metrics.ts';
import type { Spread } from '../../analysis/summary.ts';
import { bareValue, formatBytes, formatNumber, withUnit } from '../../report/numbers.ts';
import type { Difference, MetricPair } from '../../reproduce/contrast.ts';
import type { Reproduction, ReproductionPlan } from '../../reproduce/reproduce.ts';
import { table } from '../table.ts';
import { oneLine, prose, styled } from '../terminal.ts';
import { labelled } from './labelled.ts';

const LONGEST_FACT = 48;

function spreadCells(spread: Spread | null, unit: string): string[] {
  if (!spread) return ['unknown', ''];
  const { median, min, max } = spread;
  return [withUnit(median, unit), min === max ? '' : `${bareValue(min, unit)} to ${bareValue(max, unit)}`];
}

function metricRow({ case: name, metric, unit, original, reproduction, ratio }: MetricPair): string[] {
  return [
    [name, METRICS[metric].label].filter(Boolean).join(': '),
    ...spreadCells(original, unit),
    ...spreadCells(reproduction, unit),
    ratio === null ? '' : ratio.toFixed(2),
  ];
}

function factCell(fact: string, value: Difference['original']): string {
  if (value === null) return 'unknown';
  if (typeof value === 'number' && fact.endsWith('_bytes')) return formatBytes(value);
  const text = typeof value === 'number' && !Number.isInteger(value) ? formatNumber(value) : String(value);
  return oneLine(text.length > LONGEST_FACT ? `${text.slice(0, LONGEST_FACT - 1)}…` : text);
}

export function factRow({ fact, original, reproduction }: Difference): string[] {
  const sides = [original, reproduction];
  const cells = sides.map((value) => factCell(fact, value));
  const isRoundedAway = cells[0] === cells[1] && typeof original === 'number';
  return [fact, ...(isRoundedAway ? sides.map(String) : cells)];
}

export function planLines({ original, workload, weights, settings, caveats }: ReproductionPlan): string[] {
  const { runtime, model: _, labels: __, launch, ...rest } = settings;
  const given = Object.entries(rest).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`));
  return [
    ...labelled('Original', [original.extract.run_id], { wraps: false }),
    ...labelled('Workload', [`${workload.id} ${workload.version}, ${workload.origin}, with the same digest`]),
    ...labelled(weights.fetches ? 'Download' : 'Weights', [weights.description]),
    ...labelled('Runtime', [`${runtime}${launch ? ', started by the lab from your PATH' : ''}`]),
    ...labelled('Settings', [given.join(' ')]),
    ...labelled('Caveats', caveats),
  ];
}

export function reproductionView(reproduction: Reproduction): string {
  const { original, result, metrics, differences } = reproduction;
  const [before, after] = [original.extract, result.extract];
  const figures = [
    ['', 'original', '', 'reproduction', '', 'ratio'],
    ...metrics.map(metricRow),
    ['Confidence', before.confidence, '', after.confidence],
  ];
  const facts = differences.map(factRow);
  return [
    planLines(reproduction).join('\n'),
    `${styled('bold', 'Medians and ranges')}\n${table(figures, { indent: '  ', headings: 1 })}`,
    facts.length === 0
      ? prose('Nothing that is recorded of the host, the runtime or the settings differs.')
      : `${styled('bold', 'What differs')}\n${table([['', 'original', 'reproduction'], ...facts], { indent: '  ', headings: 1 })}`,
    prose('The two runs were not interleaved, so the ratios describe them and are no verdict.'),
  ].join('\n\n');
}
