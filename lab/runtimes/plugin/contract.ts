import type { Sampling } from '../../record/generated/config.ts';
import type { Message, ToolCall, ToolDefinition } from '../../workloads/task.ts';

/** An engine of your own, which settings and experiment files name as `plugin:NAME`. */
export interface RuntimePlugin {
  /** Published. Up to 32 lower-case letters, digits and hyphens. */
  name: string;
  /** Published. A run is not resumed on another one. */
  version: string;
  /** Loads the model. It is called outside all timing, and again whenever an experiment changes to this runtime. */
  open(options: PluginOptions): PluginSession | Promise<PluginSession>;
}

export interface PluginOptions {
  /** This and the next three are the settings of those names, where they are given. */
  model?: string;
  quant?: string;
  threads?: number;
  /** Tokens for each lane. Without the setting, what the workload needs, if that is known. */
  context?: number;
  /** How many requests come at once. A load test may send more, which should wait their turn. */
  concurrency: number;
  signal?: AbortSignal;
  /** Adds to `runtime.log` in the private run. */
  log(text: string): void;
}

/** A loaded model. What it leaves out is published as unknown. */
export interface PluginSession {
  /** The file or folder of the weights, which the lab hashes. */
  weights?: string;
  /** The process on this machine that holds the model. Without it, hardware and memory are unknown. */
  pid?: number;
  /** Tokens for each lane. */
  context?: number;
  threads?: number;
  /** How many requests it serves at once. */
  slots?: number;
  /** Such as avx2, Metal or CUDA. */
  backend?: string;
  /** It has no prompt cache, or obeys `reusePrefix: false`. Otherwise no two runs send the same cold prompts. */
  canSkipCache?: boolean;
  /** Without this, a workload with tools is refused. */
  callsTools?: boolean;
  /** Yields each chunk as it comes, since the lab times it, and `done` last. An exception is a failed request. */
  generate(request: PluginRequest, signal: AbortSignal): AsyncIterable<PluginEvent>;
  close?(): void | Promise<void>;
}

export interface PluginRequest {
  messages: Message[];
  maxOutputTokens: number;
  /** Generate exactly `maxOutputTokens`, past any stop token. */
  fixedLength: boolean;
  sampling: Sampling;
  /** Null leaves it to the model. */
  think: boolean | null;
  reusePrefix: boolean;
  tools?: ToolDefinition[];
}

export type PluginEvent =
  /** One or more tokens. `kind` is `content` by default. */
  | { type: 'chunk'; text: string; kind?: 'content' | 'reasoning' | 'tool_call' }
  | { type: 'done'; reason: 'stop' | 'length' | 'tool_calls' | 'other'; usage?: PluginUsage; toolCalls?: ToolCall[] };

/** The engine's own account of a request. A rate that rests on a missing figure is unknown. */
export interface PluginUsage {
  /** The whole prompt, with its template and its cached tokens. */
  prompt_tokens?: number;
  prompt_cached_tokens?: number;
  completion_tokens?: number;
  prompt_eval_ms?: number;
  /** The time of the `completion_tokens - 1` steps after the first token. Without it, the lab times the stream. */
  decode_ms?: number;
}
