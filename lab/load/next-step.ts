import { endSeconds, measuredRequests, meets, neverEnded } from '../analysis/load/requests.ts';
import { figuresOfStep } from '../analysis/load/step.ts';
import { exactBounds } from '../analysis/statistics/proportion.ts';
import type { LoadPlan, LoadRequest, Step, StepFigures } from '../record/generated/load.ts';
import type { Primer } from './primer.ts';
import { type NextStep, nextStepOfSearch } from './search.ts';

/** A primer that took next to no time, or failed at once, says nothing of the capacity. */
const HIGHEST_FIRST_RATE = 50;
const LEAST_LONE_REQUESTS = 3;

/** What is kept of a step that is over. Its requests are in the journal. */
export interface FinishedStep {
  figures: StepFigures;
  sent: number;
  stopped: Step['stopped'];
  leftBacklog: boolean;
  /** For each measured request that had the runtime to itself, whether it met the objectives. */
  alone: boolean[];
}

function loneRequests(step: Step): LoadRequest[] {
  const all = step.requests.toSorted((a, b) => a.due_s - b.due_s);
  const measured = new Set(measuredRequests(step));
  let busyUntil = 0;
  return all.filter((request, at) => {
    const isAlone = request.due_s >= busyUntil && endSeconds(request) <= (all[at + 1]?.due_s ?? Infinity);
    busyUntil = Math.max(busyUntil, endSeconds(request));
    return isAlone && measured.has(request);
  });
}

export function finishedStepOf(step: Step, plan: LoadPlan): FinishedStep {
  const figures = figuresOfStep(step, plan);
  return {
    figures,
    sent: step.requests.length,
    stopped: step.stopped,
    leftBacklog: step.requests.some(neverEnded),
    alone: figures.verdict === 'lab_limited' ? [] : loneRequests(step).map((request) => meets(request, plan.slo)),
  };
}

/** The next of the loads that were listed, or of a search. */
export function nextStepOf(all: readonly FinishedStep[], plan: LoadPlan, idle: Primer): NextStep | undefined {
  // A step that lost its runtime is made again.
  const done = all.filter(({ stopped }) => stopped !== 'runtime_lost');
  if (done.some(({ stopped }) => stopped === 'requests')) return undefined;
  if (plan.loads || plan.trace) {
    const load = (plan.loads ?? [0])[done.length];
    return load === undefined ? undefined : { load, leastRequests: 1 };
  }
  const alone = done.flatMap((step) => step.alone);
  const { high = 1 } = exactBounds(alone.filter(Boolean).length, alone.length) ?? {};
  const state = {
    steps: done.map(({ figures }) => figures),
    // At this rate a runtime with one slot is just full.
    firstLoad: plan.kind === 'rate' ? Math.min(HIGHEST_FIRST_RATE, Math.max(0.001, 1 / idle.busySeconds)) : 1,
    missesAlone: alone.length >= LEAST_LONE_REQUESTS && high < plan.attainment,
  };
  return nextStepOfSearch(state, plan);
}
