// A primer is one session outside any step. Primers load the model, show how long a session takes on the idle runtime,
// which sizes the steps, and show when the queue of an overloaded step has drained.
import { sum } from 'simple-statistics';
import { endSeconds } from '../analysis/load/requests.ts';
import { LabError } from '../base/errors.ts';
import type { LoadRequest } from '../record/generated/load.ts';
import type { Task } from '../workloads/task.ts';
import { type SessionSetup, Sessions } from './sessions.ts';

/** One session on the idle runtime. */
export interface Primer {
  /** With its pauses. */
  sessionSeconds: number;
  /** The part of that in which the runtime works. */
  busySeconds: number;
  requests: LoadRequest[];
}

/** A backlog is over once a session takes little longer than it did on the idle runtime. */
const DRAINED = { slowing: 1.5, slackSeconds: 0.05, mostTries: 10 };

/** Gives a function that sends the first task once. Each call has a prompt of its own, which no step sends. */
export function primerOf(setup: SessionSetup, signal: AbortSignal | undefined): () => Promise<Primer> {
  let index = 0;
  return async () => {
    signal?.throwIfAborted();
    const sessions = new Sessions({ ...setup, repetition: { ...setup.repetition, index: --index } });
    const abandon = (): void => sessions.abandon();
    signal?.addEventListener('abort', abandon);
    void sessions.start(setup.cell.tasks[0] as Task, 0);
    const requests = await sessions.finished().finally(() => signal?.removeEventListener('abort', abandon));
    signal?.throwIfAborted();
    if (sessions.stopped?.cause === 'runtime_lost')
      throw new LabError(
        'runtime_gone',
        [...sessions.errors].join(' '),
        'Check that the runtime answers, and run again.',
      );
    const busySeconds = sum(requests.map(({ e2e_ms }) => e2e_ms)) / 1000;
    return { sessionSeconds: Math.max(0, ...requests.map(endSeconds)), busySeconds, requests };
  };
}

/** Many servers go on with requests whose client has left, and those would weigh on the next step. */
export async function waitOutBacklog(prime: () => Promise<Primer>, idle: Primer): Promise<void> {
  for (let tries = 0; tries < DRAINED.mostTries; tries++)
    if ((await prime()).busySeconds <= idle.busySeconds * DRAINED.slowing + DRAINED.slackSeconds) return;
}
