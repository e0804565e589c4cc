import type { Path } from '../../format/validate.ts';

/** Why an answer is wrong. The category is published, and the explanation is not. */
export interface Objection {
  category: 'checker_failure' | 'invalid_json' | 'schema_violation' | 'truncated' | 'checker_error';
  explanation: string;
}

export interface Checker {
  objectTo(answer: string): Objection | undefined;
  /** Whether an answer that passes would pass however it went on, so that cutting it off changed nothing. */
  isSettledBy?(answer: string): boolean;
}

/** Makes the error for a fault in the workload file, at a path below the part that is being read. */
export type Refuse = (path: Path, problem: string, remedy: string) => Error;

export function objectUnless(holds: boolean, explanation: string): Objection | undefined {
  return holds ? undefined : { category: 'checker_failure', explanation };
}
