// A queue of known theory on a simulated clock: the lab's own schedules, verdicts and search, without any waiting.
import { capacityOf } from '../../dist/analysis/load/capacity.js';
import { figuresOfStep } from '../../dist/analysis/load/step.js';
import { seededRandom } from '../../dist/base/random.js';
import { arrivalsAt } from '../../dist/load/open-loop.js';
import { nextStepOfSearch } from '../../dist/load/search.js';
import { byCheck } from '../../dist/record/checks.js';

const NO_SERIES = { method: 'none', interval_s: 1, samples: [], reason: 'not sampled' };
const NO_READING = { method: 'none', value: null, reason: 'not read' };

export const request = (session, due_s, ttft_ms, rest = {}) => ({
  session,
  turn: 0,
  due_s,
  late_ms: 0,
  ttft_ms,
  e2e_ms: (ttft_ms ?? 0) + 90,
  failure: null,
  done_reason: 'length',
  fixed_length: null,
  chunks: 10,
  stream: { tokens: 9, ms: 90 },
  prompt_tokens: 100,
  prompt_cached_tokens: 0,
  completion_tokens: 10,
  ...rest,
});

export const step = (requests, rest = {}) => ({
  ...{ rate: 1, concurrency: null, started_at: '2026-01-01T00:00:00.000Z', from_s: 0, to_s: requests.length },
  ...{ wall_s: 1e5, timer_late_ms: 0, requests, checks: byCheck(() => 'passed') },
  samples: {
    ...{ rss: NO_SERIES, phys_footprint: NO_SERIES, gpu_memory: NO_SERIES, swap_growth_bytes: NO_READING },
    ...{ foreign_cpu_cores: NO_READING, pressure_level: NO_READING, power_source: NO_READING },
  },
  ...rest,
});

/** First come, first served. The first token comes as the service begins, so its time is the wait in the queue. */
export function simulatedStep(rate, { slots, serviceSeconds }, size, random) {
  const { from, to, times } = arrivalsAt(rate, 'poisson', size, random);
  const freeAt = Array(slots).fill(0);
  const requests = times.map((due, session) => {
    const slot = freeAt.indexOf(Math.min(...freeAt));
    const [start, seconds] = [Math.max(due, freeAt[slot]), serviceSeconds(random)];
    freeAt[slot] = start + seconds;
    const [ttft, ms] = [(start - due) * 1000, seconds * 1000];
    return request(session, due, ttft, { e2e_ms: ttft + ms, stream: { tokens: 9, ms } });
  });
  return step(requests, { rate, from_s: from, to_s: to });
}

export const exponential = (mean) => (random) => -mean * Math.log(1 - random());

/** Erlang's formula: the share of requests that wait at most so long in an M/M/c queue. */
export function shareWithin(seconds, rate, slots, meanSeconds) {
  const offered = rate * meanSeconds;
  if (offered >= slots) return 0;
  let blocked = 1;
  for (let count = 1; count <= slots; count++) blocked = (offered * blocked) / (count + offered * blocked);
  const waits = blocked / (1 - (offered / slots) * (1 - blocked));
  return 1 - waits * Math.exp(-(slots / meanSeconds - rate) * seconds);
}

/** The waits of a million plain Poisson arrivals in an M/D/c queue, which has no simple formula. */
export function fixedServiceWaits(rate, slots, serviceSeconds) {
  const [random, gap, freeAt] = [seededRandom(1), exponential(1 / rate), new Float64Array(slots)];
  let now = 0;
  return new Float64Array(1e6).map((_, count) => {
    now += gap(random);
    const start = Math.max(now, freeAt[count % slots]);
    freeAt[count % slots] = start + serviceSeconds;
    return start - now;
  });
}

/** The highest value below `most` of which `holds` is true. */
export function highest(holds, most) {
  let [low, high] = [0, most];
  while (high - low > most * 1e-4) {
    const middle = (low + high) / 2;
    [low, high] = holds(middle) ? [middle, high] : [low, middle];
  }
  return low;
}

export function simulatedSearch(queue, plan, seed) {
  const steps = [];
  const state = { steps, firstLoad: 1 / queue.meanSeconds, missesAlone: false };
  for (let next = nextStepOfSearch(state, plan); next; next = nextStepOfSearch(state, plan)) {
    const warmupSeconds = Math.max(1, plan.duration_s / 5, queue.meanSeconds);
    const size = { warmupSeconds, leastSeconds: plan.duration_s, leastSessions: next.leastRequests };
    steps.push(figuresOfStep(simulatedStep(next.load, queue, size, seededRandom(seed * 100 + steps.length)), plan));
  }
  return { steps, capacity: capacityOf(steps, plan) };
}
