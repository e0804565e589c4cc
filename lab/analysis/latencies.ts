import type { Latencies } from '../record/generated/detail.ts';
import { type Repetition, streamRate, successfulRequestsOf } from './repetition.ts';
import { known, quotient } from './statistics/describe.ts';
import { percentilesOf } from './statistics/percentiles.ts';

/** The tails that a median of medians hides: percentiles over all the successful requests of these repetitions. */
export function latenciesOf(repetitions: readonly Repetition[]): Latencies {
  const requests = repetitions.flatMap(successfulRequestsOf);
  return {
    ttft_ms: percentilesOf(known(requests.map(({ ttft_ms }) => ttft_ms))),
    tpot_ms: percentilesOf(known(requests.map((request) => quotient(1000, streamRate(request))))),
    e2e_ms: percentilesOf(requests.map(({ wall_ms }) => wall_ms)),
  };
}

/** `objective` is the name that `--slo` takes. */
export const LATENCIES = [
  { key: 'ttft_ms', objective: 'ttft', label: 'First token' },
  { key: 'tpot_ms', objective: 'tpot', label: 'Time per token' },
  { key: 'e2e_ms', objective: 'e2e', label: 'Whole request' },
] as const;
