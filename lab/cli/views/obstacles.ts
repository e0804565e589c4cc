import { groupBy } from '../../base/group.ts';
import type { Obstacle } from '../../experiment/plan/obstacles.ts';
import { type Place, subsetPhrase } from '../../report/not-passed.ts';
import { printNotice } from '../progress.ts';
import { labelled } from './labelled.ts';

/** Cells that share a cause stand together. `places` are those of all the cells. */
export function obstacleLines(obstacles: readonly Obstacle[], places: readonly Place[]): string[] {
  const paragraphs = groupBy(obstacles, ({ message }) => message).map((own) => {
    const cells = subsetPhrase(
      own.map(({ place }) => place),
      places,
    );
    return `${cells}: ${own[0].message} ${own[0].remedy}`;
  });
  return labelled('Cannot run', paragraphs);
}

export function printObstacles(obstacles: readonly Obstacle[], places: readonly Place[]): void {
  printNotice(obstacleLines(obstacles, places));
}
