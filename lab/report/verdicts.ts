import { axesLabel, cellLabel } from '../analysis/experiment.ts';
import { isWithinMargin } from '../analysis/verdict.ts';
import { count, countedFromOne, percent, signedPercent } from '../base/phrases.ts';
import { gatedMetricsOf, marginOf, verdictCountOf } from '../record/design.ts';
import type { Comparison, Design, Effect, Experiment, OutputComparison } from '../record/generated/experiment.ts';
import { withUnit } from './numbers.ts';

/** Beside the metric that decides, these say most about a change. */
const DESCRIBED = [
  'decode_tokens_per_s',
  'prefill_tokens_per_s',
  'ttft_ms',
  'startup_ms',
  'tokens_per_round',
  'peak_memory_bytes',
  'mean_power_w',
  'energy_j_per_token',
  'energy_j_per_right_answer',
];

const shown = (value: number | null, unit: string): string => (value === null ? 'unknown' : withUnit(value, unit));
const times = (ratio: number): string => ratio.toFixed(3);

export const intervalText = ({ interval }: Effect): string => interval?.map(times).join(' to ') ?? '';

function effectCells(effect: Effect): string[] {
  const { variant, axes, metric, unit, baseline_median, variant_median, ratio } = effect;
  return [
    [variant, axesLabel(axes), effect.case].filter(Boolean).join(' '),
    metric,
    shown(baseline_median, unit),
    shown(variant_median, unit),
    ratio === null ? 'unknown' : times(ratio),
    intervalText(effect),
  ];
}

const HEADING = ['', 'metric', 'baseline', 'variant', 'ratio', 'interval'];

export function verdictRows({ comparisons }: Pick<Experiment, 'comparisons'>): string[][] {
  return [
    [...HEADING, 'pairs', 'verdict'],
    ...comparisons.map((own) => [...effectCells(own), String(own.pairs), own.verdict]),
  ];
}

export function descriptionRows({ descriptions }: Experiment, isBuiltIn: (metric: string) => boolean): string[][] {
  return [
    HEADING,
    ...descriptions.filter(({ metric }) => DESCRIBED.includes(metric) || !isBuiltIn(metric)).map(effectCells),
  ];
}

/** A forecast of the pairs that are needed swings widely with the noise of a few, so the advice is to let the looks decide. */
function adviceOn({ verdict, interval, metric, pairs }: Comparison, design: Design): string | null {
  const direction = design.metrics?.find((own) => own.metric === metric)?.direction;
  const mayBeSmall =
    direction && interval && isWithinMargin(interval, { direction, margin: marginOf(design, metric) }) === null;
  if (verdict !== 'inconclusive' && !(verdict === 'worse' && mayBeSmall)) return null;
  const finding =
    verdict === 'worse'
      ? `${count(pairs, 'pair')} do not tell whether the loss exceeds the margin`
      : `${count(pairs, 'pair')} do not settle it`;
  if (!design.stopping) return `${finding}. With pairs: auto, aiglab measures until it knows`;
  const budget = pairs < Math.max(...design.stopping.looks) ? 'Raise the budget, widen' : 'Widen';
  return `${finding}. ${budget} the margin, or measure longer outputs on a quieter host`;
}

function comparisonNotes(comparison: Comparison, design: Design): string[] {
  const { reason, drift } = comparison;
  const subject = `${[cellLabel(comparison), comparison.case].filter(Boolean).join(' ')}, ${comparison.metric}`;
  const remark = reason ?? adviceOn(comparison, design);
  return [
    ...(remark === null ? [] : [`${subject}: ${remark}.`]),
    ...(drift?.drifting
      ? [`${subject}: the machine drifted by ${signedPercent(drift.per_step)} a run, which the ratio allows for.`]
      : []),
  ];
}

function outputNote(outputs: OutputComparison): string {
  const { identical, compared, first_difference: first } = outputs;
  const subject = cellLabel(outputs);
  if (first)
    return `${subject}: outputs differ, first at ${first.unit} ${countedFromOne(first.position)} of task ${first.task_id} in pair ${countedFromOne(first.pair)}.`;
  if (identical === null)
    return `${subject}: outputs were not compared, as the arms gave no repeatable ones for the same prompt.`;
  return `${subject}: outputs are identical in all ${compared} requests.`;
}

export function verdictNotes({
  comparisons,
  accuracy,
  outputs,
  design,
}: Pick<Experiment, 'comparisons' | 'accuracy' | 'outputs' | 'design'>): string[] {
  const verdicts = verdictCountOf(design);
  const isShared = verdicts > 1 || design.stopping;
  const level = [...new Set(comparisons.map((own) => percent(own.level, isShared ? 2 : 0)))].join(' or ');
  const looks = design.stopping ? ` over ${count(design.stopping.looks.length, 'look')}` : '';
  const correction = isShared
    ? `, so that ${verdicts > 1 ? `${verdicts === 2 ? 'both' : `all ${verdicts}`} hold together` : 'it holds'} at 95%${looks}`
    : '';
  const gated = gatedMetricsOf(design);
  const margins = gated.every(({ margin }) => margin === design.margin)
    ? percent(design.margin)
    : gated.map(({ metric, margin }) => `${percent(margin)} for ${metric}`).join(', ');
  return [
    ...comparisons.flatMap((own) => comparisonNotes(own, design)),
    ...outputs.map(outputNote),
    ...accuracy.map(
      (own) =>
        `${cellLabel(own)}: ${own.variant_right} of ${count(own.tasks, 'task')} right, against ${own.baseline_right} (${own.gained} gained, ${own.lost} lost, p = ${own.p_value.toPrecision(2)}).`,
    ),
    `A ratio is the variant over ${design.baseline}. The intervals of verdicts are at ${level}${correction}; equivalent is within ${margins}.`,
  ];
}
