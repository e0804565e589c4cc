import { LabError } from '../format/errors.ts';
import type { Slot } from '../format/generated/plan.ts';
import type { Cell } from '../plan/plan.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Task } from '../workloads/task.ts';
import { requestFor } from './prompts.ts';
import { fitDepth, fitTask, type Setup } from './sizing.ts';

const fittedLists = new WeakSet<Task[]>();
/** Fitting a deep prompt takes seconds, and the cells of a sweep that share a runtime ask for the same one. */
const fittedByRuntime = new WeakMap<Runtime, Map<string, Task[]>>();

async function naming<T>(task: Task, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    throw new LabError(error.code, `Task "${task.id}": ${error.message}`, error.remedy, { cause: error });
  }
}

async function fittedTasks(setup: Setup): Promise<Task[]> {
  const { cell, runtime } = setup;
  if (fittedLists.has(cell.tasks)) return cell.tasks;
  const known = fittedByRuntime.get(runtime) ?? new Map<string, Task[]>();
  const key = JSON.stringify([cell.workload.digest, cell.config.depth, cell.config.think]);
  const tasks = known.get(key) ?? [];
  if (tasks.length > 0) return tasks;
  const depth = await fitDepth(setup);
  for (const task of cell.tasks) tasks.push(await naming(task, () => fitTask(setup, task, depth)));
  fittedByRuntime.set(runtime, known.set(key, tasks));
  fittedLists.add(tasks);
  return tasks;
}

/**
 * Before anything is measured, fits the cell's prompts to their sizes and its depth, and refuses a task that is known
 * not to work. `cell.tasks` is fitted once: a later call, or a cell that is handed these tasks, keeps the prompts.
 */
export async function prepareTasks(cell: Cell, slot: Slot, runtime: Runtime, nonce: string): Promise<void> {
  const setup = { cell, slot, runtime, nonce };
  cell.tasks = await fittedTasks(setup);
  for (const task of cell.tasks) {
    await naming(task, () => runtime.admit(requestFor({ ...setup, task, lane: 0 }, task.firstQuestion(), 0)));
  }
}
