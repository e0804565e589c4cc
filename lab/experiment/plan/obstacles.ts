import { LabError } from '../../base/errors.ts';
import type { Cell, Plan } from '../../measure/plan/plan.ts';
import { modelAtHand } from '../../models/at-hand.ts';
import type { ModelInfo } from '../../models/inspect.ts';
import type { Axes } from '../../record/generated/experiment.ts';
import type { Settings } from '../../record/generated/settings.ts';
import { adapterOf, requireUsableSettings } from '../../runtimes/registry.ts';

/** Why a cell cannot run. It is private, since it may name a path. */
export interface Obstacle {
  cell: string;
  /** Its variant, and its values in the matrix. */
  place: Axes;
  code: LabError['code'];
  message: string;
  remedy: string;
}

export function placeOf({ variant, axes }: Cell): Axes {
  return { ...(variant && { variant }), ...axes };
}

export function obstacleOf(cell: Cell, { code, message, remedy }: LabError): Obstacle {
  return { cell: cell.id, place: placeOf(cell), code, message, remedy };
}

/** Whether the lab starts the runtime's usual program, and so knows what it will load. */
export function isStartedPlainly({ runtime, launch, command }: Settings): boolean {
  return !command && (launch === true || !adapterOf(runtime)?.server);
}

export async function requireInstalled(settings: Settings): Promise<void> {
  const { runtime, env } = settings;
  const adapter = adapterOf(runtime);
  if (!adapter?.server || !isStartedPlainly(settings) || env?.PATH || ((await adapter.isInstalled?.()) ?? true)) return;
  const message = `There is no program ${adapter.server.program} on the PATH.`;
  throw new LabError('missing_program', message, 'Install it, or leave it out.');
}

/** A prompt that is not sized counts as empty, so that no cell is named that might fit. */
function requireRoom({ settings, config, tasks }: Cell, model: ModelInfo | undefined): void {
  const longest = tasks.reduce(
    (most, task) => Math.max(most, (task.size?.tokens ?? 0) + (settings.max_output_tokens ?? task.maxOutputTokens)),
    0,
  );
  const needed = (config.depth ?? 0) + longest;
  const room = settings.context ?? model?.contextLength ?? Infinity;
  if (needed <= room) return;
  const limit = settings.context ? `the context is ${room}` : `the model was trained for ${room}`;
  const remedy = 'Lower the depth, or give a larger context.';
  throw new LabError('prompt_too_long', `It needs at least ${needed} tokens of context, and ${limit}.`, remedy);
}

/** The cells that are known not to work, without starting or downloading anything. */
export async function knownObstacles({ cells, slots }: Plan): Promise<Obstacle[]> {
  const planned = new Set(slots.map(({ cell }) => cell));
  const headers = new Map<string, ModelInfo | undefined>();
  async function headerOf(settings: Settings): Promise<ModelInfo | undefined> {
    const { runtime, model, quant } = settings;
    if (model === undefined || adapterOf(runtime)?.weights !== 'gguf' || !isStartedPlainly(settings)) return undefined;
    const key = JSON.stringify([model, quant]);
    if (!headers.has(key)) headers.set(key, await modelAtHand(model, quant));
    return headers.get(key);
  }
  const obstacles: Obstacle[] = [];
  for (const cell of cells.filter(({ id }) => planned.has(id))) {
    try {
      requireUsableSettings(cell.settings);
      await requireInstalled(cell.settings);
      // A command may have a context of its own.
      if (!adapterOf(cell.settings.runtime)?.startsPerRequest) requireRoom(cell, await headerOf(cell.settings));
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      obstacles.push(obstacleOf(cell, error));
    }
  }
  return obstacles;
}
