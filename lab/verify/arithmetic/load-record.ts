// Whether the requests of a load test can have happened, and are all there.
import type { Path } from '../../files/schema.ts';
import type { LoadPlan, LoadRecord, LoadRequest, Step } from '../../record/generated/load.ts';
import type { Problem } from '../answers.ts';
import { broken } from './differences.ts';

/** Times are rounded apart. */
const SLACK_SECONDS = 0.002;

export const endOf = ({ due_s, e2e_ms }: LoadRequest): number => due_s + e2e_ms / 1000;

function requestProblems(step: Step, at: Path): Problem[] {
  const lanesFreeAt = new Map<number | undefined, number>();
  return step.requests.flatMap((request, position) => {
    const { session, turn, lane, due_s, late_ms, ttft_ms, e2e_ms, stream } = request;
    const before = step.requests[position - 1];
    const isNext =
      turn === 0 ? session === (before?.session ?? -1) + 1 : session === before?.session && turn === before.turn + 1;
    const freeAt = lane !== undefined ? (lanesFreeAt.get(lane) ?? 0) : turn > 0 && before ? endOf(before) : 0;
    lanesFreeAt.set(lane, endOf(request));
    return broken(
      [...at, 'requests', position],
      [
        [!isNext, 'session', 'does not follow the request before it, so some are missing'],
        [due_s < freeAt - SLACK_SECONDS, 'due_s', 'is before the end of the request that it waited for'],
        [
          (lane === undefined) !== (step.concurrency === null),
          'lane',
          'belongs to every request at a fixed concurrency, and to no other',
        ],
        [late_ms > (ttft_ms ?? e2e_ms), 'late_ms', 'is after its answer began'],
        [(ttft_ms ?? 0) > e2e_ms, 'ttft_ms', 'is after its end'],
        [endOf(request) > step.wall_s + SLACK_SECONDS, 'e2e_ms', "is after the step's end"],
        [
          typeof stream === 'object' && stream.ms > e2e_ms - (ttft_ms ?? 0) + SLACK_SECONDS * 1000,
          'stream',
          'outlasts its answer',
        ],
      ],
    );
  });
}

function stepProblems(step: Step, plan: LoadPlan, at: Path): Problem[] {
  const { rate, concurrency, from_s, to_s, stopped, requests, samples } = step;
  const sessions = requests.filter(({ turn, due_s }) => turn === 0 && due_s >= from_s && due_s < to_s).length;
  const planned = plan.trace?.sessions ?? Math.round((rate ?? 0) * (to_s - from_s));
  const lanes = new Set(requests.map(({ lane }) => lane)).size;
  const powerEnd = samples.power?.samples.at(-1)?.[0] ?? to_s - from_s;
  const isWhole = stopped === undefined;
  return [
    ...broken(at, [
      [(rate !== null) !== (plan.kind === 'rate'), 'rate', `does not fit a test of the kind ${plan.kind}`],
      [
        (concurrency !== null) !== (plan.kind === 'concurrency'),
        'concurrency',
        `does not fit a test of the kind ${plan.kind}`,
      ],
      [to_s < from_s || to_s > step.wall_s + SLACK_SECONDS, 'to_s', 'is outside the step'],
      [
        isWhole && !plan.trace && to_s - from_s < (plan.duration_s ?? 0) - SLACK_SECONDS,
        'to_s',
        'ends a window that is shorter than planned',
      ],
      [
        isWhole && concurrency === null && sessions !== planned,
        'requests',
        `begin ${sessions} sessions in the window, and ${planned} were due`,
      ],
      [
        isWhole && concurrency !== null && lanes !== concurrency,
        'concurrency',
        `is ${concurrency}, but its requests have ${lanes} lanes`,
      ],
      [Math.abs(powerEnd - (to_s - from_s)) > SLACK_SECONDS, 'samples', 'have power for another time than the window'],
    ]),
    ...requestProblems(step, at),
  ];
}

export function loadRecordProblems({ plan, steps, ending }: LoadRecord): Problem[] {
  // A step that lost its runtime is made again on resuming.
  const made = steps.filter(({ stopped }) => stopped !== 'runtime_lost').map((step) => step.rate ?? step.concurrency);
  const listed = plan.kind === 'trace' ? [null] : plan.loads;
  const isOver = ending === 'completed' && steps.at(-1)?.stopped !== 'requests';
  return [
    ...broken(
      ['record'],
      [
        [
          (plan.kind === 'trace') !== (plan.trace !== undefined),
          'plan',
          'has a trace if, and only if, that is its kind',
        ],
        [!!listed && made.some((load, at) => load !== listed[at]), 'steps', 'are not at the loads that were planned'],
        [
          !!listed && isOver && made.length < listed.length,
          'steps',
          'are fewer than were planned, though the test completed',
        ],
      ],
    ),
    ...steps.flatMap((step, at) => stepProblems(step, plan, ['record', 'steps', at])),
  ];
}
