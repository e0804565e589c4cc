import type { ServerCounters } from '../record/generated/trial.ts';
import { quotient } from './statistics/describe.ts';

export const NO_COUNTER = 'the server has no such counter, or did not count these requests alone';

export function serverCachedShare(counters: ServerCounters | undefined): number | null {
  return quotient(counters?.cached_tokens ?? null, counters?.prompt_tokens ?? null);
}

/** The mean wait of a request in the server's own queue. */
export function serverQueueMs(counters: ServerCounters | undefined): number | null {
  return counters?.queue_s === undefined ? null : quotient(counters.queue_s * 1000, counters.requests);
}
