import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { execa } from 'execa';
import { LabError } from '../../../base/errors.ts';
import { jsonIn } from '../../../files/json-object.ts';
import type { ScoreRequest, TokenScore } from '../../scorer.ts';
import { flagOf } from '../../settings.ts';
import {
  type EngineEvent,
  type EngineInfo,
  type EngineRequest,
  generateLine,
  type Ready,
  type Reply,
  type Scores,
  scoreLine,
} from './protocol.ts';

export interface EngineOptions {
  executable: string;
  model: string;
  /** Tokens that each slot holds. */
  context: number;
  onLog?: (text: string) => void;
  /** Aborts the start. A started engine runs until `close`. */
  signal?: AbortSignal;
  /** Any other key is one of the engine's flags, with underscores for its hyphens. */
  [flag: string]: unknown;
}

export interface ResidentEngine {
  pid: number;
  info: EngineInfo;
  isAlive(): boolean;
  generate(request: EngineRequest, signal?: AbortSignal): AsyncIterable<EngineEvent>;
  /** For an engine that was started with `score`, which does not generate. */
  score(request: ScoreRequest, firstState: number, signal?: AbortSignal): Promise<TokenScore[]>;
  close(): Promise<void>;
}

const ENGINE_ITSELF = 0;
const GRACE_MS = 2000;

function argumentsOf({ executable, onLog, signal, context, ...flags }: EngineOptions): string[] {
  const given = Object.entries<unknown>({ ...flags, ctx: context }).filter(([, value]) => value !== undefined);
  return [
    '--resident',
    ...given.flatMap(([name, value]) => (value === true ? [flagOf(name)] : [flagOf(name), String(value)])),
  ];
}

/** Starts the engine and waits until the model is loaded. The engine ends when its stdin closes. */
export async function startEngine(options: EngineOptions): Promise<ResidentEngine> {
  const { executable, onLog } = options;
  const child = execa(executable, argumentsOf(options), { buffer: false, reject: false });
  // Replies are sorted by the id of the request that they answer.
  const mailboxes = new Map<number, PassThrough>();
  let gone: LabError | undefined;

  child.stderr.on('data', (bytes: Buffer) => onLog?.(bytes.toString()));
  createInterface({ input: child.stdout }).on('line', (line) => {
    const reply = jsonIn(line) as (Reply & { id: number }) | undefined;
    // An engine that is killed may leave half a line.
    if (!reply) return onLog?.(`${line}\n`);
    const { id, ...content } = reply;
    mailboxes.get(id)?.write(content);
  });
  const ended = child.then(({ signal, exitCode, code }) => {
    gone = new LabError(
      'runtime_gone',
      `The engine has ended (${signal ?? code ?? `exit code ${exitCode}`}).`,
      'Run again. If the system killed it to free memory, choose a smaller model or --context.',
    );
    for (const mailbox of mailboxes.values()) mailbox.end();
  });

  function send(line: string): void {
    if (child.stdin.writable) child.stdin.write(line);
  }

  /** Sends a line and yields its replies. Aborting, or no longer listening, cancels the request. */
  async function* exchange<T extends Reply>(id: number, line: string, signal?: AbortSignal): AsyncGenerator<T> {
    signal?.throwIfAborted();
    if (gone) throw gone;
    const mailbox = new PassThrough({ objectMode: true });
    const leave = (): void => {
      signal?.removeEventListener('abort', leave);
      if (mailboxes.delete(id)) send(`cancel id=${id}\n`);
      mailbox.end();
    };
    mailboxes.set(id, mailbox);
    signal?.addEventListener('abort', leave);
    send(line);
    try {
      for await (const reply of mailbox as AsyncIterable<Reply>) {
        signal?.throwIfAborted();
        if (reply.type === 'refused') throw new LabError(reply.code, reply.message, reply.remedy);
        if (reply.type !== 'tokens') mailboxes.delete(id);
        yield reply as T;
        if (reply.type !== 'tokens') return;
      }
      signal?.throwIfAborted();
      throw gone;
    } finally {
      leave();
    }
  }

  async function close(): Promise<void> {
    child.stdin.end();
    const lastResort = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
    await ended;
    clearTimeout(lastResort);
  }

  let lastId = ENGINE_ITSELF;

  async function* generate(request: EngineRequest, signal?: AbortSignal): AsyncGenerator<EngineEvent> {
    const id = ++lastId;
    yield* exchange<EngineEvent>(id, generateLine(id, request), signal);
  }

  async function onlyReply<T extends Reply>(id: number, line: string, signal?: AbortSignal): Promise<T> {
    const replies = exchange<T>(id, line, signal);
    const { value } = await replies.next();
    await replies.return(undefined);
    return value as T;
  }

  async function score(request: ScoreRequest, firstState: number, signal?: AbortSignal): Promise<TokenScore[]> {
    const id = ++lastId;
    return (await onlyReply<Scores>(id, scoreLine(id, request, firstState), signal)).scores;
  }

  try {
    const { info } = await onlyReply<Ready>(ENGINE_ITSELF, '', options.signal);
    return { pid: child.pid ?? -1, info, isAlive: () => !gone, generate, score, close };
  } catch (error) {
    await close();
    throw error;
  }
}
