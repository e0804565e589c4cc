import { LabError, withSubject } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { cacheOf } from '../record/cache.ts';
import type { PlannedRepetition } from '../record/generated/plan.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Task } from '../workloads/task.ts';
import type { Cell } from './plan/plan.ts';
import { requestFor } from './prompts.ts';
import { type SizingSetup, sizerOf } from './sizer.ts';
import { fitDepth, fitTask } from './sizing.ts';

const unfittedLists = new WeakMap<Task[], Task[]>();
/**
 * Cells with the same tasks and model share their sized prompts. Sizing a long prompt takes seconds, and a
 * runtime that cannot count tokens must be sent the same text as the one that it is compared with.
 */
const fitsByFirstTask = new WeakMap<Task, Map<string, Task[]>>();

async function naming<T>(task: Task, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof LabError ? withSubject(error, `Task "${task.id}"`) : error;
  }
}

async function fittedTasks(given: SizingSetup): Promise<Task[]> {
  const setup = { ...given, cell: { ...given.cell, tasks: unfittedLists.get(given.cell.tasks) ?? given.cell.tasks } };
  const { cell, runtime } = setup;
  const [first] = cell.tasks;
  if (!first) return cell.tasks;
  const known = fitsByFirstTask.get(first) ?? new Map<string, Task[]>();
  const model = runtime.identity.model.digest ?? cell.id;
  const key = JSON.stringify([model, cell.workload.digest, cacheOf(cell), cell.config.depth, cell.config.think]);
  const tasks = known.get(key) ?? [];
  if (tasks.length > 0) return tasks;
  const sizer = await sizerOf(setup);
  // An arm that has no count of its own keeps the prompts of its baseline.
  if (!sizer && cell.tasks !== given.cell.tasks) return given.cell.tasks;
  const depth = await fitDepth(setup, sizer);
  for (const task of cell.tasks) tasks.push(await naming(task, () => fitTask(setup, sizer, task, depth)));
  fitsByFirstTask.set(first, known.set(key, tasks));
  unfittedLists.set(tasks, cell.tasks);
  return tasks;
}

/**
 * Before anything is measured, fits the cell's prompts to their sizes and its depth, and refuses a task that is known
 * not to work. `cell.tasks` is fitted once: a later call keeps the prompts.
 */
export async function prepareTasks(
  cell: Cell,
  repetition: PlannedRepetition,
  runtime: Runtime,
  { nonce, signal, onProgress }: Observed & { nonce: string },
): Promise<void> {
  const setup = { cell, repetition, runtime, nonce, signal, onProgress };
  cell.tasks = await fittedTasks(setup);
  for (const task of cell.tasks) {
    await naming(task, () => runtime.admit(requestFor({ ...setup, task, lane: 0 }, task.firstQuestion(), 0)));
  }
}
