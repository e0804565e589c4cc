import { monitorEventLoopDelay } from 'node:perf_hooks';
import { succeeded } from '../analysis/load/requests.ts';
import { LIMITS } from '../base/limits.ts';
import type { Observed } from '../base/progress.ts';
import { roundedMs } from '../host/clock.ts';
import { detectPauses } from '../host/pauses.ts';
import { startSampling } from '../host/sampler.ts';
import { checkCpuContention } from '../measure/contention.ts';
import type { LockedHost } from '../measure/locked-host.ts';
import { poweredWork } from '../measure/repetition.ts';
import { worstCheck } from '../record/checks.ts';
import type { StepRecord } from '../record/generated/journal.ts';
import type { Step } from '../record/generated/load.ts';
import { isPluginId } from '../record/plugins.ts';
import { asSent } from './request.ts';
import { type SessionSetup, Sessions } from './sessions.ts';
import type { Traffic, Window } from './traffic.ts';

export interface StepSetup extends SessionSetup {
  load: Pick<Step, 'rate' | 'concurrency'>;
  traffic: Traffic;
  /** The least time that requests get to end, once the window is over. */
  patienceSeconds: number;
  /** What progress calls it. */
  name: string;
}

const TICK_MS = 250;
const TIMER_MS = 10;

/** Lets the window's requests end under the same load, then waits for the rest, and gives up what is left. */
async function offer(sessions: Sessions, { traffic, patienceSeconds }: StepSetup): Promise<Window> {
  const { clock } = sessions;
  const feeding = traffic.feed(sessions);
  const window = await traffic.window(sessions);
  const longestMs = sessions.requests.filter(succeeded).reduce((most, { e2e_ms }) => Math.max(most, e2e_ms), 0);
  const graceSeconds = Math.max(patienceSeconds, 2 * (window.to - window.from), (3 * longestMs) / 1000);
  const deadline = clock.now() + graceSeconds;
  const coolDownEnd = Math.min(deadline, window.to + traffic.coolDownSeconds);
  await clock.poll(() => sessions.isClosed || sessions.pendingBetween(0, window.to) === 0, coolDownEnd);
  sessions.close(Math.max(window.to, Math.min(clock.now(), coolDownEnd)));
  // Lanes end with their sessions, so this is not awaited before those are.
  let isFed = false;
  void feeding.then(() => (isFed = true));
  await clock.poll(() => isFed && sessions.open === 0, deadline);
  sessions.abandon();
  await feeding;
  return traffic.endsWithAnswers ? { from: window.from, to: Math.max(window.to, clock.now()) } : window;
}

/** A step that was stopped is measured up to there, and whole if it never left its warm-up. */
function windowReached({ from, to }: Window, stoppedAt = Infinity): Window {
  return stoppedAt > from ? { from, to: Math.min(to, stoppedAt) } : { from: 0, to: stoppedAt };
}

type Driven = Pick<Step, 'from_s' | 'to_s' | 'wall_s' | 'stopped' | 'paused_s' | 'timer_late_ms' | 'requests'>;

/** Offers the load, and watches the lab itself: its timers, its memory, and whether it is suspended. */
async function drive(sessions: Sessions, setup: StepSetup, { signal, onProgress }: Observed): Promise<Driven> {
  const pauses = detectPauses(isPluginId(setup.runtime.identity.runtime.id));
  const delays = monitorEventLoopDelay({ resolution: TIMER_MS });
  const mostBytes = process.memoryUsage.rss() + LIMITS.loadMemoryMib * 2 ** 20;
  const ticker = setInterval(() => {
    const total = setup.traffic.seconds;
    onProgress?.({ step: setup.name, done: Math.min(sessions.clock.now(), total), total, midstream: true });
    if (setup.runtime.identity.runtime.shares_process || process.memoryUsage.rss() < mostBytes) return;
    sessions.stop('memory');
    sessions.abandon();
  }, TICK_MS);
  const abandon = (): void => sessions.abandon();
  signal?.addEventListener('abort', abandon);
  delays.enable();
  try {
    const { from, to } = windowReached(await offer(sessions, setup), sessions.stopped?.at);
    const [wallSeconds, pausedSeconds] = [sessions.clock.now(), await pauses.pausedSeconds()];
    const timerLateMs = roundedMs(Math.max(0, delays.percentile(95) / 1e6 - TIMER_MS));
    return {
      from_s: from,
      to_s: to,
      wall_s: wallSeconds,
      ...(sessions.stopped && { stopped: sessions.stopped.cause }),
      ...(pausedSeconds > 0 && { paused_s: Math.round(pausedSeconds * 1000) / 1000 }),
      timer_late_ms: timerLateMs,
      requests: await sessions.finished(),
    };
  } finally {
    delays.disable();
    signal?.removeEventListener('abort', abandon);
    clearInterval(ticker);
    pauses.stop();
  }
}

/** Runs one step, with the samples and checks of a repetition. */
export async function runStep(setup: StepSetup, locked: LockedHost): Promise<StepRecord> {
  const { runtime, load } = setup;
  const watch = await runtime.watch();
  const sampling = await startSampling(watch.target, locked.system);
  const startedAt = new Date().toISOString();
  const sessions = new Sessions(setup);
  if (locked.signal?.aborted) sessions.abandon();
  const driven = await drive(sessions, setup, locked).finally(sampling.stop);
  locked.signal?.throwIfAborted();

  const sampled = await sampling.stop();
  const window = { fromMs: sessions.clock.msAt(driven.from_s), toMs: sessions.clock.msAt(driven.to_s) };
  const samples = { ...sampled, power: locked.power.over(window, poweredWork(setup, sampled, locked)) };
  const checks = await watch.finish(driven.requests.map(asSent));
  locked.signal?.throwIfAborted();
  const cpu = checkCpuContention(samples, locked.host, runtime.identity);
  checks.no_contention_during_run = worstCheck([checks.no_contention_during_run, cpu]);
  const counters = watch.counters?.();
  return {
    type: 'step',
    step: {
      ...load,
      started_at: startedAt,
      ...driven,
      samples,
      ...(counters && { server_counters: counters }),
      checks,
    },
    errors: [...sessions.errors],
  };
}
