import { LabError } from '../format/errors.ts';
import type { Slot } from '../format/generated/plan.ts';
import type { Cell } from '../plan/plan.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import { requestFor } from './prompts.ts';

/** Refuses, before anything is measured, a task that is known not to work. */
export async function prepareTasks(cell: Cell, slot: Slot, runtime: Runtime, nonce: string): Promise<void> {
  for (const task of cell.tasks) {
    try {
      await runtime.admit(requestFor({ cell, slot, runtime, task, lane: 0, nonce }, task.firstQuestion(), 0));
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      throw new LabError(error.code, `Task "${task.id}": ${error.message}`, error.remedy, { cause: error });
    }
  }
}
