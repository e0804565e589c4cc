import { cellLabel } from '../../analysis/experiment.ts';
import { count, joined, percent } from '../../base/phrases.ts';
import type { Experiment } from '../../record/generated/experiment.ts';
import { metricName } from '../../report/compare/figures.ts';
import { type Described, NOTHING, type Table } from '../result.ts';

export function describeExperiment({ id, started_at, design, cells, comparisons }: Experiment): Described {
  const times = (ratio: number): string => `${ratio.toFixed(3)}×`;
  const verdicts: Table = {
    title: 'Verdicts',
    note: `Each variant over ${design.baseline}, from interleaved pairs.`,
    head: ['Variant', 'Metric', 'Verdict', 'Ratio', 'Interval', 'Pairs'],
    rows: comparisons.map((own) => [
      joined([cellLabel(own), own.case], ', ') ?? '',
      metricName(own.metric),
      joined([own.verdict.replaceAll('_', ' '), own.reason], ': ') ?? '',
      own.ratio === null ? '–' : times(own.ratio),
      own.interval ? `${own.interval.map(times).join(' to ')} at ${percent(own.level)}` : '–',
      String(own.pairs),
    ]),
  };
  const unfinished = cells.filter(({ status }) => status !== 'completed');
  const notPassed: Table = {
    title: 'Not run, or not finished',
    head: ['Cell', 'Why'],
    rows: unfinished.map((cell) => [
      cellLabel(cell),
      joined([cell.status.replaceAll('_', ' '), cell.reason], ': ') ?? '',
    ]),
  };
  return {
    ...{ ...NOTHING, kind: 'experiment', name: id },
    tables: [verdicts, notPassed].filter(({ rows }) => rows.length > 0),
    facts: { Tested: started_at.slice(0, 10), Design: count(cells.length, 'cell') },
    runs: cells.filter(({ run }) => run).length,
  };
}
