// A fixed number of sessions: each lane starts one as soon as its last has ended.
import type { Task } from '../workloads/task.ts';
import type { Sessions } from './sessions.ts';
import type { StepSize, Traffic, Window } from './traffic.ts';

/** Without this rest, a server that refuses at once would be sent thousands of requests a second. */
const REST_AFTER_FAILURE_SECONDS = 0.1;

export function closedLoop(lanes: number, size: StepSize, nextTask: () => Task): Traffic {
  const { warmupSeconds, leastSeconds, leastSessions, sessionSeconds } = size;
  // A runtime that shares itself evenly among the lanes may answer none until it has done the work of all.
  const patienceSeconds = Math.max(size.patienceSeconds, 2 * lanes * sessionSeconds);

  /** Lanes that started together would stay in step, and ask for every first token at the same moment. */
  async function runLane(sessions: Sessions, lane: number): Promise<void> {
    const { clock } = sessions;
    let due = Math.round((lane / lanes) * sessionSeconds * 1e6) / 1e6;
    await sessions.until(due);
    while (sessions.admits(due)) {
      if (!(await sessions.start(nextTask(), due, lane)))
        await sessions.until(clock.now() + REST_AFTER_FAILURE_SECONDS);
      due = clock.now();
    }
  }

  async function window(sessions: Sessions): Promise<Window> {
    const { clock, requests } = sessions;
    /** Gives up on a runtime that has stopped answering. */
    async function whileAnswering(isDone: () => boolean): Promise<void> {
      for (let answers = -1; answers < requests.length && !isDone() && !sessions.isClosed; ) {
        answers = requests.length;
        await clock.poll(
          () => isDone() || sessions.isClosed || requests.length > answers,
          clock.now() + patienceSeconds,
        );
      }
    }
    await sessions.until(warmupSeconds);
    // The queue has its full length only once each lane has been through it.
    await whileAnswering(() => sessions.pendingBetween(0, sessionSeconds) === 0);
    const [from, before] = [clock.now(), sessions.started];
    await sessions.until(from + leastSeconds);
    await whileAnswering(() => sessions.started - before >= leastSessions);
    return { from, to: clock.now() };
  }

  return {
    feed: async (sessions) =>
      void (await Promise.all(Array.from({ length: lanes }, (_, lane) => runLane(sessions, lane)))),
    window,
    seconds: warmupSeconds + leastSeconds,
    coolDownSeconds: Infinity,
  };
}
