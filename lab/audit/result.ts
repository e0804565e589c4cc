// What an audit takes and gives. The library's types end here, and must not need Node's.
import type { Observed } from '../base/progress.ts';
import type { Scorer } from '../runtimes/scorer.ts';
import type { Judgement } from './reasons.ts';

export interface WeightsOptions extends Observed {
  /** The weights, where the lab cannot find them by their digest: a GGUF's path, or a Hugging Face name. */
  model?: string;
  /** The quantisation of `model` to pull or make. */
  quant?: string;
  /** Audit against weights that have another digest than the result states. */
  allowOtherWeights?: boolean;
  /** False forbids downloading the weights that the result names. */
  fetch?: boolean;
}

export interface AuditOptions extends Omit<WeightsOptions, 'fetch'> {
  /** The most distinct tokens to score. */
  tokens?: number;
  threads?: number;
}

/** Why a request was not scored. */
export type Skip = 'failed' | 'prompt_not_rebuilt' | 'prompt_differs' | 'tokens_not_recovered' | 'too_long';

/** `thinking` is text into which the tags that a server took out were put back. */
export type TokenSource = 'ids' | 'pieces' | 'text' | 'thinking';

/** A standard deviation of the difference between two logits. */
export interface Noise {
  estimate: number;
  low: number;
  /** Null if the tokens set no bound. */
  high: number | null;
}

export interface Tally {
  /** Distinct tokens that were scored. */
  tokens: number;
  /** Those in whose place these weights would have written another. */
  not_top: number;
  /** A token's margin is the top logit less its own. */
  mean_margin: number;
  largest_margin: number;
}

export interface Evidence extends Tally {
  /** The noise in the logits that explains the tokens. */
  noise: Noise;
  /** How far rounding alone moves this model's logits. Null if too few choices were close. */
  rounding_noise: number | null;
  /** What `noise` is held against: `rounding_noise`, but no less than honest servers add to any model. */
  expected_noise: number;
  answers: ({ task_id: string; slot: number; lane: number; turn: number; source: TokenSource } & Tally)[];
  /** The requests that were drawn, and those of them that could not be scored, by cause. */
  drawn: number;
  skipped: Partial<Record<Skip, number>>;
}

export interface Audit extends Judgement {
  run_id: string;
  /** The digest that the result states. A server on another machine gives none. */
  claimed_digest: string | null;
  /** The file that the verdict is about, as it describes itself. Null if none was read. */
  weights: {
    digest: string;
    name: string | null;
    quantization: string | null;
    parameter_size: string;
    bits_per_weight: number;
  } | null;
  /** Null if nothing was scored. */
  evidence: Evidence | null;
  scorer: Scorer['runtime'] | null;
}
