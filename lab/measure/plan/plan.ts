import { canonicalDigest } from '../../files/json.ts';
import { cacheOf } from '../../record/cache.ts';
import type { LoadPlan } from '../../record/generated/load.ts';
import type { PlannedRepetition, StoredCell, StoredExperiment, StoredPlan } from '../../record/generated/plan.ts';
import type { Settings } from '../../record/generated/settings.ts';
import { SAME_PROMPT_SETTINGS } from '../../record/settings.ts';
import { VERSIONS } from '../../record/versions.ts';
import { withoutSecrets } from '../../runtimes/secrets.ts';
import { suitableContext } from '../../workloads/context.ts';
import type { DatasetSummary } from '../../workloads/dataset/summary.ts';
import type { Task } from '../../workloads/task.ts';

/** One combination of settings and workload, which ends as one sealed run. */
export interface Cell extends StoredCell {
  tasks: Task[];
  dataset?: DatasetSummary;
  /** Its workload is a file of prompts, and does not choose a cache. */
  isWarmByDefault?: boolean;
  /** Though it is cold, its prompts get no opening where the runtime's cache can be switched off. */
  keepsText?: boolean;
}

/** A single run, an A/B and a sweep are all this: cells, and the order in which their repetitions run. */
export interface Plan {
  seed: number;
  cells: Cell[];
  /** Every repetition, in order, under the key that plan.json has for them. */
  slots: PlannedRepetition[];
  experiment?: StoredExperiment;
  load?: LoadPlan;
}

export function storedPlan({ seed, cells, slots, experiment, load }: Plan): StoredPlan {
  return {
    schema: 'aiglab.plan/1',
    versions: VERSIONS,
    seed,
    cells: cells.map(({ tasks, dataset, isWarmByDefault, keepsText, ...cell }) => ({
      ...cell,
      settings: withoutSecrets(cell.settings),
    })),
    slots,
    ...(experiment && { experiment }),
    ...(load && { load }),
  };
}

/** The same for plans of which one may resume the other. A server that was started again has another pid. */
export function planDigest(plan: StoredPlan): string {
  const cells = plan.cells.map(({ settings: { pid, ...settings }, ...cell }) => ({ ...cell, settings }));
  return canonicalDigest({ ...plan, cells });
}

/** Settings that only shape requests or the schedule. Any other one needs a runtime of its own. */
const PER_REQUEST = new Set([...SAME_PROMPT_SETTINGS, 'depth', 'limit']);

/** The settings that a runtime is started with. Cells in which they are equal can share its process and cache. */
export function launchOf({ settings, config, workload }: StoredCell): Settings {
  const own = Object.entries(settings).filter(([key]) => !PER_REQUEST.has(key));
  return { ...Object.fromEntries(own), context: settings.context ?? suitableContext(workload.definition, config) };
}

/** Cells with the same key share a process and its cache. Each variant, and each depth that is cached, gets its own, to start it empty. */
export function processKey(cell: StoredCell): string {
  return canonicalDigest([
    launchOf(cell),
    cell.variant ?? null,
    cacheOf(cell) === 'warm' ? (cell.settings.depth ?? null) : null,
  ]);
}

export function numbered(planned: readonly Omit<PlannedRepetition, 'number'>[]): PlannedRepetition[] {
  return planned.map((repetition, number) => ({ number, ...repetition }));
}
