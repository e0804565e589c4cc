import { cellLabel } from '../analysis/experiment.ts';
import { runExperiment } from '../experiment/experiment.ts';
import { gateOf } from '../experiment/gate.ts';
import type { Obstacle } from '../experiment/plan/obstacles.ts';
import type { PublishedExperiment } from '../experiment/result.ts';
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
  const onReady = (obstacles: Obstacle[]): void => (obstacles.length > 0 ? onObstacles?.(obstacles) : undefined);
  const published = await runExperiment(file, { ...checkedOptions(options), shard, onReady });
  const { answer, objections } = gateOf(published.experiment);
  return { status: statusOf(published), ...published, gate: answer, objections };
}
