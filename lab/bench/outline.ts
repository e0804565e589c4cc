import { LabError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { type Obstacle, obstacleOf } from '../experiment/plan/obstacles.ts';
import type { ExperimentPlan } from '../experiment/plan/plan.ts';
import { type Cell, launchOf } from '../measure/plan/plan.ts';
import { modelAtHand } from '../models/at-hand.ts';
import { SUITE } from '../workloads/suite.ts';
import { admit } from './admit.ts';

/** What a bench is about to do. */
export interface BenchOutline {
  suite: { id: string; version: string };
  /** Those that were asked for. */
  depths: number[];
  configurations: {
    model: string;
    /** Null where only the model's file can tell. */
    quantization: string | null;
    runtime: string;
    /** Those at which it can run. */
    depths: number[];
    /** Null if no trial request was made, or if it failed. */
    estimated_s: number | null;
  }[];
  /** The combinations that cannot run, and why. Private, since a message may name a path. */
  cannot_run: Obstacle[];
  /** Of the configurations that have an estimate, and null if none has. */
  estimated_s: number | null;
}

/** The same for the cells of one configuration. */
export function configurationKey({ runtime, model, quant }: Cell['settings']): string {
  return JSON.stringify([runtime, model, quant]);
}

function totalOf(seconds: (number | null)[]): number | null {
  const known = seconds.filter((own) => own !== null);
  return known.length > 0 ? Math.round(known.reduce((sum, own) => sum + own)) : null;
}

export function outlineOf(
  { cells }: ExperimentPlan,
  obstacles: Obstacle[],
  secondsOf: (cell: Cell) => number | null = () => null,
): BenchOutline {
  const blocked = new Set(obstacles.map(({ cell }) => cell));
  const configurations = groupBy(cells, ({ settings }) => configurationKey(settings)).map((own) => {
    const { model, quant, runtime } = own[0].axes;
    const able = own.filter(({ id }) => !blocked.has(id));
    return {
      model: String(model),
      quantization: quant === undefined ? null : String(quant),
      runtime: String(runtime),
      depths: able.map(({ config }) => config.depth ?? 0),
      estimated_s: totalOf(able.map(secondsOf)),
    };
  });
  return {
    suite: { id: SUITE.id, version: SUITE.version },
    depths: [...new Set(cells.map(({ config }) => config.depth ?? 0))],
    configurations,
    cannot_run: obstacles,
    estimated_s: totalOf(configurations.map(({ estimated_s }) => estimated_s)),
  };
}

/** What can be said without starting or downloading anything. */
export async function dryOutline(plan: ExperimentPlan): Promise<BenchOutline> {
  const obstacles: Obstacle[] = [];
  for (const cell of plan.cells) {
    await admit(cell.settings, launchOf(cell).context, modelAtHand).catch((error: unknown) => {
      if (!(error instanceof LabError)) throw error;
      obstacles.push(obstacleOf(cell, error));
    });
  }
  return outlineOf(plan, obstacles);
}
