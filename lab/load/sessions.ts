import { setMaxListeners } from 'node:events';
import { LIMITS } from '../base/limits.ts';
import { type Attempt, requestFor } from '../measure/prompts.ts';
import { MOST_ERRORS } from '../measure/request-errors.ts';
import type { Stream } from '../measure/stream-span.ts';
import { spanOf, storedSpan } from '../measure/stream-span.ts';
import type { LoadRequest, StopCause } from '../record/generated/load.ts';
import type { Question, Reply, Task } from '../workloads/task.ts';
import { StepClock } from './clock.ts';
import { ranOutOfSockets, send } from './request.ts';

export interface SessionSetup extends Omit<Attempt, 'task' | 'lane'> {
  /** How many more requests the test may send. */
  budget: number;
}

/** Of streams that wait for a tokenizer, which must not run while requests are being timed. */
const MOST_KEPT_PIECES = 1_000_000;
const SESSION_OVER = Symbol('session over');

/** The sessions of one step. A session is one task, whose requests follow each other. */
export class Sessions {
  readonly clock = new StepClock();
  /** Those that have ended, in that order. */
  readonly requests: LoadRequest[] = [];
  /** The runtime's own words for the first few failures. */
  readonly errors = new Set<string>();
  started = 0;
  stopped: { cause: StopCause; at: number } | undefined;

  readonly #setup: SessionSetup;
  readonly #closing = new AbortController();
  readonly #abandoning = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  /** When each request that has not ended is due, or was. */
  readonly #pending = new Set<{ due: number }>();
  readonly #unaccounted = new Map<LoadRequest, Stream>();
  #keptPieces = 0;
  #sent = 0;
  #closedAt = Infinity;
  #fault: { error: unknown } | undefined;

  constructor(setup: SessionSetup) {
    this.#setup = setup;
    setMaxListeners(0, this.#closing.signal, this.#abandoning.signal);
  }

  get open(): number {
    return this.#running.size;
  }

  get isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** A request that fell due before the close is still sent, however late the lab is. */
  admits(due: number): boolean {
    return due < this.#closedAt && !this.stopped && !this.#abandoning.signal.aborted;
  }

  /** Waits for that time, or for the close. */
  until(seconds: number): Promise<void> {
    return this.clock.until(seconds, this.#closing.signal);
  }

  /** How many requests that have not ended were due from `from` on, and before `to`. */
  pendingBetween(from: number, to: number): number {
    let count = 0;
    for (const { due } of this.#pending) if (due >= from && due < to) count++;
    return count;
  }

  close(at = this.clock.now()): void {
    this.#closedAt = Math.min(this.#closedAt, at);
    this.#closing.abort();
  }

  stop(cause: StopCause): void {
    this.stopped ??= { cause, at: this.clock.now() };
    this.close();
  }

  /** Gives up the open requests, which go on record as unfinished. */
  abandon(): void {
    this.close();
    this.#abandoning.abort();
  }

  /** Starts a session that was due at that time. Resolves when it is over, to whether all its requests succeeded. */
  start(task: Task, due: number, lane?: number): Promise<boolean> {
    if (this.open >= LIMITS.openSessions) this.stop('open_sessions');
    if (!this.admits(due)) return Promise.resolve(false);
    const running = this.#converse(task, due, lane)
      .catch((error) => {
        if (error === SESSION_OVER) return false;
        this.#fault ??= { error };
        this.abandon();
        return false;
      })
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  async #converse(task: Task, firstDue: number, lane: number | undefined): Promise<true> {
    const { clock } = this;
    const { cell, runtime, budget } = this.#setup;
    const session = this.started++;
    const limits = { timeoutSeconds: cell.config.timeout_s, signal: this.#abandoning.signal };
    let [turn, due] = [0, firstDue];

    const ask = async (question: Question): Promise<Reply> => {
      const pending = { due };
      this.#pending.add(pending);
      try {
        if (clock.now() < due) await this.until(due);
        if (!this.admits(due)) throw SESSION_OVER;
        if (++this.#sent >= budget) this.stop('requests');
        const request = requestFor({ ...this.#setup, task, lane: session }, question, turn);
        const { observed, reply, stream, failure } = await send(runtime, request, clock.msAt(due), limits);
        this.#record({ session, turn: turn++, ...(lane !== undefined && { lane }), due_s: due, ...observed }, stream);
        due = clock.now();
        if (reply) return reply;
        if (failure && this.errors.size < MOST_ERRORS) this.errors.add(failure.message);
        if (failure?.isFatal) this.stop('runtime_lost');
        if (failure && ranOutOfSockets(failure)) this.stop('sockets');
        throw SESSION_OVER;
      } finally {
        this.#pending.delete(pending);
      }
    };
    function pause(seconds: number): void {
      due = Math.round((due + seconds) * 1e6) / 1e6;
    }
    await task.perform({ ask, pause, timed: (_, work) => work(), isUngraded: true });
    return true;
  }

  #record(request: LoadRequest, stream: Stream | undefined): void {
    this.requests.push(request);
    if (!stream || request.stream !== 'unaccounted' || this.#keptPieces > MOST_KEPT_PIECES) return;
    this.#keptPieces += stream.pieces.length;
    this.#unaccounted.set(request, stream);
  }

  /** Waits for every session, and gives all requests by session and turn. */
  async finished(): Promise<LoadRequest[]> {
    await Promise.all(this.#running);
    if (this.#fault) throw this.#fault.error;
    const { countText } = this.#setup.runtime;
    for (const [request, stream] of this.#unaccounted)
      request.stream = storedSpan(await spanOf({ ...stream, countText }));
    return this.requests.toSorted((a, b) => a.session - b.session || a.turn - b.turn);
  }
}
