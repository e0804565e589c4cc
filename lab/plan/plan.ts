import { canonicalDigest } from '../files/json.ts';
import type { Slot, StoredCell, StoredPlan } from '../format/generated/plan.ts';
import { VERSIONS } from '../format/versions.ts';
import type { Task } from '../workloads/task.ts';
import { withoutSecrets } from './secrets.ts';

/** One combination of settings and workload, which ends as one sealed run. */
export interface Cell extends StoredCell {
  tasks: Task[];
}

/** A single run, an A/B and a sweep are all this: cells, and the order in which their repetitions run. */
export interface Plan {
  seed: number;
  cells: Cell[];
  slots: Slot[];
}

export function storedPlan({ seed, cells, slots }: Plan): StoredPlan {
  return {
    schema: 'aiglab.plan/1',
    versions: VERSIONS,
    seed,
    cells: cells.map(({ tasks, ...cell }) => ({ ...cell, settings: withoutSecrets(cell.settings) })),
    slots,
  };
}

export function planDigest(plan: StoredPlan): string {
  return canonicalDigest(plan);
}

export function numbered(slots: readonly Omit<Slot, 'number'>[]): Slot[] {
  return slots.map((slot, number) => ({ number, ...slot }));
}
