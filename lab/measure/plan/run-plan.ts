import { LabError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { type Validator, violationsOf } from '../../files/schema.ts';
import type { PlannedRepetition } from '../../record/generated/plan.ts';
import type { Settings } from '../../record/generated/settings.ts';
import validateSettings from '../../record/generated/settings.validate.js';
import { requireUsableSettings } from '../../runtimes/registry.ts';
import { flagOf } from '../../runtimes/settings.ts';
import type { CheckerPlugin } from '../../workloads/checkers/plugin.ts';
import { loadWorkload } from '../../workloads/load.ts';
import { resolveCell } from './cell.ts';
import { type Cell, numbered, type Plan } from './plan.ts';
import { chooseCacheOfPromptFile } from './prompt-file-cache.ts';

/** A cell's warm-ups, which have negative indices, and then its measured repetitions. */
export function repetitionsOf({ id, config }: Cell): Omit<PlannedRepetition, 'number'>[] {
  return Array.from({ length: config.warmups + config.repetitions }, (_, position) => {
    const index = position - config.warmups;
    return { cell: id, phase: index < 0 ? 'warmup' : 'measured', index, pair: null, seed: config.sampling.seed };
  });
}

function requirePublishable({ publish = [], env = {} }: Settings): void {
  const parts = ['model', 'tokens', 'command', 'extra_body', ...Object.keys(env)];
  const unknown = publish.find((part) => !parts.includes(part));
  if (unknown !== undefined)
    throw new LabError('bad_usage', `--publish cannot be "${unknown}".`, suggest(unknown, parts));
}

/** The settings that are given, held to their schema. An error names the flag of `command`. */
export function heldToSchema<T extends object>(given: T, validator: Validator, command: string): T {
  const settings = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const [violation] = violationsOf(validator, settings);
  if (!violation) return settings as T;
  const [key, ...rest] = violation.path;
  const flag = flagOf(key === 'labels' ? 'label' : String(key));
  throw new LabError(
    'bad_usage',
    `${[flag, ...rest.filter((step) => typeof step === 'string'), violation.problem].join(' ')}.`,
    violation.hint ?? `See aiglab ${command} --help.`,
  );
}

export function usableSettings(given: Settings, command = 'run'): Settings {
  const settings = heldToSchema(given, validateSettings, command);
  requireUsableSettings(settings);
  requirePublishable(settings);
  return settings;
}

export async function planRun(
  workload: string,
  settings: Settings,
  checkers?: readonly CheckerPlugin[],
): Promise<Plan & { cells: [Cell] }> {
  const cell = resolveCell('run', usableSettings(settings), await loadWorkload(workload, '.', checkers));
  chooseCacheOfPromptFile([cell]);
  return { seed: cell.config.sampling.seed, cells: [cell], slots: numbered(repetitionsOf(cell)) };
}
