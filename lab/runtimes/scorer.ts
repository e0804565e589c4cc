import type { Observed } from '../base/progress.ts';
import type { RuntimeIdentity } from '../record/generated/identity.ts';

export interface ScoreRequest {
  tokens: readonly number[];
  /** The index of the first token to score, at least 1. Those before it are only read. */
  from: number;
  /** How many of the likeliest tokens to list at each position, up to 64. */
  top?: number;
  /**
   * Each value from 0 (the default) to 1,024 computes the same function with other rounding errors. The spread of the
   * scores over a few of them is the model's own numerical noise.
   */
  rounding?: number;
}

/** What a model made of one given token, after the tokens before it. Logarithms are natural. */
export interface TokenScore {
  logprob: number;
  /** The top logit less this token's: 0 if greedy sampling could have chosen it. */
  margin: number;
  /** The top logit less the second. */
  gap: number;
  topToken: number;
  /** If asked for, the likeliest first. */
  top?: { token: number; logprob: number }[];
  /** With a reference: the Kullback-Leibler divergence from it over the whole vocabulary, and its top token. */
  kl?: number;
  referenceToken?: number;
}

export interface ScorerOptions extends Observed {
  /** A GGUF's path. */
  model: string;
  /** The most tokens in one request. */
  context: number;
  threads?: number;
  /** Makes this model a reference: what later scorers need of its distributions is kept in this file. */
  keepIn?: string;
  /** A GGUF that was scored with `keepIn`. This scorer must be given the same requests, in the same order. */
  reference?: { model: string; keptIn: string };
}

/** A loaded model that scores given tokens. */
export interface Scorer {
  runtime: Pick<RuntimeIdentity, 'id' | 'name' | 'version' | 'digest' | 'compiler' | 'backend' | 'kv_type'>;
  /** One score for each token from `request.from` on. Throws a `LabError` for a request that it cannot score. */
  score(request: ScoreRequest, signal?: AbortSignal): Promise<TokenScore[]>;
  close(): Promise<void>;
}
