// Chooses each next step from the steps so far, and from nothing else, so that a resumed search goes on as it would have.
import { type Claim, type JudgedStep, type PooledSteps, pooledByLoad } from '../analysis/load/capacity.ts';
import { LIMITS } from '../base/limits.ts';

export interface NextStep {
  load: number;
  leastRequests: number;
}

export interface SearchState {
  steps: readonly JudgedStep[];
  /** The load of the first step. */
  firstLoad: number;
  /** Requests that had the runtime to themselves miss too often, so no lower load can do. */
  missesAlone: boolean;
}

/** The bracket is narrowed to half of the promised 10%, since each of its ends is uncertain. */
const NARROW = 1.05;
/** While the load doubles or halves, a step need only show on which side of the capacity it lies. */
const SCOUTING_REQUESTS = 10;
/** In bisecting, a step has this share of the requests that would confirm it. */
const BISECTING_SHARE = 0.4;
/** Each end of the bracket gets so many steps, and so many times the requests that could confirm it. */
const EFFORT = { below: 2, above: 1 };
/** A load is tested again if it missed at most so many times as often as is allowed, and a few times more. */
const NEAR_MISS = { factor: 3, more: 2 };
/** A step is planned a little longer than is needed, since its number of requests is not known beforehand. */
const SPARE = 1.1;
const MOST_STEPS = 48;
const MOST_HALVINGS = 6;
/** Of steps at one load that show nothing, because the lab was late or a check failed. */
const MOST_IDLE_TRIES = 2;
const MOST_TRIES = 5;

const RANGES = {
  rate: { least: 0.001, most: LIMITS.loadRate, round: (load: number): number => Number(load.toPrecision(3)) },
  concurrency: { least: 1, most: LIMITS.openSessions, round: Math.round },
};

const isSpent = ({ requests, needed, tries }: PooledSteps, effort: number): boolean =>
  (requests >= effort * needed && tries >= effort) || tries >= MOST_TRIES;

function mayHold(own: PooledSteps): boolean {
  return (
    own.verdict === 'confirmed' || (own.verdict === 'unconfirmed' && own.requests > 0 && !isSpent(own, EFFORT.below))
  );
}

/** Another step at the same load, with at least as many requests as all its earlier steps had together. */
const again = ({ load, needed, requests }: PooledSteps): NextStep => ({
  load,
  leastRequests: Math.max(requests, Math.ceil(needed * SPARE)),
});

/** Doubles or halves the load until the capacity is bracketed, bisects, and then tests both ends with more requests. */
export function nextStepOfSearch({ steps, firstLoad, missesAlone }: SearchState, claim: Claim): NextStep | undefined {
  const { least, most, round } = RANGES[claim.kind === 'rate' ? 'rate' : 'concurrency'];
  const scout = (load: number): NextStep => ({
    load: Math.max(least, Math.min(most, round(load))),
    leastRequests: SCOUTING_REQUESTS,
  });
  if (steps.length === 0) return scout(firstLoad);
  const invalid = steps.slice(-MOST_IDLE_TRIES).filter(({ verdict }) => verdict === 'invalid');
  if (steps.length >= MOST_STEPS || invalid.length === MOST_IDLE_TRIES) return undefined;
  const loads = pooledByLoad(steps, claim);
  const unjudged = loads.find(({ requests, tries }) => requests === 0 && tries < MOST_IDLE_TRIES);
  if (unjudged) return scout(unjudged.load);

  const failing = loads.findIndex((own) => !mayHold(own));
  const [below, above] = failing < 0 ? [loads.at(-1)] : [loads[failing - 1], loads[failing]];
  if (below && !above && below.load < most) return scout(below.load * 2);
  if (above && !below && !missesAlone && above.load > least && loads.length <= MOST_HALVINGS)
    return scout(above.load / 2);
  if (below && above && above.load > below.load * NARROW) {
    const load = round(Math.sqrt(below.load * above.load));
    if (load > below.load && load < above.load)
      return { load, leastRequests: Math.ceil(below.needed * BISECTING_SHARE) };
  }
  if (below && below.verdict !== 'confirmed') return again(below);
  // A burst of misses in a short step must not end the search too low.
  if (!above || above.requests === 0 || isSpent(above, EFFORT.above)) return undefined;
  const tolerated = NEAR_MISS.factor * (1 - claim.attainment) * above.requests + NEAR_MISS.more;
  return above.requests - above.met <= tolerated ? again(above) : undefined;
}
