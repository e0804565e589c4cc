import { sum } from 'simple-statistics';
import { LOOKS } from '../../analysis/verdict.ts';
import { LIMITS } from '../../base/limits.ts';
import { scheduleOf } from '../../measure/schedules/choose.ts';
import type { Stopping } from '../../record/generated/config.ts';
import type { ExperimentDefinition } from '../../record/generated/experiment-definition.ts';
import type { PlannedCell } from './cells.ts';
import { repetitionsAtDepth } from './settings.ts';

const DEFAULT_BUDGET_SECONDS = 600;

function secondsOf(budget: number | string = DEFAULT_BUDGET_SECONDS): number {
  if (typeof budget === 'number') return budget;
  return Number.parseFloat(budget) * (budget.endsWith('h') ? 3600 : budget.endsWith('s') ? 1 : 60);
}

/** An arm may be warmed up before each of its repetitions. */
function fitsLimits(cells: PlannedCell[], pairs: number): boolean {
  const repetitionsOf = ({ config }: PlannedCell): number => pairs * (1 + config.warmups);
  return (
    sum(cells.map(repetitionsOf)) <= LIMITS.experimentRepetitions &&
    cells.every((cell) => repetitionsOf(cell) * cell.tasks.length * scheduleOf(cell).attemptsPerTask <= LIMITS.attempts)
  );
}

/**
 * Plans every point up to its last look, but for those whose pairs `repetitions_at_depth` fixes. The points share the
 * budget evenly, so that one which never settles cannot starve the rest.
 */
export function withLooks(
  rows: PlannedCell[][],
  definition: ExperimentDefinition,
): { rows: PlannedCell[][]; stopping?: Stopping } {
  const isAuto = (row: PlannedCell[]): boolean => {
    const depth = row[0]?.axes.depth ?? definition.depth;
    return row.some(({ isSkipped }) => !isSkipped) && !repetitionsAtDepth(definition, Number(depth ?? 0));
  };
  const points = rows.filter(isAuto).length;
  if (points === 0) return { rows };
  const looks = LOOKS.filter((pairs, at) => at === 0 || fitsLimits(rows.flat(), pairs));
  const stopping = { looks, budget_s: secondsOf(definition.budget) / points };
  const extended = (cell: PlannedCell): PlannedCell => ({
    ...cell,
    config: { ...cell.config, repetitions: Math.max(...looks), stopping },
  });
  return { rows: rows.map((row) => (isAuto(row) ? row.map(extended) : row)), stopping };
}
