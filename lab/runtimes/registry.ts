import { LabError } from '../base/errors.ts';
import type { BuiltInRuntime, Settings } from '../record/generated/settings.ts';
import { pluginId, pluginRemedy } from '../record/plugins.ts';
import type { Adapter } from './adapter.ts';
import { command } from './command/adapter.ts';
import { llamaServer } from './llama-server/adapter.ts';
import { native } from './native/adapter.ts';
import { ollama } from './ollama/adapter.ts';
import { namedServers, openai } from './openai/adapter.ts';
import type { RuntimePlugin } from './plugin/contract.ts';
import type { OpenOptions, Runtime } from './runtime.ts';
import { keysOf, refuseSettings, type Setting } from './settings.ts';

const ADAPTERS: Record<BuiltInRuntime, Adapter> = {
  native,
  ollama,
  'llama-server': llamaServer,
  openai,
  ...namedServers,
  command,
};

export const RUNTIMES = Object.entries(ADAPTERS) as [BuiltInRuntime, Adapter][];

/** Undefined for a plug-in, and for an id that this lab does not know. */
export function adapterOf(id: string | undefined): Adapter | undefined {
  return RUNTIMES.find(([known]) => known === id)?.[1];
}

export function settingsOf(adapter: Adapter | undefined): Map<keyof Settings, Setting> {
  const groups = adapter?.settings ?? [];
  return new Map(groups.flatMap((group) => keysOf(group).map((key) => [key, group.settings[key] ?? {}])));
}

/** Refuses another runtime's settings, and those that the runtime itself objects to. */
export function requireUsableSettings(settings: Settings): void {
  const { runtime } = settings;
  for (const key of Object.keys(settings) as (keyof Settings)[]) {
    const takers = RUNTIMES.filter(([, adapter]) => settingsOf(adapter).has(key)).map(([id]) => id);
    if (runtime === undefined || takers.length === 0 || takers.some((id) => id === runtime)) continue;
    const remedy = `Leave it out, or use a runtime that has it: ${takers.join(', ')}.`;
    refuseSettings(settings, [key], `on the ${runtime} runtime`, remedy);
  }
  adapterOf(runtime)?.checkSettings?.(settings);
}

export async function openRuntime(options: OpenOptions, plugins: readonly RuntimePlugin[] = []): Promise<Runtime> {
  const { runtime } = options.settings;
  if (runtime === undefined)
    throw new LabError('bad_usage', 'No runtime is named.', 'Give one, such as --runtime native.');
  const adapter = adapterOf(runtime);
  if (adapter) return adapter.open(options);
  const given: string[] = plugins.map(({ name }) => pluginId(name));
  const plugin = plugins[given.indexOf(runtime)];
  if (!plugin) throw new LabError('bad_usage', `The runtime ${runtime} is missing.`, pluginRemedy('runtimes', given));
  return (await import('./plugin/runtime.ts')).openPlugin(plugin, options);
}
