import { cellLabel } from '../analysis/experiment.ts';
import { runExperiment } from '../experiment/experiment.ts';
import { gateOf } from '../experiment/gate.ts';
import { type Obstacle, placeOf } from '../experiment/plan/obstacles.ts';
import type { PublishedExperiment } from '../experiment/result.ts';
import type { Cell } from '../measure/plan/plan.ts';
import { checkedOptions } from './options.ts';
import type { ExperimentOptions, ExperimentResult } from './types.ts';

function statusOf({ experiment: { cells }, errors }: PublishedExperiment): ExperimentResult['status'] {
  if (cells.some(({ status }) => status === 'stopped')) return 'interrupted';
  const hasFailure = cells.some(
    (cell) => cell.status === 'failed' || (cell.status === 'completed' && cellLabel(cell) in errors),
  );
  return hasFailure ? 'failed' : 'completed';
}

export async function experiment(file: string, options: ExperimentOptions): Promise<ExperimentResult> {
  const { shard, onObstacles } = options;
  function onReady(obstacles: Obstacle[], cells: Cell[]): void {
    if (obstacles.length > 0) onObstacles?.(obstacles, cells.map(placeOf));
  }
  const published = await runExperiment(file, { ...checkedOptions(options), shard, onReady });
  const { answer, objections } = gateOf(published.experiment);
  return { status: statusOf(published), ...published, gate: answer, objections };
}
