// The figures in the analysis of a detail.json, from its record. It need not have every metric that is known today.
import type { Path } from '../../files/schema.ts';
import { CHECK_MEANINGS, CHECK_NAMES } from '../../record/checks.ts';
import type { Detail, Exclusion, Summaries, Summary } from '../../record/generated/detail.ts';
import type * as Stored from '../../record/generated/trial.ts';
import type { Problem } from '../answers.ts';
import { problemAt, recomputed } from './differences.ts';
import { summaryProblems } from './extract-figures.ts';
import {
  type Formula,
  formulaFor,
  isMeasured,
  middle,
  OF_SENSOR,
  ofRecord,
  type Repetition,
  requestsIn,
  streamRate,
  succeeded,
} from './formulas.ts';
import { ascending, fairCoinTails, mean, percentiles, ratio, sum, trend, wilson } from './statistics.ts';

const failed = (code: Stored.CheckCode): boolean => CHECK_MEANINGS[code].status === 'failed';

/** What must be on record for a repetition to be left out. A method need not leave out all that it may. */
export const CAUSES: Record<Exclusion['cause'], (repetition: Stored.Repetition) => boolean> = {
  failed_request: (repetition) => !requestsIn(repetition).every(succeeded),
  reload: ({ checks }) => failed(checks.no_reload_during_run),
  paused: ({ paused_s }) => paused_s !== undefined,
  restarted: ({ outcomes }) => new Set(outcomes.map(({ restarts }) => restarts)).size > 1,
  contention: ({ checks }) => failed(checks.no_contention_during_run),
};

function formulaIn({ record }: Detail, id: string): Formula | undefined {
  const declared = record.identity.metrics?.find((metric) => metric.id === id);
  // A user may have chosen an id that a later release gives to a metric of its own.
  if (!declared) return formulaFor(id);
  return { unit: declared.unit, compute: middle(({ custom = {} }) => (Object.hasOwn(custom, id) ? custom[id] : null)) };
}

/** The metrics of a later method, whose values are taken as stated. The statistics over them are still checked. */
export function unknownMetrics(detail: Detail): string[] {
  const { metrics, cases } = detail.analysis;
  const ids = new Set([metrics, ...cases.map((own) => own.metrics)].flatMap(Object.keys));
  return [...ids].filter((id) => !formulaIn(detail, id));
}

/** A method chooses how many values its interval leaves out, and whether to fit a trend. What it states must be right. */
function inferenceProblems(summary: Summary, at: Path): Problem[] {
  const { interval, drift } = summary;
  const included = summary.values.filter(({ excluded }) => !excluded);
  const sorted = ascending(included.map(({ value }) => value));
  const coverages = fairCoinTails(sorted.length).map((tail) => 1 - 2 * tail);
  const trimmed = Math.max(
    0,
    coverages.findLastIndex((coverage) => coverage > (interval?.coverage ?? 1) - 1e-9),
  );
  const expected = {
    interval: interval && { low: sorted[trimmed], high: sorted.at(-1 - trimmed), coverage: coverages[trimmed] },
    drift: drift && trend(included.map(({ repetition, value }) => ({ order: repetition, value }))),
  };
  return recomputed(summary, expected, at);
}

function sensorScopes({ record }: Detail, id: string, measured: Repetition[]): Set<string> {
  if (!OF_SENSOR.has(id) || record.identity.metrics?.some((declared) => declared.id === id)) return new Set();
  const valued = measured.filter((own) => formulaFor(id)?.compute(own) !== null);
  return new Set(valued.flatMap(({ sensor }) => sensor?.scope ?? []));
}

function summariesProblems(detail: Detail, summaries: Summaries, measured: Repetition[], at: Path): Problem[] {
  const excluded = new Set(detail.analysis.exclusions.map(({ repetition }) => repetition));
  return Object.entries(summaries).flatMap(([id, summary]) => {
    const formula = formulaIn(detail, id);
    const stated = summary.status === 'measured' ? summary.values : [];
    const values = formula ? measured.map((own) => ({ repetition: own.index, value: formula.compute(own) })) : stated;
    const leftOut = id === 'success_rate' ? new Set<number>() : excluded;
    const [scope, otherScope] = sensorScopes(detail, id, measured);
    return [
      // Repetitions that sensors of different scopes measured have no summary.
      ...summaryProblems(summary, { unit: formula?.unit, values: otherScope ? [] : values }, leftOut, [...at, id]),
      ...(scope && !otherScope ? recomputed(summary, { scope }, [...at, id]) : []),
      ...(summary.status === 'measured' ? inferenceProblems(summary, [...at, id]) : []),
    ];
  });
}

function checkedAttempts({ record }: Detail): Stored.Outcome[] {
  return record.trials.filter(isMeasured).flatMap(({ outcomes }) => outcomes.filter(({ checked }) => checked));
}

/** For each task with a checker, the share of its attempts that were right. A file says if it counts only answered ones. */
export function shareRight(detail: Detail): Map<string, number> {
  const { accuracy } = detail.analysis;
  const countsFailures = accuracy !== null && accuracy.unanswered_tasks === undefined;
  const attempts = new Map<string, number[]>();
  for (const { task_id, failure_category, requests } of checkedAttempts(detail)) {
    if (!countsFailures && !requests.every(succeeded)) continue;
    if (!attempts.has(task_id)) attempts.set(task_id, []);
    attempts.get(task_id)?.push(Number(failure_category === null));
  }
  return new Map([...attempts].map(([task, results]) => [task, mean(results) ?? 0]));
}

function accuracyOf(detail: Detail): object | null {
  const shares = [...shareRight(detail).values()];
  const [tasks, right] = [shares.length, sum(shares)];
  if (tasks === 0) return null;
  const unsteady_tasks = shares.filter((share) => !Number.isInteger(share)).length;
  const unanswered_tasks = new Set(checkedAttempts(detail).map(({ task_id }) => task_id)).size - tasks;
  const stated = detail.analysis.accuracy ?? {};
  const counts = { unsteady_tasks, ...('unanswered_tasks' in stated && { unanswered_tasks }) };
  return { tasks, right, rate: right / tasks, ...wilson(right, tasks), ...counts };
}

/** A check of the run is the worst of its measured repetitions' checks. */
export function checksOf(measured: { checks: Stored.Checks }[]): object {
  const entries = CHECK_NAMES.map((name) => {
    const codes = measured.map(({ checks }) => checks[name]);
    const first = (status: string): Stored.CheckCode | undefined =>
      codes.find((own) => CHECK_MEANINGS[own].status === status);
    const code = first('failed') ?? first('unknown') ?? first('passed') ?? codes[0] ?? 'nothing_measured';
    const applies = CHECK_MEANINGS[code].status !== 'not_applicable';
    return [name, { code, applies, ok: code === 'passed' ? true : failed(code) ? false : null }];
  });
  return Object.fromEntries(entries);
}

/** Earlier releases stated none. */
function latencyProblems(stated: Pick<Detail['analysis'], 'percentiles'>, included: Repetition[], at: Path): Problem[] {
  if (!stated.percentiles) return [];
  const requests = included.flatMap(requestsIn).filter(succeeded);
  const expected = {
    ttft_ms: percentiles(requests.map(({ ttft_ms }) => ttft_ms)),
    tpot_ms: percentiles(requests.map((request) => ratio(1000, streamRate(request)))),
    e2e_ms: percentiles(requests.map(({ wall_ms }) => wall_ms)),
  };
  return recomputed(stated.percentiles, expected, [...at, 'percentiles']);
}

export function detailFigureProblems(detail: Detail): Problem[] {
  const { record, analysis } = detail;
  const stored = record.trials.filter(isMeasured);
  const [measured, byIndex] = [stored.map(ofRecord), new Map(stored.map((own) => [own.index, own]))];
  const ofCase = (name: string): Repetition[] =>
    measured.map((own) => ({ ...own, outcomes: own.outcomes.filter((task) => (task.case ?? task.task_id) === name) }));
  const excluded = new Set(analysis.exclusions.map(({ repetition }) => repetition));
  const figureProblems = (
    stated: Pick<Detail['analysis'], 'metrics' | 'percentiles'>,
    own: Repetition[],
    at: Path,
  ): Problem[] => [
    ...summariesProblems(detail, stated.metrics, own, [...at, 'metrics']),
    ...latencyProblems(
      stated,
      own.filter(({ index }) => !excluded.has(index)),
      at,
    ),
  ];
  return [
    ...figureProblems(analysis, measured, ['analysis']),
    ...analysis.cases.flatMap((own, at) => figureProblems(own, ofCase(own.case), ['analysis', 'cases', at])),
    ...recomputed(analysis, { accuracy: accuracyOf(detail), checks: checksOf(stored) }, ['analysis']),
    ...analysis.exclusions.flatMap(({ repetition, cause }, at) => {
      const own = byIndex.get(repetition);
      return own && CAUSES[cause](own)
        ? []
        : problemAt(['analysis', 'exclusions', at], `is for a cause, ${cause}, that is not on record`);
    }),
  ];
}
