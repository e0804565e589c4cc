import { setTimeout } from 'node:timers/promises';
import type { ServerCounters } from '../../record/generated/trial.ts';
import type { Client } from '../http/client.ts';
import { metricTotal, readPrometheus } from '../http/prometheus.ts';
import type { ServedModel } from '../server/contract.ts';

/** The names under which a server publishes each counter at /metrics. */
export type CounterNames = { [Key in keyof ServerCounters]: string } & {
  /** Gauges of the requests under way, if they are always up to date. */
  open?: string[];
};

/** A server may count a request just after its last byte. */
const SETTLING = { polls: 5, everyMs: 50 };

/** Reads a server's counters before and after a repetition. Whatever they grew by is ours, unless they show another client. */
export function counterWatcher(client: Client, { open = [], ...names }: CounterNames): ServedModel['watchClients'] {
  async function read(): Promise<{ totals: Map<string, number | null>; requests: number | null; isBusy: boolean }> {
    const metrics = await readPrometheus(client);
    const totals = new Map(Object.entries(names).map(([key, name]) => [key, metricTotal(metrics, name)]));
    return {
      totals,
      requests: totals.get('requests') ?? null,
      isBusy: open.some((name) => metricTotal(metrics, name)),
    };
  }
  let hadFailure = false;

  return async () => {
    const before = await read();
    return async (requests) => {
      const expected = (before.requests ?? 0) + requests.length;
      let after = await read();
      for (let poll = 0; poll < SETTLING.polls && after.requests !== null; poll++) {
        if (after.requests >= expected && !after.isBusy) break;
        await setTimeout(SETTLING.everyMs, undefined, { signal: client.signal });
        after = await read();
      }
      // A request that failed may be counted late, or never.
      const wasDoubtful = hadFailure;
      hadFailure = requests.some(({ failure }) => failure !== null);
      if (before.requests === null || after.requests === null || wasDoubtful || hadFailure)
        return { check: 'not_reported' };
      if (before.isBusy || after.isBusy || after.requests > expected) return { check: 'other_client' };
      if (after.requests < expected) return { check: 'not_reported' };

      const growth = [...after.totals].flatMap(([key, total]) => {
        // A counter may appear only with its first event.
        const grown = total === null ? -1 : total - (before.totals.get(key) ?? 0);
        return grown >= 0 ? [[key, grown]] : [];
      });
      return { check: 'passed', counters: Object.fromEntries(growth) };
    };
  };
}
