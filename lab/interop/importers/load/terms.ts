import { LATENCIES } from '../../../analysis/latencies.ts';
import { PERCENTILES } from '../../../analysis/statistics/percentiles.ts';
import type { CustomMetric } from '../../../record/generated/identity.ts';
import type { ImportedResult } from '../../../record/generated/import.ts';
import { keyOf, numberOf } from '../fields.ts';

/**
 * A request's times. `ttft` runs from sending it to its first token, and `e2e` to its end. `tpot` is the time from the
 * first token to the last, over n - 1 tokens.
 */
export type Latency = (typeof LATENCIES)[number]['objective'];

export const percentileId = (latency: Latency, percentile: number): string => `${latency}_p${percentile}_ms`;

/** The figures of a load test. Goodput counts only the requests that met every objective. */
export const LOAD_METRICS: readonly (CustomMetric & { label: string })[] = [
  { id: 'requests_per_s', label: 'Request rate', unit: 'requests/s', direction: 'higher' },
  { id: 'goodput_per_s', label: 'Goodput', unit: 'requests/s', direction: 'higher' },
  { id: 'completed_requests', label: 'Completed requests', unit: 'requests', direction: null },
  ...LATENCIES.flatMap(({ objective: latency, label }) =>
    Object.values(PERCENTILES).map((at) => ({
      id: percentileId(latency, at),
      label: `${label}, p${at}`,
      unit: 'ms',
      direction: 'lower' as const,
    })),
  ),
];

/** The case of a benchmark whose file does not say how its requests were sent. */
export const UNKNOWN_LOAD = 'serving';
const ALL_AT_ONCE = 'all requests at once';

/** A case's name, with its concurrency if requests ran side by side. Only rows of one case are compared. */
export function atConcurrency(name: string, concurrency: number | null): string {
  return concurrency !== null && concurrency > 1 ? `${name} at concurrency ${concurrency}` : name;
}

/** Names a load by its rate of requests, which is `Infinity` if they were not paced, and by how many ran at once. */
export function caseOfLoad(rate: number | null, concurrency: number | null): string {
  if (rate !== null && rate !== Infinity)
    return `${rate} requests per s${concurrency ? ` at concurrency ${concurrency}` : ''}`;
  if (concurrency) return `concurrency ${concurrency}`;
  return rate === null ? UNKNOWN_LOAD : ALL_AT_ONCE;
}

/** What makes loads of one case unlike: how requests arrived and, where nothing held them back, how many there were. */
export function traitsOfLoad({ case: name, settings, stated }: ImportedResult): string[] {
  const requests = stated.num_prompts ?? stated.completed ?? stated.request_count_avg;
  const isUnbounded = name === UNKNOWN_LOAD || name === ALL_AT_ONCE;
  return [
    ...(settings.arrivals ? [`${settings.arrivals} arrivals`] : []),
    ...(isUnbounded && requests ? [`${requests} requests`] : []),
  ];
}

export const objectiveKey = (name: string): string => `objective_${keyOf(name)}`.slice(0, 64);

/** Goodput means little without its objectives, so they are settings. `limits` has latencies in milliseconds. */
export function objectiveSettings(limits: Record<string, unknown>): Record<string, string> {
  const known = Object.entries(limits).filter(([, limit]) => numberOf(limit) !== null);
  return Object.fromEntries(known.sort().map(([name, limit]) => [objectiveKey(name), String(numberOf(limit))]));
}

/** Such as `tpot 30 and ttft 500`. Null where the file does not name them. */
export function statedObjectives(settings: Record<string, string>): string | null {
  const named = Object.entries(settings).filter(([key]) => key.startsWith(objectiveKey('')));
  return (
    named
      .map(([key, limit]) => `${key.replace(objectiveKey(''), '')} ${limit}`)
      .sort()
      .join(' and ') || null
  );
}
