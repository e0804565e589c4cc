import { axesLabel } from '../../analysis/experiment.ts';
import { marginOf } from '../../record/design.ts';
import type { Experiment, ExperimentCell } from '../../record/generated/experiment.ts';
import { bareValue, formatNumber, formatShare } from '../../report/numbers.ts';
import type { Rows } from '../../report/tables.ts';
import { table } from '../table.ts';

interface Line {
  cell: ExperimentCell;
  case: string | null;
  medians: Record<string, number>;
}

function linesOf({ cells }: Experiment): Line[] {
  return cells.flatMap((cell) =>
    (cell.figures?.cases ?? [{ case: null, medians: {} }]).map((own) => ({ cell, ...own })),
  );
}

function labelOf({ cell, case: name }: Line, { cells }: Experiment, without?: string): string {
  const axes = Object.fromEntries(Object.entries(cell.axes).filter(([axis]) => axis !== without));
  const hasVariants = cells.some(({ variant }) => variant !== cell.variant);
  return [hasVariants && cell.variant, axesLabel(axes), name].filter(Boolean).join(' ');
}

/** The experiment's metric, with one axis across and everything else down. Tokens per round follow in brackets. */
export function pivotRows(experiment: Experiment, unit: string, width = Infinity): string[][] {
  const lines = linesOf(experiment);
  const axes = Object.keys(lines[0]?.cell.axes ?? {});
  // An axis with too many values for the width goes down, and in the end all do.
  const choices = [...axes.filter((axis) => axis === 'sampling'), ...axes.toReversed(), undefined];
  const fits = (rows: string[][]): boolean =>
    table(rows, { indent: '  ', width: Infinity })
      .split('\n')
      .every(({ length }) => length <= width);
  const pivots = choices.map((across) => pivotAcross(experiment, lines, unit, across));
  return pivots.find(fits) ?? pivots.at(-1) ?? [];
}

function pivotAcross(experiment: Experiment, lines: Line[], unit: string, across: string | undefined): string[][] {
  const { metric } = experiment.design;
  const columnOf = ({ cell }: Line): string => (across === undefined ? metric : `${across}=${cell.axes[across]}`);
  const textOf = (line: Line | undefined): string => {
    if (!line) return '';
    if (!line.cell.figures) return line.cell.status.replaceAll('_', ' ');
    const [value, perRound] = [line.medians[metric], line.medians.tokens_per_round];
    const { requests_failed: failed } = line.cell.figures;
    const figure = value === undefined ? 'unknown' : bareValue(value, unit);
    return `${figure}${perRound === undefined ? '' : ` (${perRound.toFixed(2)})`}${failed > 0 ? `, ${failed} failed` : ''}`;
  };
  const columns = [...new Set(lines.map(columnOf))];
  const rows = [...new Set(lines.map((line) => labelOf(line, experiment, across)))];
  const at = new Map(lines.map((line) => [`${labelOf(line, experiment, across)}\n${columnOf(line)}`, line]));
  return [
    ['', ...columns],
    ...rows.map((row) => [row, ...columns.map((column) => textOf(at.get(`${row}\n${column}`)))]),
  ];
}

/** What else is known of each completed cell. A dash is unknown, or does not apply. */
export function cellRows(experiment: Experiment): string[][] {
  const heading = [
    '',
    'cold first token',
    'warm first token',
    'drafts accepted',
    'requests',
    'distinct texts',
    'seed reproduces',
    'confidence',
  ];
  const milliseconds = (value: number | null): string => (value === null ? '-' : `${formatNumber(value)} ms`);
  const rows = experiment.cells.flatMap((cell) => {
    const { figures, texts } = cell;
    if (!figures) return [];
    const acceptance = figures.cases
      .flatMap(({ medians }) => medians.draft_acceptance ?? [])
      .map((share) => formatShare(share));
    const reproduces = texts?.seed_reproduces ?? null;
    const row = [
      labelOf({ cell, case: null, medians: {} }, experiment),
      milliseconds(figures.cold_ttft_ms),
      milliseconds(figures.warm_ttft_ms),
      acceptance.join(', ') || '-',
      String(figures.requests),
      String(texts?.distinct ?? '-'),
      reproduces === null ? '-' : reproduces ? 'yes' : 'no',
      figures.confidence,
    ];
    return [row];
  });
  return [heading, ...rows];
}

/** One row for each cell and case, with every figure unrounded, for a spreadsheet. */
export function sweepData(experiment: Experiment): Rows {
  const lines = linesOf(experiment);
  const axes = Object.keys(lines[0]?.cell.axes ?? {});
  const metrics = [...new Set(lines.flatMap(({ medians }) => Object.keys(medians)))];
  const facts = ['hardware', 'confidence', 'requests', 'requests_failed', 'cold_ttft_ms', 'warm_ttft_ms'] as const;
  return [
    [
      'variant',
      ...axes,
      'case',
      'status',
      'reason',
      ...metrics,
      ...facts,
      'distinct_texts',
      'seed_reproduces',
      'run_id',
    ],
    ...lines.map(({ cell, case: name, medians }) => [
      cell.variant,
      ...axes.map((axis) => cell.axes[axis] ?? null),
      name,
      cell.status,
      cell.reason,
      ...metrics.map((metric) => medians[metric] ?? null),
      ...facts.map((fact) => cell.figures?.[fact] ?? null),
      cell.texts?.distinct ?? null,
      cell.texts?.seed_reproduces ?? null,
      cell.run?.run_id ?? null,
    ]),
  ];
}

export function verdictData({ comparisons, cells, design }: Experiment): Rows {
  const axes = Object.keys(cells[0]?.axes ?? {});
  const keys = [
    'case',
    'metric',
    'unit',
    'baseline_median',
    'variant_median',
    'ratio',
    'level',
    'pairs',
    'verdict',
    'reason',
  ] as const;
  const subject = (own: Pick<ExperimentCell, 'variant' | 'axes'>): Rows[number] => [
    own.variant,
    ...axes.map((axis) => own.axes[axis] ?? null),
  ];
  return [
    ['variant', ...axes, 'status', ...keys, 'low', 'high', 'margin'],
    ...comparisons.map((own) => [
      ...subject(own),
      'completed',
      ...keys.map((key) => own[key]),
      ...(own.interval ?? [null, null]),
      marginOf(design, own.metric),
    ]),
    ...cells
      .filter(({ figures }) => !figures)
      .map((cell) => [
        ...subject(cell),
        cell.status,
        ...keys.map((key) => (key === 'reason' ? cell.reason : null)),
        null,
        null,
        null,
      ]),
  ];
}
