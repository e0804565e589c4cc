import type { JsonObject } from '../../files/json-object.ts';
import type { ModelIdentity, Placement, RuntimeIdentity } from '../../record/generated/identity.ts';
import type { CheckCode, ServerCounters } from '../../record/generated/trial.ts';
import type { Client, HttpResponse } from '../http/client.ts';
import type { Protocol } from '../http/reply.ts';
import type { Launched } from '../launch/process.ts';
import type { GenerateRequest, OpenOptions, Runtime, SentRequest, Usage } from '../runtime.ts';
import type { Weights } from '../weights.ts';

/** What a server reports about the model at one moment. Null means not reported. */
export interface ModelStatus {
  isResident: boolean | null;
  /** Per slot. */
  context: number | null;
  /** The weights, by the server's own path. */
  path: string | null;
  /** Absent where a runtime has no manifests. */
  manifest?: string | null;
  hasOtherModel: boolean | null;
  /** A value that a restart changes. */
  instance: string | null;
  gpuShare: number | null;
}

export const UNKNOWN_STATUS: ModelStatus = {
  isResident: null,
  context: null,
  path: null,
  hasOtherModel: null,
  instance: null,
  gpuShare: null,
};

/** How a local server's process was started. */
export interface Startup {
  commandLine: string[];
  environment: Map<string, string> | null;
  /** Empty unless the lab started it. */
  log: string;
  /** Whether the process has a file at this path. */
  hasFile?(path: string): Promise<boolean>;
}

export interface ServerSetup
  extends Partial<RuntimeIdentity>,
    Partial<Pick<Placement, 'device' | 'gpu_share' | 'gpus'>> {
  /** Part of the model may have been told to stay on the CPU, so GPU memory in use does not show that all of it is there. */
  mayBeSplit?: boolean;
}

/** The safetensors that a server says that it has loaded. */
export interface StatedCheckpoint {
  /** A folder, or the name of a repository on the hub. */
  location: string;
  revision?: string;
  /** The server's own folder for downloads. */
  cache?: string;
}

export interface ClientReport {
  check: CheckCode;
  counters?: ServerCounters;
}

/** One model on one server: all that differs between kinds of server. */
export interface ServedModel {
  protocol: Protocol;
  promptCache: Runtime['promptCache'];
  /** A path that is cheap to ask for. */
  ping: string;
  /** The name of the server's own program, where it has one. */
  program?: RegExp;
  /** The server passes this model's requests on to another machine. */
  isRelayed?: boolean;
  /** It sends a tool call only once that is whole, so the call's arrival is not the time of a first token. */
  holdsToolCalls?: boolean;
  runtime: Partial<RuntimeIdentity>;
  /** The server's description of the model, which is used where the weights cannot be read. */
  model: Partial<ModelIdentity>;
  /** The name that requests carry, and then any others that the server gives the same model. */
  names: string[];
  /** The weights that the user means, where they are on this machine. */
  requested: Weights | undefined;
  /** The size of the tensors that the server says it has. */
  weightBytes?: number | null;
  /** Null where a checkpoint's digest would not cover the model, as with a LoRA adapter. */
  checkpoint?: StatedCheckpoint | null;
  /** The quantisation that the server was told to apply as it loads the weights. */
  quantizedAs?: string | null;
  refusedFields?: {
    /** Whether a refusal names a field of `sent` that cannot change the answer. Later bodies leave it out. */
    learn(request: GenerateRequest, sent: JsonObject, refusal: string): boolean;
    unsent: ReadonlySet<string>;
  };
  models(): Promise<string[]>;
  /** What it leaves out is unknown. */
  readStatus?(): Promise<Partial<ModelStatus>>;
  setup?(startup: Startup): ServerSetup | Promise<ServerSetup>;
  /** Called before a repetition. The function that it returns checks afterwards whether another client was served. */
  watchClients?(): Promise<(requests: readonly SentRequest[]) => Promise<ClientReport>>;
  admit?(request: GenerateRequest): void;
  /** Called as a request is sent. The function that it returns corrects what the server reports for that request. */
  correctUsage?(request: GenerateRequest): (usage: Usage) => Usage;
  /** The server's own count of a text's tokens, without any that open or close a prompt. */
  countText?(text: string): Promise<number | null>;
  /** `encode` counts a text's tokens, and is absent where the weights were not found. */
  counter?(encode: ((text: string) => Promise<number>) | undefined): Runtime['countTokens'];
}

export interface Connection extends OpenOptions {
  client: Client;
  /** The response to the kind's `firstRequest`. */
  firstResponse: HttpResponse;
  /** Undefined for a server that was running already. */
  launched: Launched | undefined;
}

/** A server's free text is never published, so this keeps only a part that looks like a version. */
export function versionIn(value: unknown): string | null {
  const pattern = /^[bv]?\d+(\.\d+){0,2}([-.]?(rc|dev|post)\d+)*([-+]g?[\da-f]{7,12}\b)?/;
  return (typeof value === 'string' && pattern.exec(value)?.[0]) || null;
}

/** Likewise for a word such as Q4_K_M, qwen2 or 7.6B. */
export function wordIn(value: unknown): string | null {
  return typeof value === 'string' && /^[\w.-]{1,16}$/.test(value) && value !== 'unknown' ? value : null;
}

/** A kind of server: where to find it, what it can do, and how to start it and learn what it serves. */
export interface ServerKind {
  /** The program that the lab starts on a model. A server without one needs a command. */
  program?: string;
  /** Where `doctor` looks. The first at which something listens is the default of --url. */
  usualAddresses(): string[];
  /** Any server may be at its usual addresses, so none is a default. */
  needsUrl?: boolean;
  /** It serves models by name from a store of its own, and never from a path. */
  hasModelStore?: boolean;
  /** It can be measured without being told a model's name. */
  modelIsOptional?: boolean;
  /** It takes --threads even when the lab did not start it. */
  takesThreads?: boolean;
  /** The first path to ask for, and what to do if nothing answers there. */
  firstRequest: { path: string; remedy: string };
  launch(options: OpenOptions): Promise<Launched>;
  connect(connection: Connection): Promise<ServedModel>;
}
