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

/** What went wrong in cells that did run. An error that several had is said once. */
export function cellErrorLines(errors: Record<string, string>): string[] {
  const paragraphs = groupBy(Object.entries(errors), ([, error]) => error).map(
    (own) => `${own.map(([cell]) => cell).join(', ')}: ${own[0][1]}`,
  );
  return labelled('Errors', paragraphs);
}
