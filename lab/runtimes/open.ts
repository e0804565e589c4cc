import { LabError } from '../format/errors.ts';
import type { RuntimeId } from '../format/generated/settings.ts';
import type { OpenOptions, OpenRuntime, Runtime } from './runtime.ts';

const ADAPTERS: Record<RuntimeId, () => Promise<OpenRuntime>> = {
  native: async () => (await import('./native/runtime.ts')).openNative,
  ollama: async () => (await import('./ollama/runtime.ts')).openOllama,
  'llama-server': async () => (await import('./llama-server/runtime.ts')).openLlamaServer,
  openai: async () => (await import('./openai/runtime.ts')).openOpenAi,
  command: async () => (await import('./command/runtime.ts')).openCommand,
};

export async function openRuntime(options: OpenOptions): Promise<Runtime> {
  const { runtime } = options.settings;
  if (runtime === undefined)
    throw new LabError('bad_usage', 'No runtime is named.', 'Give one, such as --runtime native.');
  return (await ADAPTERS[runtime]())(options);
}
