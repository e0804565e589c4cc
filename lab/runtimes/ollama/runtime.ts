import { refuseSettings } from '../honoured.ts';
import { usualAddress } from '../http/address.ts';
import type { Launched } from '../launch/process.ts';
import type { OpenOptions, Runtime } from '../runtime.ts';
import { isLocalModel } from '../server/artifact.ts';
import { openServer } from '../server/runtime.ts';
import { meetOllama } from './subject.ts';

export async function openOllama(options: OpenOptions): Promise<Runtime> {
  const { settings } = options;
  const launches =
    settings.launch ?? (settings.command !== undefined || (settings.url === undefined && isLocalModel(settings.model)));
  if (!launches) refuseSettings(settings, ['command'], 'on a server that the lab does not start');
  const launch = async (): Promise<Launched> => (await import('./launch.ts')).launchOllama(options);
  return openServer(
    {
      id: 'ollama',
      source: launches ? launch : (settings.url ?? usualAddress('ollama')),
      greeting: '/api/version',
      remedy: 'Start it with `ollama serve`, check --url, or let the lab start it on a GGUF with --launch.',
      meet: (approach, greeting) => meetOllama(approach, greeting, 'own'),
    },
    options,
  );
}
