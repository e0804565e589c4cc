import type { Adapter } from '../adapter.ts';
import { MODELS_PATH } from '../http/address.ts';
import { UNLOAD_SETTINGS } from '../ollama/adapter.ts';
import { serverAdapter } from '../server/adapter.ts';
import type { ServerKind } from '../server/contract.ts';
import type { Dialect } from './dialect.ts';
import { DIALECTS } from './dialects.ts';

const addressOf = ({ port }: Dialect): string => `127.0.0.1:${port}`;

const anyServer: ServerKind = {
  needsUrl: true,
  usualAddresses: () =>
    process.env.OPENAI_BASE_URL ? [process.env.OPENAI_BASE_URL] : Object.values(DIALECTS).map(addressOf),
  firstRequest: { path: MODELS_PATH, remedy: 'Start the server, or check --url.' },
  launch: async (options) => (await import('../launch/command.ts')).launchCommand(options),
  connect: async (connection) => (await import('./connect.ts')).connectOpenAi(connection),
};

/** Any server of OpenAI's chat completions. That may be Ollama, so it takes Ollama's setting. */
export const openai = serverAdapter(anyServer, UNLOAD_SETTINGS);

function adapterOf(dialect: Dialect): Adapter {
  const { launch } = dialect;
  const adapter = serverAdapter({
    ...anyServer,
    needsUrl: false,
    modelIsOptional: true,
    usualAddresses: () => [addressOf(dialect)],
    ...(launch && {
      program: launch.command[0],
      launch: async (options) => (await import('../launch/checkpoint.ts')).launchOnCheckpoint(launch, options),
    }),
  });
  return launch ? { ...adapter, weights: 'checkpoint' } : adapter;
}

/** The same servers by name, which refuses any other that answers at the address. */
export const namedServers = Object.fromEntries(
  Object.values(DIALECTS).map((dialect) => [dialect.id, adapterOf(dialect)]),
) as Record<keyof typeof DIALECTS, Adapter>;
