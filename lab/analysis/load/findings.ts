import { groupBy } from '../../base/group.ts';
import { count } from '../../base/phrases.ts';
import { FAILURE_LABELS } from '../../record/failures.ts';
import type { LoadAnalysis, LoadRecord, LoadRequest, StopCause } from '../../record/generated/load.ts';
import { HOST_RULES } from '../findings/host.ts';
import { REQUEST_RULES } from '../findings/requests.ts';
import { counted, type Rules, rule, type SetupFacts } from '../findings/rule.ts';
import { SETUP_RULES } from '../findings/setup.ts';
import { longestTpotOf, measuredRequests, tpotOf } from './requests.ts';

export interface LoadFacts extends SetupFacts, Omit<LoadAnalysis, 'findings'> {
  record: LoadRecord;
  /** The measured requests that succeeded. */
  requests: LoadRequest[];
}

const STOPS: Record<StopCause, string> = {
  open_sessions: 'more sessions were open than the lab allows',
  requests: 'the test reached its limit of requests',
  memory: "the lab's own memory reached its limit",
  sockets: 'the lab ran out of sockets',
  runtime_lost: 'the runtime was lost',
};
const FAILURES = { ...FAILURE_LABELS, unfinished: 'Still open when the lab stopped waiting' };
const WIDEST_BRACKET = 1.1;

const OWN_RULES: Rules<LoadFacts> = {
  incomplete: rule(
    ({ record: { ending } }) => ending !== 'completed' && { ending },
    ({ ending }) => `The test is incomplete: ${ending === 'interrupted' ? 'it was interrupted' : STOPS.runtime_lost}.`,
    'incomplete test',
  ),
  resumed: rule(
    ({ record: { resumptions } }) => resumptions > 0 && { resumptions },
    ({ resumptions }) => `The test was resumed ${count(resumptions, 'time')}, so it has a gap between steps.`,
    'resumed',
  ),
  step_stopped: rule(
    ({ record }) => record.steps.flatMap(({ stopped: cause }, at) => (cause ? { step: at + 1, cause } : [])),
    ({ step, cause }) => `Step ${step} was stopped early, since ${STOPS[cause]}.`,
    'a step was stopped',
  ),
  lab_late: rule(
    ({ record, steps }) =>
      record.steps.flatMap(({ stopped, paused_s = 0, timer_late_ms }, at) => {
        const late_ms = Math.round(Math.max(timer_late_ms, steps[at]?.late_ms.p99 ?? 0, paused_s * 1000));
        return steps[at]?.verdict === 'lab_limited' && !stopped ? { step: at + 1, late_ms } : [];
      }),
    ({ step, late_ms }) =>
      `In step ${step} the lab was the limit: it ran up to ${late_ms} ms late, which the latencies include. The step earns no capacity. Give the lab a core of its own.`,
    'the lab was the limit',
  ),
  requests_failed: rule(
    ({ record }) => {
      const failures = record.steps.flatMap(measuredRequests).flatMap(({ failure }) => failure ?? []);
      return groupBy(failures, (failure) => failure).map((own) => ({ category: own[0], count: own.length }));
    },
    (own) => `${FAILURES[own.category]}: ${count(own.count, 'request')}, counted as missing every objective.`,
    null,
  ),
  tpot_unknown: rule(
    ({ requests }) => counted(requests.filter((own) => tpotOf(own) === null && longestTpotOf(own) !== null)),
    (own) =>
      `The stream does not show the time per token of ${count(own.count, 'request')}. Its percentiles leave those out, and its objective is held against the most that it can have been.`,
    'time per token unknown',
  ),
  part_of_trace: rule(
    ({ record: { plan } }) =>
      plan.trace && plan.trace.sessions < plan.trace.rows && { rows: plan.trace.rows, replayed: plan.trace.sessions },
    ({ rows, replayed }) => `Only the first ${replayed} of the trace's ${rows} rows were replayed.`,
    'part of the trace',
  ),
  cached_prompts: rule(
    ({ record }) => record.workload.cache === 'warm' && record.plan.kind !== 'trace',
    'The workload repeats its prompts and lets the runtime cache them, so the load is lighter than that of new prompts.',
    'cached prompts',
  ),
  wide_bracket: rule(
    ({ capacity, record }) => {
      const [load, above] = [capacity?.rate ?? capacity?.concurrency, capacity?.above?.load ?? Infinity];
      return load && above > Math.max(load * WIDEST_BRACKET, record.plan.kind === 'rate' ? 0 : load + 1) ? {} : false;
    },
    'The search ended before it had the capacity to within 10%, so the true one may be well above it.',
    'capacity is a lower bound',
  ),
};

export const LOAD_RULES: Rules<LoadFacts> = { ...OWN_RULES, ...SETUP_RULES, ...HOST_RULES, ...REQUEST_RULES };
