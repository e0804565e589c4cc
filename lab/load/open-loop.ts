// Sessions start on a schedule, whatever the server does.
import type { LoadPlan } from '../record/generated/load.ts';
import type { Task } from '../workloads/task.ts';
import type { Sessions } from './sessions.ts';
import { type StepSize, type Traffic, WARMUP_SHARE, type Window } from './traffic.ts';

/** Starts a session at each of the times, which are in order. */
export async function feedAtTimes(
  sessions: Sessions,
  times: readonly number[],
  taskAt: (position: number) => Task,
): Promise<void> {
  let now = 0;
  for (const [position, due] of times.entries()) {
    // All that are overdue leave together, or a busy lab would fall further behind with each.
    if (due > now) {
      await sessions.until(due);
      now = sessions.clock.now();
    }
    if (!sessions.admits(due)) return;
    void sessions.start(taskAt(position), due);
  }
}

export interface Arrivals extends Window {
  times: number[];
}

/**
 * The arrivals of a warm-up, a window and a cool-down. Each part holds exactly its share of the rate: a Poisson process
 * with a given count is that many uniform times, and a count left to chance would make the load itself uncertain.
 */
export function arrivalsAt(
  rate: number,
  arrivals: LoadPlan['arrivals'],
  { warmupSeconds, leastSeconds, leastSessions }: StepSize,
  random: () => number,
): Arrivals {
  const microseconds = (count: number): number => Math.round((count / rate) * 1e6);
  function part(before: number, count: number): number[] {
    const [from, to] = [microseconds(before), microseconds(before + count)];
    const offsets = Array.from({ length: count }, (_, at) => (arrivals === 'constant' ? at / count : random()));
    return offsets.sort((a, b) => a - b).map((offset) => (from + Math.floor(offset * (to - from))) / 1e6);
  }
  // The small amount keeps a product such as 1.1 * 10 from being rounded up to 12.
  const measured = Math.max(leastSessions, Math.ceil(rate * leastSeconds - 1e-9));
  const warmup = Math.round(Math.max(rate * warmupSeconds, measured * WARMUP_SHARE));
  return {
    from: microseconds(warmup) / 1e6,
    to: microseconds(warmup + measured) / 1e6,
    times: [...part(0, warmup), ...part(warmup, measured), ...part(warmup + measured, Math.ceil(rate * warmupSeconds))],
  };
}

export function openLoop({ from, to, times }: Arrivals, coolDownSeconds: number, nextTask: () => Task): Traffic {
  return {
    feed: (sessions) => feedAtTimes(sessions, times, nextTask),
    window: (sessions) => sessions.until(to).then(() => ({ from, to })),
    seconds: to,
    coolDownSeconds,
  };
}
