import { count, joined, percent } from '../../base/phrases.ts';
import { hardwareName } from '../../interop/extract/hardware.ts';
import type { PublicFiles } from '../../publish/run.ts';
import type { Analysis, PublicRecord } from '../../record/generated/detail.ts';
import type { Extract } from '../../record/generated/extract.ts';
import { prose } from '../terminal.ts';
import { labelled } from './labelled.ts';
import { checkLines, subjectLines } from './measured.ts';
import { latencyLines } from './percentiles.ts';
import { metricsTable } from './run-metrics.ts';
import { powerLines } from './run-power.ts';

function heading({ workload, identity, config }: PublicRecord, extract: Extract): string[] {
  const plan =
    joined(
      [
        count(config.warmups, 'warm-up'),
        count(config.repetitions, 'repetition'),
        config.concurrency > 1 && `${config.concurrency} lanes`,
        `${config.sampling_profile} sampling`,
        `${workload.cache} cache`,
      ],
      ', ',
    ) ?? '';
  return [
    ...subjectLines(identity, hardwareName(extract), extract.hardware.os),
    prose(`Workload ${workload.id} ${workload.version}: ${plan}`),
  ];
}

function tasksLine(
  { accuracy }: Analysis,
  { trials }: PublicRecord,
  { task_success: totals, failure_summary }: Extract,
): string[] {
  const failures = failure_summary.map(({ label, count }) => `${label}: ${count}.`).join(' ');
  if (!accuracy) {
    const hasChecker = trials.some(({ outcomes }) => outcomes.some(({ checked }) => checked));
    const why = hasChecker ? 'accuracy is unknown, since no checked task was answered' : 'no answer was checked';
    return [joined([`${totals.tasks_succeeded} of ${totals.tasks_total} finished; ${why}.`, failures]) ?? ''];
  }
  const { right, tasks, low, high, unanswered_tasks: unanswered = 0 } = accuracy;
  const aside = unanswered > 0 ? `; ${unanswered} more got no answer` : '';
  return [
    `${Number(right.toFixed(1))} of ${tasks} right (95% interval ${percent(low, 0)} to ${percent(high, 0)})${aside}`,
    joined([`${totals.tasks_succeeded} of ${count(totals.tasks_total, 'attempt')} succeeded.`, failures]) ?? '',
  ];
}

/** What was measured on what, the figures, and how far to trust them. */
export function runSummary({ extract, detail: { record, analysis } }: PublicFiles): string {
  const { requests_failed: failed, requests_total: total } = extract.runtime_completion;
  const { level, reasons } = analysis.confidence;
  const said = new Set(['check_failed', 'several_cases']);
  const notes = analysis.findings.filter(({ code }) => !said.has(code)).map(({ message }) => message);
  return [
    ...heading(record, extract),
    '',
    metricsTable({ record, analysis }, failed > 0 ? `${failed} of ${total} requests failed` : ''),
    '',
    ...latencyLines(analysis, record.config.concurrency),
    ...labelled('Tasks', tasksLine(analysis, record, extract)),
    ...labelled('Power', powerLines(record, analysis)),
    ...labelled('Checks', checkLines(analysis)),
    ...labelled('Confidence', [`${level}: ${reasons.join('; ')}`]),
    ...labelled('Notes', notes),
  ].join('\n');
}
