// How close the search comes to the true capacity of simulated queues. Usage: node test/bench/load/search.js [SEARCHES] [DURATION]
import { quantile } from 'simple-statistics';
import {
  exponential,
  fixedServiceWaits,
  highest,
  shareWithin,
  simulatedSearch,
} from '../../support/queue-simulation.js';

const searches = Number(process.argv[2] ?? 300);
const QUEUES = [
  { slots: 1, meanSeconds: 0.1, varies: false, waitMs: 500 },
  { slots: 4, meanSeconds: 0.1, varies: false, waitMs: 200 },
  { slots: 4, meanSeconds: 2, varies: false, waitMs: 2000 },
  { slots: 4, meanSeconds: 2, varies: true, waitMs: 2000 },
  { slots: 32, meanSeconds: 5, varies: true, waitMs: 2000 },
];

const simulatedShareWithin = (seconds, ...queue) =>
  fixedServiceWaits(...queue).filter((wait) => wait <= seconds).length / 1e6;

function trueCapacity({ slots, meanSeconds, varies, waitMs }, { attainment }) {
  const share = varies ? shareWithin : simulatedShareWithin;
  return highest((rate) => share(waitMs / 1000, rate, slots, meanSeconds) >= attainment, slots / meanSeconds);
}

const rows = QUEUES.map((given) => {
  const { slots, meanSeconds, varies, waitMs } = given;
  const queue = { ...given, serviceSeconds: varies ? exponential(meanSeconds) : () => meanSeconds };
  const plan = {
    kind: 'rate',
    arrivals: 'poisson',
    slo: { ttft: waitMs },
    attainment: 0.95,
    duration_s: Number(process.argv[3] ?? 30),
  };
  const truth = trueCapacity(queue, plan);
  const found = Array.from({ length: searches }, (_, seed) => simulatedSearch(queue, plan, seed));
  const errors = found.map(({ capacity }) => (capacity.rate ?? 0) / truth - 1);
  const share = (test) => `${Math.round((100 * errors.filter(test).length) / searches)}%`;
  const medianOf = (read) =>
    quantile(
      found.map(({ steps }) => steps.reduce((sum, step) => sum + read(step), 0)),
      0.5,
    );
  return {
    queue: `M/${varies ? 'M' : 'D'}/${slots}, ${meanSeconds} s, wait ${waitMs} ms`,
    capacity: Number(truth.toPrecision(3)),
    'error p5, p50, p95': quantile(errors, [0.05, 0.5, 0.95])
      .map((error) => `${(100 * error).toFixed(1)}%`)
      .join(' '),
    'within 10%': share((error) => Math.abs(error) <= 0.1),
    'too high': share((error) => error > 0),
    steps: medianOf(() => 1),
    requests: medianOf(({ requests }) => requests),
    minutes: Math.round(medianOf(({ duration_s }) => duration_s) / 6) / 10,
  };
});
console.table(rows);
