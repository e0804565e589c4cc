import type { Adapter } from '../adapter.ts';
import { localAddress, MODELS_PATH } from '../http/address.ts';
import { serverAdapter } from '../server/adapter.ts';

/** That of llama.cpp 1.0, and that of earlier builds. */
const DEFAULT_PORTS = ['9931', '8080'];

const adapter = serverAdapter({
  program: 'llama-server',
  usualAddresses() {
    const { LLAMA_ARG_HOST: host, LLAMA_ARG_PORT: port } = process.env;
    return (port ? [port] : DEFAULT_PORTS).map((own) => localAddress(host, own));
  },
  modelIsOptional: true,
  firstRequest: {
    path: MODELS_PATH,
    remedy: 'Start llama-server, check --url, or let the lab start it with --launch.',
  },
  launch: async (options) => (await import('./launch.ts')).launchLlamaServer(options),
  connect: async (connection) => (await import('./connect.ts')).connectLlamaServer(connection),
});

export const llamaServer: Adapter = {
  ...adapter,
  canSkipCache: true,
  // llama.cpp 1.0 may be installed as the one program `llama`.
  isInstalled: async () => (await adapter.isInstalled?.()) || (await import('../programs.ts')).isOnPath('llama'),
};
