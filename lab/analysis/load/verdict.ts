// The thresholds here are part of the format aiglab.load/1, since a capacity rests on them.
import { hasFailed, SUBJECT_CHECKS } from '../../record/checks.ts';
import type { LoadPlan, LoadRequest, Step, StepVerdict } from '../../record/generated/load.ts';
import { medianOf } from '../statistics/describe.ts';
import { endSeconds } from './requests.ts';

/** Lateness matters once it is over both a busy machine's usual delay and a share of the first token's time. */
const LATE = { leastMs: 25, shareOfTtft: 0.1, leastRequests: 2, shareOfRequests: 0.05 };
/** A steady queue's length wanders with the square root of the arrivals, and the waits in it do not lengthen. */
const SATURATED = { leastGrowth: 4, perRoot: 0.75, slowing: 1.2 };
/** It wanders further if they come at uneven times. */
const UNEVEN_FACTOR = 1.75;

export function queueGrowthOf({ requests }: Step, measured: readonly LoadRequest[]): number {
  const openAt = (seconds = 0): number =>
    requests.filter((request) => request.due_s < seconds && endSeconds(request) > seconds).length;
  return openAt(measured.at(-1)?.due_s) - openAt(measured[0]?.due_s);
}

function isSaturated(step: Step, measured: readonly LoadRequest[], { arrivals }: LoadPlan): boolean {
  const even = Math.max(SATURATED.leastGrowth, SATURATED.perRoot * Math.sqrt(measured.length));
  const allowed = arrivals === 'constant' ? even : even * UNEVEN_FACTOR;
  if (step.concurrency !== null || queueGrowthOf(step, measured) <= allowed) return false;
  if (measured.some(({ failure }) => failure === 'unfinished')) return true;
  const [waits, third] = [measured.map(({ e2e_ms }) => e2e_ms), Math.ceil(measured.length / 3)];
  return (medianOf(waits.slice(-third)) ?? 0) > SATURATED.slowing * (medianOf(waits.slice(0, third)) ?? 0);
}

function wasLate(step: Step, measured: readonly LoadRequest[]): boolean {
  // The lateness is part of the first token's time, and must not excuse itself.
  const ttft = medianOf(measured.map(({ ttft_ms, late_ms }) => (ttft_ms === null ? null : ttft_ms - late_ms)));
  const allowedMs = Math.max(LATE.leastMs, LATE.shareOfTtft * (ttft ?? 0));
  const late = measured.filter(({ late_ms }) => late_ms > allowedMs).length;
  return step.timer_late_ms > allowedMs || late > Math.max(LATE.leastRequests, LATE.shareOfRequests * measured.length);
}

export function measuredTheWrongThing({ checks }: Step): boolean {
  return SUBJECT_CHECKS.some((name) => hasFailed(checks[name]));
}

export function verdictOf(
  step: Step,
  measured: readonly LoadRequest[],
  attainment: number | null,
  plan: LoadPlan,
): StepVerdict {
  if (measured.length === 0 || step.stopped === 'runtime_lost' || measuredTheWrongThing(step)) return 'invalid';
  if (step.paused_s !== undefined || wasLate(step, measured)) return 'lab_limited';
  if (isSaturated(step, measured, plan)) return 'saturated';
  if (step.stopped) return 'lab_limited';
  return (attainment ?? 0) >= plan.attainment ? 'met' : 'missed';
}
