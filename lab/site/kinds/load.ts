import { LATENCIES } from '../../analysis/latencies.ts';
import { objectivesPhrase } from '../../analysis/load/statement.ts';
import { count, joined } from '../../base/phrases.ts';
import { hardwareOf, recordedHardwareName } from '../../interop/extract/hardware.ts';
import type { LoadTest } from '../../record/generated/load.ts';
import { knownTexts, NO_CONDITIONS, rowOf } from '../../report/compare/row.ts';
import { marksLegend, percentileText } from '../../report/latencies.ts';
import {
  loadText,
  RESOURCE_COLUMNS,
  type StepColumn,
  THROUGHPUT_COLUMNS,
  VERDICT_WORDS,
} from '../../report/load/columns.ts';
import { loadUnitOf } from '../../report/load/curves.ts';
import { marksOfLoadTest } from '../../review/copies.ts';
import type { Described, Table } from '../result.ts';

const SHOWN_PERCENTILES = ['p50', 'p95'] as const;
const VERDICT: StepColumn = { heading: 'Verdict', unit: '', text: ({ verdict }) => VERDICT_WORDS[verdict] };

const LATENCY_COLUMNS: StepColumn[] = LATENCIES.flatMap(({ key, label }) =>
  SHOWN_PERCENTILES.map((name) => ({ heading: label, unit: name, text: (step) => percentileText(step[key], name) })),
);

function tablesOf(load: LoadTest): Table[] {
  const { steps, capacity } = load.analysis;
  const table = (title: string, columns: StepColumn[], notes: (string | undefined)[] = []): Table => ({
    title,
    note: notes.filter(Boolean).join(' '),
    head: [{ heading: 'Load', unit: loadUnitOf(load.record) }, ...columns].map(
      ({ heading, unit }) => joined([heading, unit], ', ') ?? '',
    ),
    rows: steps.map((step) => [loadText(step), ...columns.map(({ text }) => text(step) ?? '–')]),
  });
  const legend = marksLegend(
    steps.flatMap((step) => LATENCIES.map(({ key }) => step[key])),
    SHOWN_PERCENTILES,
  );
  const isKnown = ({ text }: StepColumn): boolean => steps.some((step) => text(step) !== null);
  return [
    table(
      'Throughput',
      [...THROUGHPUT_COLUMNS, VERDICT],
      [capacity?.statement, `Objective: ${objectivesPhrase(load.record.plan)}.`],
    ),
    table('Latency', LATENCY_COLUMNS, ['In ms, from when a request was due.', ...legend.map((line) => `${line}.`)]),
    table('Resources', RESOURCE_COLUMNS.filter(isKnown)),
  ];
}

export function describeLoad(load: LoadTest): Described {
  const { record, analysis } = load;
  const { run_id: name, identity, workload, plan, config, host } = record;
  const { model, runtime } = identity;
  const { capacity, steps, findings } = analysis;
  const checks = Object.entries(analysis.checks);
  const work = plan.trace
    ? `a trace of ${count(plan.trace.sessions, 'request')}`
    : `${workload.id} ${workload.version}`;
  const row = rowOf(name, {
    ...{ model: model.name ?? model.ref, quantization: model.quantization, hardware: recordedHardwareName(record) },
    ...{ runtime: runtime.id, runtime_version: runtime.version, date: new Date(record.started_at).toISOString() },
    conditions: { ...NO_CONDITIONS, weights: model.digest, workload: `load test of ${work}` },
    is_sound: checks.every(([check, { ok }]) => ok !== false || check === 'no_contention_during_run'),
  });
  const sustained = capacity?.rate ?? capacity?.concurrency;
  const met = steps.filter(({ verdict }) => verdict === 'met').length;
  return {
    ...{ kind: 'load', name, rows: [row], tables: steps.length > 0 ? tablesOf(load) : [] },
    marks: marksOfLoadTest(load),
    summaries: [
      sustained ? `capacity ${sustained} ${loadUnitOf(load.record)}` : `${met} of ${count(steps.length, 'step')} met`,
    ],
    facts: knownTexts({
      Tested: record.started_at.slice(0, 10),
      Ending: record.ending,
      Machine: joined([row.hardware, hardwareOf(record).os], ', ') ?? 'unknown',
      Runtime: joined([joined([runtime.id, runtime.version]), runtime.slots && count(runtime.slots, 'slot')], ', '),
      Model: joined([model.ref ?? model.name, model.quantization], ', '),
      Weights: model.digest ?? 'digest unknown',
      Workload: joined([work, !plan.trace && `${workload.cache} cache`, `${config.sampling_profile} sampling`], ', '),
      Lengths: joined(
        [
          plan.prompt_tokens && `${plan.prompt_tokens} tokens in`,
          plan.output_tokens && `${plan.output_tokens} tokens out`,
        ],
        ', ',
      ),
      Arrivals: plan.arrivals,
      'Time scale': plan.trace?.time_scale,
      Harness: joined([host.harness.name, host.harness.version, host.harness.git_commit.value?.slice(0, 12)]),
    }),
    checks: Object.fromEntries(
      checks.map(([check, { ok, reason }]) => [check, { ok, ok_reason: reason ?? undefined }]),
    ),
    warnings: findings.map(({ message }) => message),
    isSynthetic: model.synthetic === true,
  };
}
