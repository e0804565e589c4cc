import { setTimeout } from 'node:timers/promises';
import type { Slot } from '../format/generated/plan.ts';
import type { Cell, Plan } from '../plan/plan.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { History } from './history.ts';
import type { Journal } from './journal.ts';
import { requireSameRuntime } from './sameness.ts';
import type { Station } from './station.ts';
import { runTrial } from './trial.ts';

export interface Execution {
  plan: Plan;
  station: Station;
  journal: Journal;
  history: History;
  keepLog(cell: Cell, text: string): Promise<void>;
}

function stepOf(slot: Slot, { plan }: Execution): string {
  const own = plan.slots.filter(({ cell, phase }) => cell === slot.cell && phase === slot.phase);
  const step = `${slot.phase === 'warmup' ? 'Warm-up' : 'Repetition'} ${own.indexOf(slot) + 1} of ${own.length}`;
  return plan.cells.length === 1 ? step : `${slot.cell}: ${step.toLowerCase()}`;
}

/** A cell's first repetition settles what it measures, and every later one must measure the same. */
function noteIdentity({ history, journal }: Execution, cell: Cell, runtime: Runtime, settled: boolean): void {
  const { identity, privateIdentity } = runtime;
  const first = history.identities.get(cell.id);
  if (first) {
    requireSameRuntime(first, identity);
    return;
  }
  journal.append({ type: 'identity', cell: cell.id, identity, private: privateIdentity });
  if (settled) history.identities.set(cell.id, identity);
}

/** Runs the slots that the history lacks, in order, and appends what it sees. It computes no statistics. */
export async function executePlan(execution: Execution): Promise<void> {
  const { plan, station, journal, history, keepLog } = execution;
  const { bench, host, system, nonce, signal, onProgress } = station;
  const cells = new Map(plan.cells.map((cell) => [cell.id, cell]));
  const pending = plan.slots
    .filter(({ number }) => !history.finished.has(number))
    .map((slot) => ({ slot, cell: cells.get(slot.cell) as Cell, earlier: history.begun.get(slot.number) ?? [] }));
  const sizeOf = ({ cell, earlier }: (typeof pending)[number]): number =>
    cell.tasks.length * cell.config.concurrency - earlier.length;
  const total = pending.reduce((sum, work) => sum + sizeOf(work), 0);
  const lost = new Set<Cell>();
  let done = 0;

  for (const [position, work] of pending.entries()) {
    const { slot, cell, earlier } = work;
    const doneAfterwards = done + sizeOf(work);
    if (!lost.has(cell)) {
      const runtime = await bench.use(cell);
      noteIdentity(execution, cell, runtime, false);

      const step = stepOf(slot, execution);
      const report = (): void => onProgress?.({ step, done, total, unit: 'requests' });
      const onTaskDone = (): void => {
        done++;
        report();
      };
      report();
      if (position > 0) await setTimeout(cell.config.cooldown_s * 1000, undefined, { signal });
      const fatal = await runTrial({ cell, slot, runtime, nonce, journal, host, system, signal, earlier, onTaskDone });
      await keepLog(cell, bench.takeLog());

      if (!fatal) noteIdentity(execution, cell, runtime, true);

      const at = new Date().toISOString();
      if (fatal) {
        lost.add(cell);
        journal.append({ type: 'end', cell: cell.id, at, ending: 'runtime_lost', detail: fatal.message });
        await bench.clear();
      } else if (pending.findLast((other) => other.cell === cell) === work) {
        journal.append({ type: 'end', cell: cell.id, at, ending: 'completed', detail: null });
      }
    }
    done = doneAfterwards;
  }
}
