import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { suggest } from '../base/suggest.ts';
import { heldToSchema } from '../measure/plan/run-plan.ts';
import type { BuiltInRuntime, Settings } from '../record/generated/settings.ts';
import validateSettings from '../record/generated/settings.validate.js';
import { RUNTIMES } from '../runtimes/registry.ts';
import { SUITE } from '../workloads/suite.ts';

/** The settings that every configuration shares. Any other would make it another test than the suite. */
const SHARED_KEYS = [
  'threads',
  'repetitions',
  'cooldown',
  'timeout',
  'power_meter',
  'url',
  'labels',
  'publish',
] as const;
export type SharedSettings = Pick<Settings, (typeof SHARED_KEYS)[number]>;

const PUBLISHABLE = ['tokens', 'model'];

/** What to measure: every combination of the lists. */
export interface BenchSettings extends SharedSettings {
  /** GGUF paths, checkpoint folders, Hugging Face names, or names that a running server knows. */
  models: readonly string[];
  /** Each model's default, or the file as it is, if there are none. */
  quants?: readonly string[];
  /** Those that are installed, if there are none. */
  runtimes?: readonly string[];
  /** Tokens of context before the suite's prompt; 0 and 4096 by default. */
  depths?: readonly number[];
  /** The model against which quality is measured, or a type such as F16 for each model's own file of that type. */
  reference?: string;
}

export interface CheckedSettings {
  models: string[];
  quants: string[];
  runtimes: BuiltInRuntime[];
  depths: number[];
  shared: SharedSettings;
}

const unique = <T>(values: readonly T[]): T[] => [...new Set(values)];

function runtimeNamed(name: string): BuiltInRuntime {
  const ids = RUNTIMES.flatMap(([id, { startsPerRequest }]) => (startsPerRequest ? [] : id));
  const id = ids.find((own) => own === name);
  if (id) return id;
  throw new LabError('bad_usage', `A bench cannot run on "${name}".`, suggest(name, ids));
}

const requireValid = (settings: Settings): Settings => heldToSchema(settings, validateSettings, 'bench');

export function checkedSettings(settings: BenchSettings): CheckedSettings {
  const { models, quants = [], runtimes = [], depths = [], url, publish = [] } = settings;
  if (![models, quants, runtimes, depths].every(Array.isArray) || models.length === 0)
    throw new LabError(
      'bad_usage',
      'No list of models is given.',
      'Give one or more, and the other choices as lists too.',
    );
  const shared = requireValid(Object.fromEntries(SHARED_KEYS.map((key) => [key, settings[key]])));
  const unknown = publish.find((part) => !PUBLISHABLE.includes(part));
  if (unknown !== undefined)
    throw new LabError('bad_usage', `--publish cannot be "${unknown}".`, suggest(unknown, PUBLISHABLE));
  if (settings.reference !== undefined) requireValid({ model: settings.reference });
  for (const model of models) requireValid({ model });
  for (const quant of quants) requireValid({ quant });
  for (const depth of depths) requireValid({ depth });
  const checked = {
    models: unique(models),
    quants: unique(quants.map((quant) => quant.toUpperCase())),
    runtimes: unique(runtimes).map(runtimeNamed),
    depths: unique(depths.length > 0 ? depths : SUITE.depths).sort((a, b) => a - b),
  };
  if (url !== undefined && checked.runtimes.length !== 1)
    throw new LabError(
      'bad_usage',
      '--url is the address of one server.',
      'Name its runtime, and no other, with --runtime.',
    );
  const cells = Object.values(checked).reduce((product, { length }) => product * Math.max(1, length), 1);
  if (cells > LIMITS.cells)
    throw new LabError(
      'bad_usage',
      `The lists make ${cells} runs, and the limit is ${LIMITS.cells}.`,
      'Drop values, or split the bench.',
    );
  return { ...checked, shared };
}
