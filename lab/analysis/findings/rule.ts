import type { Analysis, Finding, JudgementParameters, PublicRecord } from '../../record/generated/detail.ts';
import type { LoadRecord } from '../../record/generated/load.ts';
import type { Request } from '../../record/generated/trial.ts';
import type { Repetition } from '../repetition.ts';

/** What is known of a run and of a load test alike. */
export interface SetupFacts extends Pick<Analysis, 'checks'> {
  record: Pick<LoadRecord, 'config' | 'host' | 'identity'>;
  measured: Pick<Repetition, 'samples'>[];
  requests: Pick<Request, 'fixed_length' | 'completion_tokens'>[];
  /** Several requests may have been under way at once. */
  isConcurrent: boolean;
}

export interface Facts extends Omit<Analysis, 'findings'>, SetupFacts {
  record: PublicRecord;
  measured: Repetition[];
  /** The successful requests of the measured repetitions. */
  requests: Request[];
}

export interface Rule<F = Facts> {
  find: (facts: F) => { parameters: JudgementParameters; message: string }[];
  /** A few words to stand beside the run's figures in a comparison. Null if a comparison shows the fact in another way. */
  caution: string | null;
}

/** By their finding's code. */
export type Rules<F = Facts> = Record<string, Rule<F>>;

/**
 * `when` gives the parameters of each finding, true for one without any, or nothing. Parameters and sentences are
 * published, so they are made of numbers and of the lab's own words.
 */
export function rule<F, P extends JudgementParameters>(
  when: (facts: F) => P | P[] | boolean | null | undefined,
  say: string | ((parameters: P) => string),
  caution: string | null,
): Rule<F> {
  function find(facts: F): ReturnType<Rule['find']> {
    const found = when(facts) || [];
    return ([found === true ? {} : found].flat() as P[]).map((parameters) => ({
      parameters,
      message: typeof say === 'string' ? say : say(parameters),
    }));
  }
  return { find, caution };
}

/** The parameters of a finding about some of the items, if there are any. */
export function counted(items: readonly unknown[]): { count: number } | false {
  return items.length > 0 && { count: items.length };
}

export function findingsBy<F>(rules: Rules<F>, facts: F): Finding[] {
  return Object.entries(rules).flatMap(([code, { find }]) => find(facts).map((found) => ({ code, ...found })));
}
