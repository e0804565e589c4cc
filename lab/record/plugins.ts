import { LabError } from '../base/errors.ts';
import type { PluginId } from './generated/settings.ts';
import type { WorkloadDefinition } from './generated/workload.ts';

const PREFIX = 'plugin:';

/** No built-in runtime has such an id, so no plug-in can pass for one. */
export function pluginId(name: string): PluginId {
  return `${PREFIX}${name}`;
}

export function isPluginId(runtimeId: string): runtimeId is PluginId {
  return runtimeId.startsWith(PREFIX);
}

/** Each `NAME@VERSION` once, in the workload's order. */
export function checkerPluginsOf({ tasks = [] }: WorkloadDefinition): string[] {
  const turns = tasks.flatMap((task) => [task, ...(task.follow_ups ?? [])]);
  return [...new Set(turns.flatMap(({ check }) => check?.plugin ?? []))];
}

/** What to do about a plug-in that a file names and the caller has not given. */
export function pluginRemedy(option: 'runtimes' | 'checkers', given: readonly string[]): string {
  const others = given.length > 0 ? ` Given are: ${given.join(', ')}.` : '';
  return `The lab loads no code by name. Call run() or experiment() of the library with the plug-in in \`${option}\`.${others}`;
}

export function pluginFault(name: string, problem: string): LabError {
  return new LabError(
    'bad_usage',
    `The plug-in ${name} ${problem}.`,
    'Mend the plug-in: see docs/reference.md#library.',
  );
}
