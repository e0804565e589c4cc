export type ReasonCode =
  // Nothing could be scored, or too little.
  | 'no_tokens'
  | 'sampled'
  | 'no_workload'
  | 'no_weights'
  | 'cannot_run'
  | 'too_few_tokens'
  | 'failed'
  | 'prompt_not_rebuilt'
  | 'prompt_differs'
  | 'tokens_not_recovered'
  | 'too_long'
  // What the scores show.
  | 'within_noise'
  | 'noisy_model'
  | 'partly_scored'
  | 'between_thresholds'
  | 'beyond_noise'
  // What else would explain tokens that are beyond the noise.
  | 'coarse_kv_cache'
  | 'other_arithmetic'
  | 'changed_requests'
  | 'looks_penalised'
  | 'uncertain_tokens'
  // The file is not what the result calls it.
  | 'mislabelled'
  | 'doubtful_label';

/** The code is for programs, and keeps its meaning. The message may be reworded. */
export interface Reason {
  code: ReasonCode;
  message: string;
}

export type Verdict = 'consistent' | 'inconsistent' | 'inconclusive';

export interface Judgement {
  verdict: Verdict;
  reasons: Reason[];
}
