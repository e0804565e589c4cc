import { canonicalDigest } from '../files/json.ts';
import type { Observed } from '../format/progress.ts';
import type { System } from '../host/system.ts';
import { launchOf } from '../plan/launch.ts';
import type { Cell } from '../plan/plan.ts';
import type { OpenRuntime, Runtime } from '../runtimes/runtime.ts';

const LOG_LIMIT_CHARACTERS = 8 * 2 ** 20;

export interface BenchOptions extends Observed {
  system: System;
  openRuntime: OpenRuntime;
}

/** Holds one runtime at a time, so that two never compete for the machine. Cells that launch alike share it. */
export class Bench {
  readonly #options: BenchOptions;
  #current: { key: string; runtime: Runtime } | undefined;
  #log = '';

  constructor(options: BenchOptions) {
    this.#options = options;
  }

  async use(cell: Cell): Promise<Runtime> {
    const launch = launchOf(cell);
    const key = canonicalDigest(launch);
    if (this.#current?.key === key) return this.#current.runtime;
    await this.clear();
    const { openRuntime, ...options } = this.#options;
    const onLog = (text: string): void => {
      if (this.#log.length < LOG_LIMIT_CHARACTERS) this.#log += text;
    };
    const runtime = await openRuntime({
      ...options,
      settings: cell.settings,
      config: cell.config,
      context: launch.context,
      onLog,
    });
    this.#current = { key, runtime };
    return runtime;
  }

  /** What the runtimes have written since the last call. */
  takeLog(): string {
    const log = this.#log;
    this.#log = '';
    return log;
  }

  async clear(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.runtime.close();
  }
}
