import { setTimeout } from 'node:timers/promises';
import { sum } from 'simple-statistics';
import { LIMITS } from '../base/limits.ts';
import { seededRandom } from '../base/random.ts';
import { type Execution, noteIdentity } from '../measure/execute.ts';
import { endRecord } from '../measure/journal-writer.ts';
import type { Config } from '../record/generated/config.ts';
import type { LoadPlan } from '../record/generated/load.ts';
import type { PlannedRepetition } from '../record/generated/plan.ts';
import { closedLoop } from './closed-loop.ts';
import { type FinishedStep, finishedStepOf, nextStepOf } from './next-step.ts';
import { arrivalsAt, openLoop } from './open-loop.ts';
import type { LoadTestPlan } from './plan.ts';
import { type Primer, primerOf, waitOutBacklog } from './primer.ts';
import { replay } from './replay.ts';
import { asSent } from './request.ts';
import type { NextStep } from './search.ts';
import { runStep, type StepSetup } from './step.ts';
import { dealer, type StepSize, type Traffic, WARMUP_SHARE } from './traffic.ts';

const LEAST_WARMUP_SECONDS = 1;
const LEAST_PATIENCE_SECONDS = 10;

function sizeOf({ leastRequests }: NextStep, plan: LoadPlan, idle: Primer, config: Config): StepSize {
  const { duration_s: seconds, slo, trace } = plan;
  const leastSeconds = seconds ?? 0;
  const allowedMs = slo.e2e ?? (slo.ttft ?? 0) + (slo.tpot ?? 0) * config.max_output_tokens;
  return {
    leastSeconds,
    leastSessions: Math.ceil(leastRequests / Math.max(1, idle.requests.length)),
    sessionSeconds: idle.sessionSeconds,
    warmupSeconds: Math.max(
      Math.min(LEAST_WARMUP_SECONDS, leastSeconds),
      WARMUP_SHARE * leastSeconds,
      idle.sessionSeconds,
    ),
    // A trace's rows may be far longer than the primer, and all of them may come at once.
    patienceSeconds: trace
      ? config.timeout_s
      : Math.max(LEAST_PATIENCE_SECONDS, 3 * idle.sessionSeconds, allowedMs / 1000),
  };
}

function trafficAt(load: number, size: StepSize, plan: LoadTestPlan, index: number): Traffic {
  const random = seededRandom(plan.seed + index);
  const nextTask = dealer(plan.cells[0].tasks, random);
  if (plan.load.kind === 'concurrency') return closedLoop(load, size, nextTask);
  return openLoop(arrivalsAt(load, plan.load.arrivals, size, random), size.warmupSeconds, nextTask);
}

function placeOf(load: number, { kind, loads }: LoadPlan, index: number): Pick<StepSetup, 'load' | 'name'> {
  const what = { rate: `${load} a second`, concurrency: `${load} at once`, trace: 'the trace' }[kind];
  return {
    load: { rate: kind === 'rate' ? load : null, concurrency: kind === 'concurrency' ? load : null },
    name: `Step ${index + 1}${loads ? ` of ${loads.length}` : ''}: ${what}`,
  };
}

/** Runs the steps that the journal lacks, and appends each when it is over. */
export async function executeLoad(plan: LoadTestPlan, execution: Execution): Promise<void> {
  const { locked, journal, keepLog } = execution;
  const { signal, onProgress, nonce } = locked;
  const [load, [cell], repetition] = [plan.load, plan.cells, plan.slots[0] as PlannedRepetition];
  const runtime = await locked.switcher.use(cell, repetition);
  const setup = { cell, repetition, runtime, nonce, budget: LIMITS.loadRequests };
  const done: FinishedStep[] = [];
  for await (const record of journal.records())
    if (record.type === 'step') done.push(finishedStepOf(record.step, load));
  noteIdentity(execution, cell, runtime, false);

  onProgress?.({ step: 'Timing one session on the idle runtime' });
  const prime = primerOf(setup, signal);
  // The first session may have to load the model, and a server may reveal what it serves only then.
  const watch = await runtime.watch();
  const first = await prime();
  await watch.finish(first.requests.map(asSent));
  noteIdentity(execution, cell, runtime, true);
  const replayed = load.trace && (await replay(plan.rows, load.trace, { ...setup, signal }));
  const second = await prime();
  const idle = second.busySeconds < first.busySeconds ? second : first;

  for (let next = nextStepOf(done, load, idle); next; next = nextStepOf(done, load, idle)) {
    const index = done.length;
    const size = sizeOf(next, load, idle, cell.config);
    const budget = LIMITS.loadRequests - sum(done.map(({ sent }) => sent));
    if (done.at(-1)?.leftBacklog) {
      onProgress?.({ step: 'Waiting for the runtime to work off its queue' });
      await waitOutBacklog(prime, idle);
    }
    if (index > 0) await setTimeout(cell.config.cooldown_s * 1000, undefined, { signal });
    const step = {
      ...setup,
      ...placeOf(next.load, load, index),
      repetition: { ...repetition, index },
      traffic: replayed ?? trafficAt(next.load, size, plan, index),
      patienceSeconds: size.patienceSeconds,
      budget,
    };
    const record = await runStep(step, locked);
    journal.append(record);
    journal.flush();
    await keepLog(cell);
    if (record.step.stopped === 'runtime_lost')
      return journal.append(endRecord(cell, 'runtime_lost', record.errors.at(-1)));
    noteIdentity(execution, cell, runtime, true);
    done.push(finishedStepOf(record.step, load));
  }
  journal.append(endRecord(cell, 'completed'));
}
