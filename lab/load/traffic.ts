import { shuffled } from '../base/random.ts';
import type { Task } from '../workloads/task.ts';
import type { Sessions } from './sessions.ts';

/** The part of a step that is measured, in seconds on its clock. */
export interface Window {
  from: number;
  to: number;
}

/** A way to offer load. */
export interface Traffic {
  /** Starts sessions until they are closed. */
  feed(sessions: Sessions): Promise<void>;
  /** Resolves once the window is over, or the sessions are closed. */
  window(sessions: Sessions): Promise<Window>;
  /** When the window is expected to end. */
  seconds: number;
  /** For how long after the window the load goes on, so that the window's last requests meet it too. */
  coolDownSeconds: number;
  /** The window lasts until the last answer, since no steady load goes on after it. */
  endsWithAnswers?: true;
}

/** A warm-up is at least this share of its window. */
export const WARMUP_SHARE = 0.2;

/** What a step is to be. */
export interface StepSize {
  warmupSeconds: number;
  leastSeconds: number;
  leastSessions: number;
  /** How long one session takes on the idle runtime. */
  sessionSeconds: number;
  /** For how long the lab waits on a runtime that answers nothing. */
  patienceSeconds: number;
}

/** Deals every task once before any comes again, so that a short step has the workload's own mix. */
export function dealer(tasks: readonly Task[], random: () => number): () => Task {
  let left = shuffled(tasks, random);
  return () => {
    if (left.length === 0) left = shuffled(tasks, random);
    return left.pop() as Task;
  };
}
