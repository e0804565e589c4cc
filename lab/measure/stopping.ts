import { sum } from 'simple-statistics';
import { hasOpenQuestion } from '../analysis/looks.ts';
import { metricsWith } from '../analysis/metrics.ts';
import { measuredOf, type Repetition, requestsOf } from '../analysis/repetition.ts';
import { groupBy } from '../base/group.ts';
import type { Stopping } from '../record/generated/config.ts';
import type { Design } from '../record/generated/experiment.ts';
import type { JournalRecord } from '../record/generated/journal.ts';
import type { PlannedRepetition } from '../record/generated/plan.ts';
import { observationsOf } from '../record/observations.ts';
import { failedIn, type History } from './history.ts';
import type { Journal } from './journal-writer.ts';
import type { Cell, Plan } from './plan/plan.ts';
import { armsWithLooks, cutShort, roundsOf } from './plan/rounds.ts';

/**
 * Asked before each repetition, while nothing is timed. True ends that repetition's cell, and the other cells go on.
 * A rule reads only the plan and the journal, so a resumed run decides as an unbroken one would.
 */
export type StoppingRule = (next: PlannedRepetition, journal: Pick<Journal, 'records'>) => boolean | Promise<boolean>;

/** From the first request to the last, less the gaps before each resumption. */
function secondsSpent(repetitions: Repetition[], resumedAt: number[]): number {
  const requests = repetitions.flatMap(requestsOf).map(({ started_at, wall_ms }) => {
    const start = Date.parse(started_at);
    return { start, end: start + wall_ms };
  });
  const stretches = groupBy(requests, ({ start }) => String(resumedAt.findLastIndex((at) => at <= start)));
  const lengths = stretches.map(
    (own) =>
      own.reduce((last, { end }) => Math.max(last, end), 0) -
      own.reduce((first, { start }) => Math.min(first, start), Infinity),
  );
  return sum(lengths) / 1000;
}

/** What the journal holds of each arm. */
async function readArms(plan: Plan, cells: Cell[], journal: Pick<Journal, 'records'>) {
  const ids = new Set(cells.map(({ id }) => id));
  const cellOf = new Map(plan.slots.filter(({ cell }) => ids.has(cell)).map(({ number, cell }) => [number, cell]));
  const byCell = new Map(cells.map(({ id }) => [id, [] as JournalRecord[]]));
  const resumedAt: number[] = [];
  for await (const record of journal.records()) {
    if (record.type === 'resume') resumedAt.push(Date.parse(record.at));
    else if (record.type !== 'start' && record.type !== 'step')
      byCell.get('slot' in record ? (cellOf.get(record.slot) ?? '') : record.cell)?.push(record);
  }
  const arms = cells.map(async ({ id, variant }) => {
    const { repetitions, identity } = await observationsOf({ plan, records: () => byCell.get(id) ?? [] });
    return { variant, repetitions, pairs: measuredOf(repetitions).length, declared: identity?.identity.metrics ?? [] };
  });
  return { arms: await Promise.all(arms), resumedAt };
}

/** Decides for all arms at one point, once for each number of pairs. */
function ruleForPoint(plan: Plan, cells: Cell[], design: Design, { looks, budget_s }: Stopping) {
  let last = { pairs: 0, stops: false };
  // Between looks, the journal is read only once the budget can be spent.
  let dueAt = 0;
  async function decide(pairs: number, journal: Pick<Journal, 'records'>): Promise<boolean> {
    const isLook = looks.includes(pairs);
    // Only whole ABBA blocks cancel drift.
    if (pairs < (looks[0] ?? 0) || pairs % 2 === 1 || (!isLook && Date.now() < dueAt)) return false;
    const { arms, resumedAt } = await readArms(plan, cells, journal);
    // A pair is being sent again, and this look was taken long ago.
    if (arms.some(({ repetitions }) => repetitions.some(({ index }) => index >= pairs))) return false;
    const running = arms.filter((arm) => arm.pairs === pairs);
    const left =
      budget_s -
      secondsSpent(
        running.flatMap(({ repetitions }) => repetitions),
        resumedAt,
      );
    dueAt = Date.now() + left * 1000;
    if (left <= 0 || !isLook) return left <= 0;
    const baseline = running.find(({ variant }) => variant === design.baseline);
    const metrics = metricsWith(arms.flatMap(({ declared }) => declared));
    return !running.some(
      (arm) =>
        baseline && arm !== baseline && hasOpenQuestion([baseline.repetitions, arm.repetitions], metrics, design),
    );
  }
  return async (pairs: number, journal: Pick<Journal, 'records'>): Promise<boolean> => {
    if (!last.stops && pairs !== last.pairs) last = { pairs, stops: await decide(pairs, journal) };
    return last.stops;
  };
}

/** `pairs: auto` stops a point at the first look that leaves no question open, or once its budget is spent. */
export function stoppingRuleOf(plan: Plan): StoppingRule {
  const design = plan.experiment?.design;
  const stopping = design?.stopping;
  if (!design || !stopping) return () => false;
  const rounds = roundsOf(plan.slots);
  const rules = new Map(
    armsWithLooks(plan).flatMap((cells) => {
      const rule = ruleForPoint(plan, cells, design, stopping);
      return cells.map(({ id }) => [id, rule] as const);
    }),
  );
  return ({ cell, number }, journal) => rules.get(cell)?.(rounds.get(number) ?? 0, journal) ?? false;
}

/** For resuming: a point that has stopped, with no request to retry, has nothing left to do. */
export function withoutStoppedRounds<T extends Plan>(plan: T, { completed, finished, recorded }: History): T {
  const measured = plan.slots.filter(({ phase, number }) => phase === 'measured' && finished.has(number));
  const byCell = new Map(groupBy(measured, ({ cell }) => cell).map((own) => [own[0].cell, own]));
  const isDone = ({ id }: Cell): boolean =>
    completed.has(id) && !byCell.get(id)?.some(({ number }) => failedIn(recorded.get(number)).length > 0);
  const stopped = new Set(armsWithLooks(plan).flatMap((cells) => (cells.every(isDone) ? cells : [])));
  return cutShort(plan, (cell) => (stopped.has(cell) ? byCell.get(cell.id)?.length : undefined));
}
