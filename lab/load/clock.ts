import { setImmediate, setTimeout } from 'node:timers/promises';

const POLL_MS = 10;

/** A step's clock: seconds since it began, to the microsecond. */
export class StepClock {
  readonly #originMs = performance.now();

  now(): number {
    return Math.round((performance.now() - this.#originMs) * 1000) / 1e6;
  }

  /** The same moment on the clock of `performance.now()`. */
  msAt(seconds: number): number {
    return this.#originMs + seconds * 1000;
  }

  /** Never returns early, unless `signal` cuts the wait short. It always lets arriving tokens be read first. */
  async until(seconds: number, signal: AbortSignal): Promise<void> {
    if (this.now() >= seconds) return setImmediate();
    while (this.now() < seconds && !signal.aborted)
      await setTimeout(Math.ceil((seconds - this.now()) * 1000), undefined, { signal }).catch(() => {});
  }

  /** Waits for a condition that no measured time depends on, until `latest` at most. */
  async poll(isMet: () => boolean, latest = Infinity): Promise<void> {
    while (!isMet() && this.now() < latest) await setTimeout(POLL_MS);
  }
}
