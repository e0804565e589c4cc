import type { Observed } from '../base/progress.ts';
import type { SamplingTarget } from '../host/sampler.ts';
import type { System } from '../host/system.ts';
import type { Config, Sampling } from '../record/generated/config.ts';
import type { Identity, RuntimeIdentity } from '../record/generated/identity.ts';
import type { Settings } from '../record/generated/settings.ts';
import type { Checks, Request, RequestFailureCategory, ServerCounters } from '../record/generated/trial.ts';
import type { Question, ToolCall } from '../workloads/task.ts';

export interface GenerateRequest extends Question {
  sampling: Sampling;
  think: boolean | null;
  /** False asks the runtime to leave its prompt cache unused. */
  reusePrefix: boolean;
  /** What the first message opens with to make it cold, for the record. */
  opening?: string;
}

/** The counts and times that the runtime reports for a request. What it leaves out stays unknown. */
export type Usage = Partial<
  Pick<
    Request,
    | 'prompt_tokens'
    | 'prompt_cached_tokens'
    | 'completion_tokens'
    | 'prompt_eval_ms'
    | 'decode_ms'
    | 'load_ms'
    | 'runtime_total_ms'
    | 'draft'
    | 'process'
    | 'custom'
  >
>;

/** One message of a stream, with or without text. */
export interface Piece {
  at: number;
  text: string;
  /** How many tokens it stands for, if the runtime says. */
  tokens?: number;
  /** It carries the finish reason. */
  closes?: boolean;
}

export type StreamEvent =
  /** One or more tokens, at the `performance.now()` of their arrival. A chunk that holds none is no event. */
  | { type: 'chunk'; at: number; kind: NonNullable<Request['first_chunk_kind']>; text: string; ids?: number[] }
  /** Chunks that have all arrived. Handing a whole reply on one by one would take a third of the time spent on it. */
  | { type: 'chunks'; chunks: Chunk[] }
  /** The last event of a request that succeeded. `output` is for a runtime that does not stream. */
  | {
      type: 'done';
      reason: Request['done_reason'];
      usage: Usage;
      /** When the request was written to its open connection. Token times count from here, if it is given. */
      sentAt?: number;
      /** The model in whose name a server answered. */
      model?: string;
      /** For a protocol whose messages say more about tokens than their text does. Otherwise the chunks stand in. */
      pieces?: Piece[];
      /** How many of the output tokens were thinking, by the server's count. */
      reasoningTokens?: number;
      /** Of the whole output, where a server's messages gave them. */
      tokenIds?: number[];
      toolCalls?: ToolCall[];
      output?: { text: string; ids: number[] };
    };

export type Chunk = Extract<StreamEvent, { type: 'chunk' }>;

interface FailureOptions extends ErrorOptions {
  isFatal?: boolean;
  usage?: Usage;
}

/** A request that failed. The category is published; the message may quote the runtime, and stays private. */
export class RequestFailure extends Error {
  override readonly name = 'RequestFailure';
  readonly category: RequestFailureCategory;
  /** No later request can succeed either, so the run ends. */
  readonly isFatal: boolean;

  readonly usage: Usage;

  constructor(
    category: RequestFailureCategory,
    message: string,
    { isFatal = false, usage = {}, cause }: FailureOptions = {},
  ) {
    super(message, { cause });
    this.category = category;
    this.isFatal = isFatal;
    this.usage = usage;
  }
}

/** What the checks need to know of a request that was sent. */
export type SentRequest = Pick<Request, 'failure' | 'done_reason' | 'prompt_tokens' | 'completion_tokens'> &
  Partial<Pick<Request, 'ttft_ms' | 'runtime_total_ms' | 'prompt_eval_ms' | 'decode_ms' | 'load_ms'>>;

/** Observes the runtime before and after one repetition, while nothing is timed. */
export interface Watch {
  target: SamplingTarget;
  /** For a runtime that starts a process for each request: it calls `follow` to have each one sampled. */
  attach?(follow: (pid: number) => void): void;
  /** Its `no_contention_during_run` covers other models and clients. The caller adds the check of CPU use. */
  finish(requests: readonly SentRequest[]): Promise<Checks>;
  /** After `finish`: what the runtime's own counters say of the repetition. */
  counters?(): ServerCounters | undefined;
}

export const UNKNOWN_RUNTIME: Omit<RuntimeIdentity, 'id'> = {
  name: null,
  version: null,
  digest: null,
  compiler: null,
  slots: null,
  context: null,
  threads: null,
  backend: null,
  kv_type: null,
  flash_attention: null,
  batch: null,
  draft: null,
  planned_bytes: null,
};

export const UNKNOWN_PLACEMENT: Identity['placement'] = {
  where: 'unknown',
  declared_host: null,
  round_trip_ms: null,
  device: null,
  gpu_share: null,
  gpus: [],
};

/** A model that is ready to answer. */
export interface Runtime {
  /** It may change during the first repetition, since a server that loads on demand reveals some of it only then. */
  readonly identity: Identity;
  /** Paths, addresses and process ids, for the private record alone. */
  privateIdentity: Record<string, string | number | null>;
  /** `switchable` obeys `reusePrefix: false`. With `always`, a cold prompt must be one that no earlier run has sent. */
  promptCache: 'none' | 'switchable' | 'always';
  /** The length of a request's whole prompt, template included, where the runtime can tell without running it. */
  countTokens?(request: GenerateRequest): Promise<number>;
  /** The tokens in a piece of output, where a tokenizer is at hand. */
  countText?(text: string): Promise<number | null>;
  /** Throws a `LabError` for a request that is known not to work, before anything is measured. */
  admit(request: GenerateRequest): void | Promise<void>;
  /** Throws a `RequestFailure`, or the signal's reason once that is aborted. It never retries. */
  generate(request: GenerateRequest, signal: AbortSignal): AsyncIterable<StreamEvent>;
  watch(): Promise<Watch>;
  /** Stops what the lab started, and nothing else. */
  close(): Promise<void>;
}

export interface OpenOptions extends Observed {
  settings: Settings;
  config: Config;
  /** The context for a runtime that the lab starts: the one asked for, or else the workload's. */
  context: number | undefined;
  /** How many requests may come at once. */
  slots: number;
  system: System;
  /** The runtime's own output, for the private log. */
  onLog(text: string): void;
}

export type OpenRuntime = (options: OpenOptions) => Promise<Runtime>;
