// The tables and the sentences of a group of load tests.
import { LATENCIES } from '../../analysis/latencies.ts';
import { loadOf } from '../../analysis/load/capacity.ts';
import { PERCENTILE_NAMES, PERCENTILES } from '../../analysis/statistics/percentiles.ts';
import { groupBy } from '../../base/group.ts';
import { count } from '../../base/phrases.ts';
import type { Percentile } from '../../record/generated/detail.ts';
import type { StepFigures } from '../../record/generated/load.ts';
import type { Headline } from '../headlines/headline.ts';
import { marksLegend, percentileText } from '../latencies.ts';
import type { Rows } from '../tables.ts';
import { loadText, RESOURCE_COLUMNS, THROUGHPUT_COLUMNS, VERDICT_WORDS } from './columns.ts';
import type { LoadCurve, LoadGroup } from './curves.ts';

/** A search is good to about 10%, so two brackets must lie that far apart. */
const CLEAR_LEAD = 1.1;

/** The percentile that the objectives are about. */
export function judgedPercentile({ attainment }: LoadCurve): Percentile {
  return PERCENTILE_NAMES.find((name) => PERCENTILES[name] / 100 >= attainment) ?? 'p99';
}

/** By rising load. Where a search came back to a load, its longest sound step stands for it. */
export function pointsOf({ steps }: LoadCurve): StepFigures[] {
  const worth = ({ verdict, requests }: StepFigures): number =>
    verdict === 'invalid' ? -2 : verdict === 'lab_limited' ? -1 : requests;
  return groupBy(steps, loadOf)
    .map((tries) => tries.reduce((best, step) => (worth(step) >= worth(best) ? step : best)))
    .sort((a, b) => loadOf(a) - loadOf(b));
}

function cautionsOf(curves: readonly LoadCurve[]): string[] {
  return [...new Set(curves.flatMap(({ cautions }) => cautions))].map((caution) => {
    const labels = curves.filter(({ cautions }) => cautions.includes(caution)).map(({ label }) => label);
    return `${labels.length === curves.length ? 'Note' : labels.join(', ')}: ${caution}`;
  });
}

export interface LoadSheet {
  /** Two rows of headings, then one for each load of each test. */
  rows: string[][];
  notes: string[];
}

export function loadSheetOf({ curves }: LoadGroup): LoadSheet {
  const [first] = curves;
  const percentile = judgedPercentile(first);
  const points = curves.flatMap((curve) =>
    pointsOf(curve).map((step, at) => ({ name: at === 0 ? curve.label : '', step })),
  );
  // Energies of different scopes must not stand in one column.
  const scopes = new Set(points.flatMap(({ step }) => step.power_scope ?? []));
  const energy = RESOURCE_COLUMNS.filter(({ heading }) => heading === 'Energy' && scopes.size === 1);
  const columns = [
    ...THROUGHPUT_COLUMNS.filter(({ heading }) => heading !== 'Failed' || points.some(({ step }) => step.failed > 0)),
    ...LATENCIES.map(({ key, objective }) => ({
      heading: `${objective} ${percentile}`,
      unit: 'ms',
      text: (step: StepFigures) => percentileText(step[key], percentile),
    })),
    ...energy,
  ];
  return {
    rows: [
      ['', 'Load', ...columns.map(({ heading }) => heading), 'Verdict'],
      ['', first.load_unit, ...columns.map(({ unit }) => unit), ''],
      ...points.map(({ name, step }) => [
        name,
        loadText(step),
        ...columns.map(({ text }) => text(step) ?? 'unknown'),
        VERDICT_WORDS[step.verdict],
      ]),
    ],
    notes: [
      ...marksLegend(
        points.flatMap(({ step }) => LATENCIES.map(({ key }) => step[key])),
        [percentile],
      ),
      ...cautionsOf(curves),
      ...(curves.length > 1
        ? curves.flatMap(({ label, capacity }) => (capacity ? `${label}: ${capacity.statement}` : []))
        : []),
    ],
  };
}

/** Every step, for CSV. */
export function stepData(curves: readonly LoadCurve[]): Rows {
  const fields = ['model', 'quantization', 'runtime', 'runtime_version', 'hardware', 'workload'];
  const keys = [
    ...([
      'rate',
      'concurrency',
      'verdict',
      'requests',
      'failed',
      'attainment',
      'requests_per_s',
      'goodput_per_s',
    ] as const),
    ...([
      'output_tokens_per_s',
      'cached_share',
      'peak_memory_bytes',
      'mean_power_w',
      'energy_j_per_token',
      'power_scope',
    ] as const),
  ];
  const parts = [...PERCENTILE_NAMES, 'unsupported', 'at_least'] as const;
  const latencies = (step: StepFigures): Rows[number] =>
    LATENCIES.flatMap(({ key }) =>
      parts.map((part) => step[key][part]).map((own) => (Array.isArray(own) ? own.join(' ') : own)),
    );
  return [
    ['run_id', 'group', ...fields, ...keys, ...LATENCIES.flatMap(({ key }) => parts.map((part) => `${key}_${part}`))],
    ...curves.flatMap((curve) =>
      curve.steps.map((step) => [
        curve.id,
        curve.group,
        ...fields.map((name) => curve.fields[name] ?? null),
        ...keys.map((key) => step[key]),
        ...latencies(step),
      ]),
    ),
  ];
}

const capacityIn = ({ capacity }: LoadCurve): number => capacity?.rate ?? capacity?.concurrency ?? 0;

/** Only a load at which the server itself fell short bounds a capacity from above. */
function ceilingOf({ capacity }: LoadCurve): number {
  return capacity?.above && ['missed', 'saturated'].includes(capacity.above.verdict) ? capacity.above.load : Infinity;
}

function highestMet(curve: LoadCurve): string {
  if (curve.capacity)
    return capacityIn(curve) > 0 ? `serves ${capacityIn(curve)} ${curve.load_unit}` : 'had no load confirmed';
  const met = pointsOf(curve).findLast(({ verdict }) => verdict === 'met');
  if (curve.kind === 'trace') return `${met ? 'met' : 'did not meet'} the objective on the trace`;
  return met ? `met the objective at ${loadText(met)} ${curve.load_unit}` : 'did not meet the objective at any load';
}

export function loadHeadline({ curves }: LoadGroup): Headline {
  const [best = curves[0], ...others] = curves.toSorted((a, b) => capacityIn(b) - capacityIn(a));
  const cautions = [...new Set(curves.flatMap((curve) => curve.cautions))];
  const doubts = cautions.length > 0 ? ` Note: ${cautions.join('; ').replace(/\.$/, '')}.` : '';
  if (others.length === 0) {
    const support = best.capacity?.statement ?? 'That is of the loads that were tried, and no search confirmed it.';
    return { claim: `${best.label} ${highestMet(best)}`, support: support + doubts };
  }
  const support = `${[best, ...others].map((curve) => `${curve.label} ${highestMet(curve)}`).join('; ')}.${doubts}`;
  if (!curves.every(({ capacity }) => capacity))
    return { claim: `${count(curves.length, 'load test')}, described and not ranked`, support };
  const leads = others.every((other) => capacityIn(best) >= ceilingOf(other) * CLEAR_LEAD);
  return { claim: leads ? `${best.label} has the highest capacity` : 'No capacity is clearly the highest', support };
}
