import { groupBy } from '../../base/group.ts';
import type { Obstacle } from '../../experiment/plan/obstacles.ts';
import { printNotice } from '../progress.ts';
import { labelled } from './labelled.ts';

const MOST_NAMED = 8;

/** Cells that share a cause stand together. */
export function obstacleLines(obstacles: readonly Obstacle[]): string[] {
  const paragraphs = groupBy(obstacles, ({ message }) => message).map((own) => {
    const cells = own.slice(0, MOST_NAMED).map(({ cell }) => cell);
    const rest = own.length > MOST_NAMED ? ` and ${own.length - MOST_NAMED} more` : '';
    return `${cells.join('; ')}${rest}: ${own[0].message} ${own[0].remedy}`;
  });
  return labelled('Cannot run', paragraphs);
}

export function printObstacles(obstacles: readonly Obstacle[]): void {
  printNotice(obstacleLines(obstacles));
}
