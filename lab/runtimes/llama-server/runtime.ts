import { refuseSettings } from '../honoured.ts';
import { localAddress, parseAddress } from '../http/address.ts';
import { isListening, type Launched } from '../launch/process.ts';
import { MODELS_PATH } from '../openai/models.ts';
import type { OpenOptions, Runtime } from '../runtime.ts';
import { isLocalModel } from '../server/artifact.ts';
import { openServer } from '../server/runtime.ts';
import { meetLlamaServer } from './subject.ts';

/** Where llama-server would listen if it were started from this shell. */
export function usualLlamaAddress(): string {
  return localAddress(process.env.LLAMA_ARG_HOST, process.env.LLAMA_ARG_PORT || '8080');
}

export async function openLlamaServer(options: OpenOptions): Promise<Runtime> {
  const { settings } = options;
  const address = settings.url ?? usualLlamaAddress();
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
