import { sum } from 'simple-statistics';
import { groupBy } from '../../base/group.ts';
import type { Capacity, LoadPlan, StepFigures } from '../../record/generated/load.ts';
import { leastSampleFor } from '../statistics/percentiles.ts';
import { attainmentBounds } from './attainment.ts';

export type JudgedStep = Pick<
  StepFigures,
  'rate' | 'concurrency' | 'requests' | 'met' | 'burstiness' | 'mean_open_requests' | 'verdict'
>;
export type Claim = Pick<LoadPlan, 'kind' | 'arrivals' | 'attainment'>;

/** A short step seldom meets the runs of Poisson arrivals that fill a queue, and would flatter the server. */
const POISSON_FACTOR = 5;
/** A step that confirms lasts at least as long as so many requests, one after another. */
const LEAST_TURNOVERS = 6;

/** What all the steps at one load show together. */
export interface PooledSteps {
  load: number;
  /** How many steps were made there, whatever came of them. */
  tries: number;
  requests: number;
  met: number;
  /** The lower bound of the attainment. */
  low: number;
  /** How many requests a step there needs to confirm it. */
  needed: number;
  verdict: 'confirmed' | NonNullable<Capacity['above']>['verdict'];
}

export const loadOf = ({ rate, concurrency }: Pick<JudgedStep, 'rate' | 'concurrency'>): number =>
  rate ?? concurrency ?? 0;

/** Steps are pooled, so that a good one cannot be picked from several. Only the last, and longest, says if the queue grows. */
function pooled(tries: [JudgedStep, ...JudgedStep[]], { arrivals, attainment: target }: Claim): PooledSteps {
  const usable = tries.filter(({ verdict }) => verdict !== 'invalid' && verdict !== 'lab_limited');
  const [requests, met] = [sum(usable.map((step) => step.requests)), sum(usable.map((step) => step.met))];
  const burstiness = sum(usable.map((step) => step.burstiness * step.requests)) / requests;
  const low = attainmentBounds(met, requests, burstiness)?.low ?? 0;
  const last = usable.at(-1);
  const fewest = Math.max(leastSampleFor(target), LEAST_TURNOVERS * (last?.mean_open_requests ?? 0));
  const needed = fewest * (arrivals === 'poisson' ? POISSON_FACTOR : 1);
  function verdict(): PooledSteps['verdict'] {
    if (!last) return tries.some((step) => step.verdict === 'lab_limited') ? 'lab_limited' : 'unconfirmed';
    if (last.verdict === 'saturated') return 'saturated';
    if (met / requests < target) return 'missed';
    return low >= target && last.requests >= needed ? 'confirmed' : 'unconfirmed';
  }
  return { load: loadOf(tries[0]), tries: tries.length, requests, met, low, needed, verdict: verdict() };
}

/** From the lowest load to the highest. */
export function pooledByLoad(steps: readonly JudgedStep[], claim: Claim): PooledSteps[] {
  return groupBy(steps, loadOf)
    .map((tries) => pooled(tries, claim))
    .sort((a, b) => a.load - b.load);
}

/** The highest load at which the attainment is shown to reach its target, and the next one that was tried. */
export function capacityOf(steps: readonly JudgedStep[], claim: Claim): Omit<Capacity, 'statement'> {
  const loads = pooledByLoad(steps, claim);
  const at = loads.findLastIndex(({ verdict }) => verdict === 'confirmed');
  const [best, next] = [loads[at], loads[at + 1]];
  return {
    [claim.kind]: best?.load ?? null,
    requests: best?.requests ?? 0,
    met: best?.met ?? 0,
    attainment_low: best?.low ?? null,
    above: next && next.verdict !== 'confirmed' ? { load: next.load, verdict: next.verdict } : null,
  };
}
