import { sensorPhrase } from '../../analysis/energy.ts';
import { LATENCIES } from '../../analysis/latencies.ts';
import { loadOf } from '../../analysis/load/capacity.ts';
import { loadPhrase, objectivesPhrase } from '../../analysis/load/statement.ts';
import { PERCENTILE_NAMES } from '../../analysis/statistics/percentiles.ts';
import { count, joined } from '../../base/phrases.ts';
import { hardwareOf, recordedHardwareName } from '../../interop/extract/hardware.ts';
import type { LoadRecord, LoadTest, StepFigures } from '../../record/generated/load.ts';
import { marksLegend } from '../../report/latencies.ts';
import {
  loadText,
  RESOURCE_COLUMNS,
  type StepColumn,
  THROUGHPUT_COLUMNS,
  VERDICT_WORDS,
} from '../../report/load/columns.ts';
import { loadUnitOf, trafficPhrase } from '../../report/load/curves.ts';
import { formatNumber, formatShare, withUnit } from '../../report/numbers.ts';
import { table } from '../table.ts';
import { prose } from '../terminal.ts';
import { labelled } from './labelled.ts';
import { checkLines, subjectLines } from './measured.ts';
import { percentileCells } from './percentiles.ts';

const INDENT = '  ';

function figuresTable(rows: string[][], headings: number, textColumns = 0): string {
  const rightAligned = Array.from({ length: (rows[0]?.length ?? 0) - textColumns }, (_, at) => at);
  return table(rows, { indent: INDENT, headings, rightAligned });
}

const loadHeading = (record: LoadRecord): [string, string] => ['Load', loadUnitOf(record)];

function planLine(record: LoadRecord): string {
  const [{ slots }, { trace, duration_s }] = [record.identity.runtime, record.plan];
  return (
    joined(
      [trafficPhrase(record), slots !== null && count(slots, 'slot'), !trace && `steps of ${duration_s} s or more`],
      ', ',
    ) ?? ''
  );
}

function stepsTable({ record, analysis: { steps } }: LoadTest, columns: StepColumn[], withVerdict = false): string {
  const [name, unit] = loadHeading(record);
  const last = (text: string): string[] => (withVerdict ? [text] : []);
  const rows = [
    [name, ...columns.map(({ heading }) => heading), ...last('Verdict')],
    [unit, ...columns.map((column) => column.unit), ...last('')],
    ...steps.map((step) => [
      loadText(step),
      ...columns.map(({ text }) => text(step) ?? 'unknown'),
      ...last(VERDICT_WORDS[step.verdict]),
    ]),
  ];
  return figuresTable(rows, 2, Number(withVerdict));
}

function latencyLines({ record, analysis: { steps } }: LoadTest): string[] {
  const [name, unit] = loadHeading(record);
  const rows = [
    [name, ...LATENCIES.flatMap(({ objective }) => PERCENTILE_NAMES.map(() => objective))],
    [unit, ...LATENCIES.flatMap(() => PERCENTILE_NAMES)],
    ...steps.map((step) => [loadText(step), ...LATENCIES.flatMap(({ key }) => percentileCells(step[key]))]),
  ];
  const legend = [
    `In ms from when a request was due: ${LATENCIES.map(({ objective, label }) => `${objective} ${label.toLowerCase()}`).join(', ')}`,
    ...marksLegend(steps.flatMap((step) => LATENCIES.map(({ key }) => step[key]))),
  ];
  return [figuresTable(rows, 2), ...legend.map((line) => prose(line, { indent: INDENT }))];
}

function turnLines(step: StepFigures, record: LoadRecord): string[] {
  const rows = step.turns.map(({ turn, requests, prompt_tokens: tokens, cached_share: share, ttft_ms }) => [
    String(turn + 1),
    String(requests),
    tokens === null ? 'unknown' : formatNumber(tokens),
    share === null ? 'unknown' : formatShare(share),
    ...percentileCells(ttft_ms),
  ]);
  const headings = [
    ['Turn', 'Requests', 'Prompt', 'Cached', ...PERCENTILE_NAMES.map(() => 'ttft')],
    ['', '', 'tokens', 'share', ...PERCENTILE_NAMES],
  ];
  const title = prose(`Turn by turn, at ${loadPhrase(loadOf(step), record)}`, { indent: INDENT });
  return rows.length === 0 ? [] : [title, figuresTable([...headings, ...rows], 2), ''];
}

/** A search has many steps, and its turns matter at its capacity. */
function stepsWithTurns({ steps, capacity }: LoadTest['analysis']): StepFigures[] {
  if (!capacity) return steps;
  const load = capacity.rate ?? capacity.concurrency ?? capacity.above?.load;
  return steps.filter((step) => loadOf(step) === load).slice(-1);
}

function powerLines({ record, analysis: { steps } }: LoadTest): string[] {
  const sensor = record.steps.findLast(({ samples }) => samples.power?.sensor)?.samples.power?.sensor;
  const reasons = new Set(steps.flatMap(({ unknown }) => unknown.energy_j_per_token ?? []));
  const idle = sensor?.idle_w.value;
  return [
    ...(sensor
      ? [
          joined([sensorPhrase(sensor), !!idle && `${withUnit(idle, 'W')} at idle, which the figures include`], '; ') ??
            '',
        ]
      : []),
    ...[...reasons].map((reason) => `unknown: ${reason}`),
  ];
}

export function loadSummary(load: LoadTest, furtherNotes: readonly string[] = []): string {
  const { record, analysis } = load;
  const { steps, capacity } = analysis;
  const resources = RESOURCE_COLUMNS.filter(({ text }) => steps.some((step) => text(step) !== null));
  const notes = analysis.findings.filter(({ code }) => code !== 'check_failed').map(({ message }) => message);
  const tables = [
    stepsTable(load, THROUGHPUT_COLUMNS, true),
    '',
    ...latencyLines(load),
    '',
    stepsTable(load, resources),
    '',
  ];
  return [
    ...subjectLines(record.identity, recordedHardwareName(record), hardwareOf(record).os),
    prose(planLine(record)),
    prose(`Objective: ${objectivesPhrase(record.plan)}`),
    '',
    ...(steps.length > 0 ? tables : []),
    ...stepsWithTurns(analysis).flatMap((step) => turnLines(step, record)),
    ...labelled('Power', powerLines(load)),
    ...labelled('Checks', checkLines(analysis)),
    ...labelled('Notes', [...notes, ...furtherNotes]),
    ...labelled('Capacity', capacity ? [capacity.statement] : []),
  ].join('\n');
}
