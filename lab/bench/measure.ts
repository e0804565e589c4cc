import { LabError, withAdvice } from '../base/errors.ts';
import type { Progress } from '../base/progress.ts';
import { runPlan, VariantError } from '../experiment/experiment.ts';
import type { Obstacle } from '../experiment/plan/obstacles.ts';
import type { ExperimentPlan } from '../experiment/plan/plan.ts';
import type { PublishedExperiment } from '../experiment/result.ts';
import type { MeasureOptions } from '../measure/locked-host.ts';
import type { Cell } from '../measure/plan/plan.ts';
import { inspectModel } from '../models/inspect.ts';
import { resolveModel } from '../models/resolve.ts';
import { openRuntime } from '../runtimes/registry.ts';
import type { OpenRuntime } from '../runtimes/runtime.ts';
import { admit } from './admit.ts';
import { type Pace, secondsPerRepetition, tryPace } from './estimate.ts';
import { type BenchOutline, configurationKey, outlineOf } from './outline.ts';

export interface MeasureSuiteOptions extends MeasureOptions {
  onOutline?: (outline: BenchOutline) => void;
}

/** A runtime's remedy may name a flag that only `run` and `load` have. */
function inBenchTerms(error: unknown): unknown {
  return error instanceof LabError && error.remedy.includes('--launch')
    ? withAdvice(error, 'A bench needs no --launch for that: give --model a GGUF or ORG/REPO, and no --url.')
    : error;
}

/** Opens what can run the suite, and times a short request on each configuration the first time. */
function pacingOpener(open: OpenRuntime, paces: Map<string, Pace | undefined>): OpenRuntime {
  const failures = new Map<string, LabError>();
  return async (options) => {
    const { settings, context, signal, onProgress } = options;
    const key = configurationKey(settings);
    const cell = `${key} ${context}`;
    // What failed to start is not waited for a second time.
    if (failures.has(cell)) throw failures.get(cell);
    try {
      const header = await admit(settings, context, async (model, quant) =>
        inspectModel((await resolveModel(model, { quant, signal, onProgress })).path),
      );
      // Only the last step is paid for at every start. Those before it, such as building the engine, happen once.
      let [from, step] = [performance.now(), ''];
      function restartClock(progress: Progress): void {
        if (progress.step !== step) [from, step] = [performance.now(), progress.step];
        onProgress?.(progress);
      }
      const runtime = await open({ ...options, onProgress: restartClock });
      if (paces.has(key)) return runtime;
      onProgress?.({ step: `Trying ${settings.runtime}, for the estimate` });
      const trying = tryPace(runtime, options, header, (performance.now() - from) / 1000);
      paces.set(key, await trying.catch((error) => runtime.close().then(() => Promise.reject(error))));
      return runtime;
    } catch (error) {
      const explained = inBenchTerms(error);
      if (explained instanceof LabError) failures.set(cell, explained);
      throw explained;
    }
  };
}

/** Tries every cell, announces the outline, and measures. Progress counts expected time, since a deep request takes far longer. */
export async function measureSuite(
  plan: ExperimentPlan,
  options: MeasureSuiteOptions,
): Promise<PublishedExperiment & { outline: BenchOutline }> {
  const paces = new Map<string, Pace | undefined>();
  // Fitting replaces a cell's tasks, so their sizes are read from a copy.
  const unfitted = new Map(plan.cells.map((cell) => [cell.id, { ...cell }]));
  let outline = outlineOf(plan, []);
  /** By the count of finished requests: the expected milliseconds up to there. */
  const elapsed = [0];

  function onReady(obstacles: Obstacle[], _: Cell[], finished: ReadonlySet<number>): void {
    const blocked = new Set(obstacles.map(({ cell }) => cell));
    const seconds = new Map<string, number>();
    for (const { cell: id } of plan.slots.filter(({ number }) => !finished.has(number))) {
      const cell = unfitted.get(id) as Cell;
      const pace = blocked.has(id) ? undefined : paces.get(configurationKey(cell.settings));
      const own = pace ? secondsPerRepetition(cell, pace) + (seconds.has(id) ? 0 : pace.startSeconds) : 0;
      if (pace) seconds.set(id, (seconds.get(id) ?? 0) + own);
      elapsed.push((elapsed.at(-1) ?? 0) + Math.round(own * 1000));
    }
    outline = outlineOf(plan, obstacles, ({ id }) => seconds.get(id) ?? null);
    options.onOutline?.(outline);
  }

  function onProgress(progress: Progress): void {
    const { step, done = 0, unit } = progress;
    const total = elapsed.at(-1);
    options.onProgress?.(unit === 'requests' && total ? { step, done: elapsed[done] ?? total, total } : progress);
  }

  const open = pacingOpener(options.openRuntime ?? openRuntime, paces);
  const running = runPlan(plan, { ...options, openRuntime: open, isTolerant: true, onReady, onProgress });
  // Of one configuration, a cell's name would only stand in front of the cause.
  const published = await running.catch((error: unknown) => {
    throw error instanceof VariantError && outline.configurations.length === 1 ? error.cause : error;
  });
  return { ...published, outline };
}
