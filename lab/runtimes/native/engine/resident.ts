import { openChannel } from './channel.ts';
import { type EngineEvent, type EngineInfo, type EngineRequest, generateLine, type Ready } from './protocol.ts';

export interface EngineOptions {
  executable: string;
  model: string;
  /** Tokens that each slot holds. */
  context: number;
  threads?: number;
  slots?: number;
  /** The verify window: one real token and up to `spec - 1` drafts. */
  spec?: number;
  /** The shortest match that may draft. */
  suffixDraft?: number;
  specMinP?: number;
  mtpGguf?: string;
  drafter?: 'suffix' | 'layer';
  chunk?: number;
  trace?: true;
  arenaMb?: number;
  prefetch?: number;
  ioThreads?: number;
  expertProfile?: string;
  writeExpertProfile?: string;
  onLog?: (text: string) => void;
  /** Aborts the start. A started engine runs until `close`. */
  signal?: AbortSignal;
}

export interface ResidentEngine {
  pid: number;
  info: EngineInfo;
  isAlive(): boolean;
  generate(request: EngineRequest, signal?: AbortSignal): AsyncIterable<EngineEvent>;
  close(): Promise<void>;
}

const ENGINE_ITSELF = 0;

function argumentsOf({ executable, onLog, signal, context, ...flags }: EngineOptions): string[] {
  const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
  const given = Object.entries({ ...flags, ctx: context }).filter(([, value]) => value !== undefined);
  return [
    '--resident',
    ...given.flatMap(([name, value]) => (value === true ? [flagOf(name)] : [flagOf(name), String(value)])),
  ];
}

/** Starts the engine and waits until the model is loaded. The engine ends when its stdin closes. */
export async function startEngine(options: EngineOptions): Promise<ResidentEngine> {
  const { pid, isAlive, exchange, close } = openChannel(options.executable, argumentsOf(options), options.onLog);
  let lastId = ENGINE_ITSELF;

  async function* generate(request: EngineRequest, signal?: AbortSignal): AsyncGenerator<EngineEvent> {
    const id = ++lastId;
    yield* exchange<EngineEvent>(id, generateLine(id, request), signal);
  }

  try {
    const ready = await exchange<Ready>(ENGINE_ITSELF, '', options.signal).next();
    return { pid, info: (ready.value as Ready).info, isAlive, generate, close };
  } catch (error) {
    await close();
    throw error;
  }
}
