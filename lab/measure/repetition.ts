import { setMaxListeners } from 'node:events';
import { elapsedMs } from '../host/clock.ts';
import type { PoweredWork } from '../host/energy/monitor.ts';
import type { Window } from '../host/energy/recording.ts';
import { detectPauses } from '../host/pauses.ts';
import { startSampling } from '../host/sampler.ts';
import { attemptKey } from '../record/attempts.ts';
import { worstCheck } from '../record/checks.ts';
import type { Outcome, RepetitionSamples, RequestFailureCategory } from '../record/generated/trial.ts';
import { checkerPluginsOf, isPluginId } from '../record/plugins.ts';
import type { RequestFailure } from '../runtimes/runtime.ts';
import type { Task } from '../workloads/task.ts';
import { checkCpuContention } from './contention.ts';
import { answeredIn, type Recorded } from './history.ts';
import { joinedChecks, joinedSamples } from './joined-parts.ts';
import type { Journal } from './journal-writer.ts';
import type { LockedHost } from './locked-host.ts';
import type { Attempt } from './prompts.ts';
import { servingProcessOf } from './sameness.ts';
import { scheduleOf } from './schedules/choose.ts';
import { performTask } from './task.ts';

/** What a suspended lab does to its own open requests. */
const FAILURES_OF_A_PAUSE = new Set<RequestFailureCategory>(['timeout', 'stalled', 'stream_cut', 'connection_failed']);
const BRIEF_WARMUP_TASKS = 3;

type Repeated = Omit<Attempt, 'task' | 'lane' | 'nonce'>;

export interface RepetitionSetup extends Repeated {
  journal: Journal;
  /** What this repetition had done before it was resumed. */
  earlier: Recorded;
  onTaskDone(): void;
}

interface Performed {
  outcomes: Outcome[];
  wallSeconds: number;
  /** When this part of the repetition ran. */
  window: Window;
  paused: { paused_s?: number };
  fatal: RequestFailure | undefined;
}

/** Performs the unanswered tasks on the cell's schedule. The clock of a resumed repetition goes on from where it stopped. */
async function performTasks(
  setup: RepetitionSetup,
  process: string | undefined,
  { nonce, signal }: LockedHost,
): Promise<Performed> {
  const { journal, earlier, onTaskDone, ...attempt } = setup;
  const { cell, runtime } = attempt;
  const outcomes: Outcome[] = [];
  const answered = new Set(answeredIn(earlier).map(attemptKey));
  const mayBeReplaced = answered.size > 0 && (process === undefined || process !== earlier.process);
  // An error aborts the open requests. A lost runtime only keeps new ones from starting, so the open ones are recorded.
  const [failed, lost] = [new AbortController(), new AbortController()];
  const requestSignal = AbortSignal.any([failed.signal, ...(signal ? [signal] : [])]);
  setMaxListeners(0, requestSignal);
  const pauses = detectPauses(
    isPluginId(runtime.identity.runtime.id) || checkerPluginsOf(cell.workload.definition).length > 0,
  );
  async function paused(): Promise<Performed['paused']> {
    const seconds = earlier.pausedSeconds + (await pauses.pausedSeconds());
    return seconds > 0 ? { paused_s: Math.round(seconds * 1000) / 1000 } : {};
  }
  const fromMs = performance.now();
  const start = fromMs - earlier.clockMs;

  async function perform(task: Task, lane: number): Promise<void> {
    if (answered.has(attemptKey({ lane, task_id: task.id }))) return;
    const before = await paused();
    const { record, failure } = await performTask({ task, lane, nonce, ...attempt }, start, requestSignal);
    const after = await paused();
    const isOurFault = failure && FAILURES_OF_A_PAUSE.has(failure.category) && after.paused_s !== before.paused_s;
    if (isOurFault) return perform(task, lane);
    // A retry that fails again adds nothing to a rate, so it must not cost the others theirs.
    const isTimed = record.outcome.requests.some((request) => request.failure === null);
    const restarts = earlier.restarts + (mayBeReplaced && isTimed ? 1 : 0);
    const outcome = { ...record.outcome, ...(restarts > 0 && { restarts }) };
    // Each task carries the pauses so far, since a kill may keep the repetition from being closed.
    journal.append({ ...record, outcome, process, ...after });
    outcomes.push(outcome);
    if (failure?.isFatal) lost.abort(failure);
    onTaskDone();
  }
  try {
    await scheduleOf(cell).run({
      tasks: cell.tasks,
      perform: (task, lane) => perform(task, lane).catch((error) => failed.abort(error)),
      signal: AbortSignal.any([requestSignal, lost.signal]),
    });
    requestSignal.throwIfAborted();
    const window = { fromMs, toMs: performance.now() };
    const wallSeconds = elapsedMs(start, window.toMs) / 1000;
    return { outcomes, wallSeconds, window, paused: await paused(), fatal: lost.signal.reason };
  } finally {
    pauses.stop();
  }
}

export function poweredWork(
  { cell, runtime }: Pick<Attempt, 'cell' | 'runtime'>,
  samples: RepetitionSamples,
  { host }: LockedHost,
): PoweredWork {
  const { placement, model } = runtime.identity;
  const weightBytes = model.size_bytes ?? Infinity;
  return {
    meter: cell.settings.power_meter,
    where: placement.where,
    device: placement.device,
    fillsGpuMemory: samples.gpu_memory.samples.some(([, bytes = 0]) => bytes >= weightBytes),
    gpus: host.gpu.devices.value?.length ?? 0,
  };
}

/** Runs one repetition into the journal, and returns the failure that ended it early, if one did. */
export async function runRepetition(setup: RepetitionSetup, locked: LockedHost): Promise<RequestFailure | undefined> {
  const { repetition, runtime, journal, earlier } = setup;
  const watch = await runtime.watch();
  const process = await servingProcessOf(watch, locked.system);
  const sampling = await startSampling(watch.target, locked.system);
  watch.attach?.(sampling.follow);
  const performed = await performTasks(setup, process, locked).finally(sampling.stop);
  const { outcomes, wallSeconds, window, paused, fatal } = performed;
  const sampled = await sampling.stop();
  const power = locked.power.over(window, poweredWork(setup, sampled, locked));
  const samples = joinedSamples(earlier, { ...sampled, power }, wallSeconds);
  const own = await watch.finish([...earlier.unclosed, ...outcomes].flatMap(({ requests }) => requests));
  // Ctrl-C also kills the probes, and their missing readings must not be recorded.
  locked.signal?.throwIfAborted();

  const cpu = checkCpuContention(samples, locked.host, runtime.identity);
  own.no_contention_during_run = worstCheck([own.no_contention_during_run, cpu]);
  // This also tells the reader of a bare extract, which has no key for a pause, why the repetition is left out.
  if (paused.paused_s) own.no_reload_during_run = worstCheck([own.no_reload_during_run, 'lab_paused']);
  const checks = joinedChecks(earlier, own);
  // The counters of a resumed repetition cover only its last part.
  const counters = earlier.closed ? undefined : watch.counters?.();
  journal.append({
    type: 'trial',
    slot: repetition.number,
    wall_s: wallSeconds,
    ...paused,
    whole: !fatal,
    samples,
    ...(counters && { server_counters: counters }),
    checks,
  });
  journal.flush();
  return fatal;
}

/** Sends the first few tasks of a warm-up that is on record already, and records nothing. */
export async function warmBriefly(
  warmup: Repeated,
  { nonce, signal = new AbortController().signal }: LockedHost,
): Promise<void> {
  for (const task of warmup.cell.tasks.slice(0, BRIEF_WARMUP_TASKS))
    await performTask({ ...warmup, task, lane: 0, nonce }, performance.now(), signal);
}
