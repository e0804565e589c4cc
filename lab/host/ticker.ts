/** Runs a task at intervals, never two at once. The timer does not keep the process alive. */
export class Ticker {
  readonly #task: () => Promise<void>;
  readonly #intervalMs: number;
  #delayMs: number;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;
  #stopped = false;

  constructor(intervalSeconds: number, task: () => Promise<void>) {
    this.#task = task;
    this.#intervalMs = intervalSeconds * 1000;
    this.#delayMs = this.#intervalMs;
  }

  /** Runs the task now, and from then on at intervals. */
  async tick(): Promise<void> {
    this.#schedule();
    this.#running ??= this.#task().finally(() => {
      this.#running = undefined;
    });
    await this.#running;
  }

  /** Ticks early, then slows down again, so that a process shorter than the interval is still seen. */
  hurry(): void {
    this.#delayMs = this.#intervalMs / 8;
    this.#schedule();
  }

  /** Runs the task one last time. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#running;
    await this.#task();
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    this.#timer = setTimeout(() => this.tick(), this.#delayMs).unref();
    this.#delayMs = Math.min(this.#intervalMs, this.#delayMs * 2);
  }
}
