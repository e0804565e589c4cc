import type { Adapter } from '../adapter.ts';
import { ARTIFACT_SETTINGS, flag, PROGRAM_SETTINGS, refuseSettings, type SettingGroup } from '../settings.ts';
import type { ServerKind } from './contract.ts';

export const RUNNING_SERVER_SETTINGS: SettingGroup = {
  heading: 'A server that is running (a key comes from OPENAI_API_KEY):',
  settings: {
    url: flag('text', '<url>', "its address, with or without /v1 (default: the runtime's usual one)"),
    pid: flag('number', '<pid>', "the process that holds the model, if it is not the port's owner"),
    container: flag('text', '<name>', 'the Docker or Podman container that holds the model'),
    server_host: flag('path', '<file>', '`aiglab host --json` of the machine that it runs on, if that is another'),
  },
};

const LAUNCH_SETTINGS: SettingGroup = {
  heading: PROGRAM_SETTINGS.heading,
  settings: {
    launch: flag('switch', '', 'start llama-server, Ollama, mlx-lm or vLLM on the model, and stop it afterwards'),
    ...PROGRAM_SETTINGS.settings,
    ready: flag('text', '<url>', 'an address or a path that answers 200 once it is ready'),
  },
};

const REQUEST_SETTINGS: SettingGroup = {
  heading: 'Requests to a server:',
  settings: { extra_body: flag('json', '<json>', "further fields for a server's requests; null leaves one out") },
};

/** The adapter of a server, which takes the settings of every server and its `own`. */
export function serverAdapter(server: ServerKind, ...own: SettingGroup[]): Adapter {
  const { program } = server;
  return {
    server,
    ...(program && {
      isInstalled: async () => (await import('../programs.ts')).isOnPath(program),
      weights: 'gguf',
    }),
    settings: [ARTIFACT_SETTINGS, RUNNING_SERVER_SETTINGS, LAUNCH_SETTINGS, REQUEST_SETTINGS, ...own],
    checkSettings(settings) {
      if (settings.pid !== undefined) refuseSettings(settings, ['container'], 'beside --pid');
    },
    open: async (options) => (await import('./open.ts')).openServer(server, options),
  };
}
