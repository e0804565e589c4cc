import { join } from 'node:path';
import { withBaselines } from '../analysis/experiment.ts';
import { LabError, withSubject } from '../base/errors.ts';
import { executePlan } from '../measure/execute.ts';
import { type History, historyOf } from '../measure/history.ts';
import { openJournal } from '../measure/journal-writer.ts';
import { type LockedHost, type MeasureOptions, withLockedHost } from '../measure/locked-host.ts';
import { type Cell, storedPlan } from '../measure/plan/plan.ts';
import { announcePreview } from '../measure/preview.ts';
import { planResumption, type ServingProcesses } from '../measure/resumption.ts';
import { appendLog } from '../measure/run-folder.ts';
import { requireSameRuntime, servingProcessOf } from '../measure/sameness.ts';
import { withoutStoppedRounds } from '../measure/stopping.ts';
import { RUN_FILES } from '../record/file-names.ts';
import type { Shard } from '../record/generated/experiment.ts';
import type { ExperimentDefinition } from '../record/generated/experiment-definition.ts';
import { logPath } from './cell-runs.ts';
import { ensureBuilt } from './commits/worktree.ts';
import { dropUnfinishedLine, findJournal, folderName, startJournal } from './open-journal.ts';
import { knownObstacles, type Obstacle, obstacleOf } from './plan/obstacles.ts';
import { type ExperimentPlan, planExperiment } from './plan/plan.ts';
import { publishExperiment } from './publish.ts';
import type { PublishedExperiment } from './result.ts';

/** Errors that are recorded as a cell's result. Any other error before the start stops the experiment. */
const CELL_ERRORS = new Set(['prompt_too_long', 'unsupported_model', 'unsupported_setting', 'out_of_memory']);

export interface PlanOptions extends MeasureOptions {
  /** Called once every runtime has been tried, and before anything is measured. */
  onReady?(obstacles: Obstacle[], cells: Cell[], finished: ReadonlySet<number>): void;
  /** Any error of one cell leaves the others to run. */
  isTolerant?: boolean;
}

/** An arm could not be built or opened. A gate and a bisection must know which. */
export class BaselineError extends LabError {}
export class VariantError extends LabError {}

/**
 * Opens every cell's runtime once before anything is measured, so that a mistyped path is found at once,
 * downloads and builds are over, and a resumed experiment is known to have the same binaries and models.
 */
async function preflight(
  { cells, slots: planned, experiment, worktrees }: ExperimentPlan,
  history: History,
  { switcher, signal, onProgress, system }: LockedHost,
  { onReady, isTolerant }: PlanOptions,
): Promise<ServingProcesses> {
  const processes: ServingProcesses = new Map();
  const faults: LabError[] = [];
  const obstacles: Obstacle[] = [];
  const baselines = new Map(withBaselines(cells, experiment.design).map(([base, cell]) => [cell, base]));
  let ready = 0;
  for (const cell of cells) {
    const repetition = planned.find((candidate) => candidate.cell === cell.id);
    if (!repetition) continue;
    // An arm is sized in its own tokens. One that cannot count them gets its baseline's prompts.
    const base = baselines.get(cell);
    if (base && base.config.depth === cell.config.depth) cell.tasks = base.tasks;
    try {
      const worktree = worktrees.get(cell.id);
      if (worktree) await ensureBuilt(worktree, { signal, onProgress });
      const runtime = await switcher.use(cell, repetition);
      const earlier = history.identities.get(cell.id);
      if (earlier) {
        requireSameRuntime(earlier, runtime.identity);
        processes.set(cell.id, await servingProcessOf(await runtime.watch(), system));
      }
      ready++;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof LabError)) throw error;
      if (error.code === 'changed_midway') throw withSubject(error, cell.id);
      const Fault = cell.variant === experiment.design.baseline ? BaselineError : VariantError;
      const fault = new Fault(error.code, `${cell.id}: ${error.message}`, error.remedy, { cause: error });
      if (!CELL_ERRORS.has(error.code) && (!isTolerant || error.code === 'disk_full')) throw fault;
      faults.push(fault);
      obstacles.push(obstacleOf(cell, error));
    }
  }
  await switcher.clear();
  if (ready === 0 && faults[0]) throw faults[0];
  onReady?.(obstacles, cells, history.finished);
  return processes;
}

/**
 * Runs an A/B or a sweep, seals every cell, and publishes their extracts with a summary. Once measuring has begun,
 * an aborted signal does not throw: the cells that did not finish are listed as stopped.
 */
export async function runExperiment(
  file: string,
  options: PlanOptions & { shard?: Shard; overrides?: Partial<ExperimentDefinition> } = {},
): Promise<PublishedExperiment> {
  const plan = await planExperiment(file, options.shard, options.checkers, options.overrides);
  announcePreview(plan, options.onPreview);
  // A server finds out only from a request that it is too long, so what the plan shows is named too.
  const known = options.onReady ? await knownObstacles(plan) : [];
  const onReady: PlanOptions['onReady'] = (found, ...rest) =>
    options.onReady?.([...known, ...found.filter(({ cell }) => !known.some((own) => own.cell === cell))], ...rest);
  return runPlan(plan, { ...options, onReady });
}

export function runPlan(plan: ExperimentPlan, options: PlanOptions): Promise<PublishedExperiment> {
  const { out = '.', signal } = options;
  const name = folderName(plan.experiment);

  return withLockedHost(plan, options, async (locked) => {
    const previous = options.resume ? await findJournal(out, name, storedPlan(plan), locked) : undefined;
    const history = await historyOf(previous);
    const processes = await preflight(plan, history, locked, options);
    locked.switcher.takeLog();

    const files = previous ?? (await startJournal(out, name, storedPlan(plan), locked));
    const path = join(files.folder, RUN_FILES.journal);
    await dropUnfinishedLine(path);
    const journal = openJournal(path);
    try {
      const remaining = withoutStoppedRounds(plan, history);
      const resumption = previous && planResumption(remaining, history, processes);
      if (resumption && remaining.slots.some(({ number }) => !history.finished.has(number))) journal.append(resumption);
      const keepLog = (cell: Cell): Promise<void> => appendLog(logPath(files, cell), locked.switcher.takeLog());
      await executePlan({ plan: remaining, locked, journal, history, keepLog });
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      journal.close();
    }
    await locked.switcher.clear();
    return publishExperiment(plan, files, out);
  });
}
