import type { LoadAnalysis, LoadRecord, LoadTest } from '../../record/generated/load.ts';
import { checksOver } from '../checks.ts';
import { findingsBy } from '../findings/rule.ts';
import type { RunStatus } from '../status.ts';
import { capacityOf } from './capacity.ts';
import { LOAD_RULES } from './findings.ts';
import { measuredRequests, succeeded } from './requests.ts';
import { statementOf } from './statement.ts';
import { figuresOfStep } from './step.ts';
import { measuredTheWrongThing } from './verdict.ts';

/** A load test's figures, and today's findings about it. Pure: no clock, no file, no host. */
export function analyseLoad(record: LoadRecord): LoadAnalysis {
  const { plan } = record;
  const steps = record.steps.map((step) => figuresOfStep(step, plan));
  const capacity = plan.loads === null && plan.kind !== 'trace' && capacityOf(steps, plan);
  const results = {
    checks: checksOver(record.steps),
    steps,
    ...(capacity && { capacity: { ...capacity, statement: statementOf(capacity, record) } }),
  };
  const requests = record.steps.flatMap(measuredRequests).filter(succeeded);
  const facts = { ...results, record, measured: record.steps, requests, isConcurrent: true };
  return { ...results, findings: findingsBy(LOAD_RULES, facts) };
}

/** Missed objectives and failures under load are results. A server that answered nothing at all was not tested. */
export function statusOfLoad({ record: { ending, steps } }: LoadTest): RunStatus {
  if (ending !== 'completed') return ending;
  if (steps.some(measuredTheWrongThing)) return 'wrong_thing_measured';
  return steps.some(({ requests }) => requests.some(succeeded)) ? 'completed' : 'requests_failed';
}
