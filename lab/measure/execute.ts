import { setTimeout } from 'node:timers/promises';
import { LabError } from '../base/errors.ts';
import type { PlannedRepetition } from '../record/generated/plan.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import { answeredIn, type History, nothingRecorded, type Recorded } from './history.ts';
import { endRecord, type Journal } from './journal-writer.ts';
import type { LockedHost } from './locked-host.ts';
import type { Cell, Plan } from './plan/plan.ts';
import { roundsOf } from './plan/rounds.ts';
import { runRepetition, warmBriefly } from './repetition.ts';
import { requireSameRuntime } from './sameness.ts';
import { scheduleOf } from './schedules/choose.ts';
import { stoppingRuleOf } from './stopping.ts';

export interface Execution {
  plan: Plan;
  locked: LockedHost;
  journal: Journal;
  history: History;
  /** Appends the runtime's latest output to this cell's log. */
  keepLog(cell: Cell): Promise<void>;
}

interface Work {
  repetition: PlannedRepetition;
  cell: Cell;
  earlier: Recorded;
  step: string;
  tasks: number;
  /** The number of pairs that is sure to run once this does, where looks decide. */
  look: number | undefined;
}

function pendingWork({ plan, history }: Execution): Work[] {
  const rounds = roundsOf(plan.slots);
  const pending = plan.cells.flatMap((cell) => {
    const own = plan.slots.filter((repetition) => repetition.cell === cell.id);
    const warmups = own.filter(({ phase }) => phase === 'warmup').length;
    return own.map((repetition): Work => {
      const look = cell.config.stopping?.looks.find((pairs) => pairs > (rounds.get(repetition.number) ?? 0));
      const step =
        repetition.phase === 'warmup'
          ? `Warm-up${look ? '' : ` ${warmups + repetition.index + 1} of ${warmups}`}`
          : `Repetition ${repetition.index + 1} of ${look ?? own.length - warmups}`;
      const earlier = history.recorded.get(repetition.number) ?? nothingRecorded();
      const tasks = cell.tasks.length * scheduleOf(cell).attemptsPerTask - answeredIn(earlier).length;
      return {
        repetition,
        cell,
        earlier,
        tasks,
        look,
        step: plan.experiment ? `${cell.id}: ${step.toLowerCase()}` : step,
      };
    });
  });
  return pending
    .filter(({ repetition }) => !history.finished.has(repetition.number) || history.briefWarmups.has(repetition.number))
    .sort((a, b) => a.repetition.number - b.repetition.number);
}

/** Records a cell's identity until its first repetition has ended. After that, the identity must not change. */
export function noteIdentity({ history, journal }: Execution, cell: Cell, runtime: Runtime, settled: boolean): void {
  const { identity, privateIdentity } = runtime;
  const first = history.identities.get(cell.id);
  if (first) {
    requireSameRuntime(first, identity);
    return;
  }
  journal.append({ type: 'identity', cell: cell.id, identity, private: privateIdentity });
  if (settled) history.identities.set(cell.id, identity);
}

/** Runs one planned repetition, and returns whether its cell can go on. */
async function runPlanned(work: Work, execution: Execution, report: () => void): Promise<boolean> {
  const { repetition, cell, earlier } = work;
  const { journal, locked, history } = execution;
  const { switcher, signal } = locked;
  const runtime = await switcher.use(cell, repetition);
  noteIdentity(execution, cell, runtime, false);
  report();
  if (repetition.number > 0) await setTimeout(cell.config.cooldown_s * 1000, undefined, { signal });
  if (history.briefWarmups.has(repetition.number)) await warmBriefly({ cell, repetition, runtime }, locked);
  if (history.finished.has(repetition.number)) return true;
  const fatal = await runRepetition({ cell, repetition, runtime, journal, earlier, onTaskDone: report }, locked);
  if (!fatal) {
    noteIdentity(execution, cell, runtime, true);
    return true;
  }
  journal.append(endRecord(cell, 'runtime_lost', fatal.message));
  await switcher.clear();
  return false;
}

/** In an experiment, a cell's error is recorded and the other cells go on. A full disk stops them all. */
function recordRefusal(error: unknown, { id }: Cell, { plan, locked, journal }: Execution): false {
  locked.signal?.throwIfAborted();
  if (!plan.experiment || !(error instanceof LabError) || error.code === 'disk_full') throw error;
  const detail = `${error.message} ${error.remedy}`;
  journal.append({ type: 'refusal', cell: id, at: new Date().toISOString(), code: error.code, detail });
  return false;
}

/** Runs the repetitions that the history lacks, in order, and appends what it sees. It computes no statistics. */
export async function executePlan(execution: Execution, stopsBefore = stoppingRuleOf(execution.plan)): Promise<void> {
  const { plan, locked, journal, history, keepLog } = execution;
  const pending = pendingWork(execution);
  const lastWork = new Map(pending.map((work) => [work.cell, work]));
  // Progress counts the work up to each cell's next look, since nobody knows yet whether more will follow.
  const counted = new Set<Work>();
  let total = 0;
  function count(isDue: (work: Work) => boolean): void {
    for (const work of pending.filter((own) => !counted.has(own) && isDue(own))) {
      counted.add(work);
      total += work.tasks;
    }
  }
  count(({ look, cell }) => look === cell.config.stopping?.looks[0]);
  const complete = (cell: Cell): void => journal.append(endRecord(cell, 'completed'));
  // A crash may have come between a cell's last repetition and the record of its end.
  for (const cell of plan.cells) {
    if (!lastWork.has(cell) && history.identities.has(cell.id) && !history.completed.has(cell.id)) complete(cell);
  }

  const stopped = new Set<Cell>();
  let before = 0;
  for (const work of pending) {
    const { cell, step } = work;
    if (!stopped.has(cell) && (await stopsBefore(work.repetition, journal))) {
      stopped.add(cell);
      complete(cell);
    }
    if (!stopped.has(cell) && !counted.has(work)) count((own) => own.cell === cell && own.look === work.look);
    let done = before;
    if (counted.has(work)) before += work.tasks;
    if (stopped.has(cell)) continue;
    const first = done;
    const isParallel = scheduleOf(cell).parallelRequests > 1;
    function report(): void {
      const midstream = isParallel && done > first;
      locked.onProgress?.({ step, done: done++, total, unit: 'requests', ...(midstream && { midstream }) });
    }
    const canGoOn = await runPlanned(work, execution, report).catch((error) => recordRefusal(error, cell, execution));
    if (!canGoOn) stopped.add(cell);
    else if (lastWork.get(cell) === work) complete(cell);
    await keepLog(cell);
  }
}
