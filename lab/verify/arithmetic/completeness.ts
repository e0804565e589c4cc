// A run holds all that it says it measured, and nothing twice.
import { canonicalDigest } from '../../files/json.ts';
import type { Path } from '../../files/schema.ts';
import type { PublicRecord } from '../../record/generated/detail.ts';
import type { Extract } from '../../record/generated/extract.ts';
import { RELEASED_WORKLOADS } from '../../record/released-workloads.ts';
import type { Problem } from '../answers.ts';
import { broken, differences, problemAt } from './differences.ts';
import { isMeasured, type Repetition, requestsIn, succeeded } from './formulas.ts';
import { sum } from './statistics.ts';

/** Among thousands of repetitions a few can have the same times by chance. So few cannot move a median either. */
const CHANCE_SHARE = 0.02;

/** The times by the client's clock, if there are enough digits in them that no other repetition has the same. */
export function fingerprintOf({ outcomes, wall_s }: Pick<Repetition, 'outcomes' | 'wall_s'>): string | undefined {
  const requests = requestsIn({ outcomes });
  const times = requests.map(({ wall_ms, ttft_ms }) => `${wall_ms} ${ttft_ms}`).sort();
  const isCoarse = requests.every(({ wall_ms }) => Number.isInteger(wall_ms)) && requests.length < 4;
  if (isCoarse || sum(requests.map(({ wall_ms }) => wall_ms)) < 5)
    return requests[0] && `${requests[0].started_at} ${times}`;
  return String(times.length > 1 ? times : [times, wall_s, outcomes[0]?.wall_ms]);
}

function copyProblems(repetitions: Repetition[]): Problem[] {
  const firsts = new Map<string, number>();
  function copyOf(key: string | undefined, position: number, at: Path): Problem[] {
    const first = key === undefined ? position : (firsts.get(key) ?? position);
    if (key !== undefined) firsts.set(key, first);
    return first === position ? [] : [problemAt(at, `has the very timings of repetitions[${first}]`)];
  }
  const whole = repetitions.flatMap((own, at) => copyOf(fingerprintOf(own), at, ['repetitions', at]));
  if (whole.length > CHANCE_SHARE * repetitions.length) return whole;
  // A task that began in the same millisecond and took the same time is the same task, however few there are.
  return repetitions.flatMap(({ outcomes }, at) =>
    outcomes.flatMap(({ task_id, lane, requests: [first] }, o) => {
      const key =
        first && first.wall_ms >= 5
          ? `${task_id} ${lane} ${first.started_at} ${first.wall_ms} ${first.ttft_ms}`
          : undefined;
      return copyOf(key, at, ['repetitions', at, 'outcomes', o]);
    }),
  );
}

function numberingProblems(repetitions: Repetition[], isComplete: boolean, record?: PublicRecord): Problem[] {
  const lastPosition = new Map(repetitions.map(({ index }, position) => [index, position]));
  const misnumbered = repetitions.flatMap(({ index, phase }, position) =>
    broken(
      ['repetitions', position],
      [
        [lastPosition.get(index) !== position, 'index', 'stands twice'],
        [index < 0 !== (phase === 'warmup'), 'phase', 'does not go with its index: warm-ups alone are negative'],
        [index >= (record?.config.repetitions ?? Infinity), 'index', 'is not below config.repetitions'],
      ],
    ),
  );
  // The arms of an A/B are warmed up more often than their settings say, but never less.
  const [first, end] = [
    -(record?.config.warmups ?? 0),
    Math.max(1, record?.config.repetitions ?? repetitions.filter(isMeasured).length),
  ];
  let missing = first;
  while (lastPosition.has(missing)) missing++;
  const gap = `lacks the one with index ${missing + 0}, though the run says that it is complete`;
  // An arm that its looks stopped counts the repetitions that it ran. Only its experiment can show that it stopped rightly.
  const looks = record?.config.stopping?.looks;
  const isNoStop = looks !== undefined && (end % 2 === 1 || end < Math.min(...looks) || end > Math.max(...looks));
  return [
    ...misnumbered,
    ...broken(
      [],
      [
        [isComplete && missing < end, 'repetitions', gap],
        [isNoStop, 'repetitions', `number ${end}, at which neither its looks nor its budget can have stopped it`],
      ],
    ),
  ];
}

/** Every lane runs every task once. Only the failure that loses the runtime cuts a repetition short. */
function taskProblems(
  repetitions: Repetition[],
  tasks: ReadonlySet<string>,
  lanes: number,
  isComplete: boolean,
): Problem[] {
  return repetitions.flatMap((repetition, position) => {
    const at = ['repetitions', position, 'outcomes'];
    const seen = new Set<string>();
    const strays = repetition.outcomes.flatMap(({ task_id, lane }, o) =>
      broken(
        [...at, o],
        [
          [lane >= lanes, 'lane', 'is not below config.concurrency'],
          [!tasks.has(task_id), 'task_id', 'is no task of the workload'],
          [seen.size === seen.add(`${lane} ${task_id}`).size, 'task_id', 'stands twice in its lane'],
        ],
      ),
    );
    const mayBeCut = !isComplete && !requestsIn(repetition).every(succeeded);
    if (mayBeCut || seen.size >= tasks.size * lanes) return strays;
    const lacking = [...tasks].find((task) => !seen.has(`0 ${task}`));
    const problem = `has ${seen.size} of the workload's ${tasks.size * lanes} attempts${lacking ? `, and lacks the task ${lacking}` : ''}`;
    return [...strays, problemAt(at, problem)];
  });
}

export function workloadProblems({ workload }: Pick<PublicRecord, 'workload'>): Problem[] {
  const { id, version, definition, bundled, checker_plugins = [] } = workload;
  const released = bundled && RELEASED_WORKLOADS.find((own) => own.id === id && own.version === version);
  if (released)
    return differences(workload, { definition_sha256: released.digest }, { because: 'the bundled workload has' }, [
      'workload',
    ]);
  if (!definition) return [];
  const turns = (definition.tasks ?? []).flatMap((task) => [task, ...(task.follow_ups ?? [])]);
  const plugins = [...new Set(turns.flatMap(({ check }) => check?.plugin ?? []))];
  const expected = { definition_sha256: canonicalDigest(definition), checker_plugins: plugins };
  return differences({ ...workload, checker_plugins }, expected, { because: 'the published workload gives' }, [
    'workload',
  ]);
}

export function completenessProblems(extract: Extract, repetitions: Repetition[], record?: PublicRecord): Problem[] {
  const isComplete = extract.runtime_completion.status !== 'incomplete';
  // Where the workload is private, its tasks are those that any repetition has.
  const tasks =
    RELEASED_WORKLOADS.find(({ digest }) => digest === extract.workload.definition_sha256)?.tasks ??
    record?.workload.definition?.tasks?.map(({ id }) => id) ??
    repetitions.flatMap(({ outcomes }) => outcomes.map(({ task_id }) => task_id));
  return [
    ...(record ? workloadProblems(record) : []),
    ...numberingProblems(repetitions, isComplete, record),
    ...taskProblems(repetitions, new Set(tasks), extract.config.concurrency, isComplete),
    ...copyProblems(repetitions),
  ];
}
