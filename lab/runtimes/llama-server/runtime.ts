import { refuseSettings } from '../honoured.ts';
import { parseAddress, usualAddress } from '../http/address.ts';
import { isListening, type Launched } from '../launch/process.ts';
import { MODELS_PATH } from '../openai/models.ts';
import type { OpenOptions, Runtime } from '../runtime.ts';
import { isLocalModel } from '../server/artifact.ts';
import { openServer } from '../server/runtime.ts';
import { meetLlamaServer } from './subject.ts';

export async function openLlamaServer(options: OpenOptions): Promise<Runtime> {
  const { settings } = options;
  const address = settings.url ?? usualAddress('llama-server');
  const isUnserved = async (): Promise<boolean> =>
    settings.url === undefined && isLocalModel(settings.model) && !(await isListening(parseAddress(address)));
  const launches = settings.launch ?? (settings.command !== undefined || (await isUnserved()));
  if (!launches)
    refuseSettings(
      settings,
      ['threads', 'command'],
      'on a server that the lab does not start',
      'Leave it out, or pass --launch.',
    );
  const launch = async (): Promise<Launched> => (await import('./launch.ts')).launchLlamaServer(options);
  const remedy = 'Start llama-server, check --url, or let the lab start it with --launch.';
  return openServer(
    { id: 'llama-server', source: launches ? launch : address, greeting: MODELS_PATH, remedy, meet: meetLlamaServer },
    options,
  );
}
