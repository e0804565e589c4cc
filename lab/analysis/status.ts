import { EXIT, type ExitCode } from '../base/errors.ts';
import { SUBJECT_CHECKS } from '../record/checks.ts';
import type { Detail } from '../record/generated/detail.ts';
import type { CheckCode } from '../record/generated/trial.ts';
import { failedRequestsOf } from './repetition.ts';

export type RunStatus = 'completed' | 'interrupted' | 'runtime_lost' | 'wrong_thing_measured' | 'requests_failed';

/** The failed checks that make a run one of the wrong thing. */
export function identityFailuresOf({ checks }: Detail['analysis']): CheckCode[] {
  const names = SUBJECT_CHECKS.filter((name) => checks[name].ok === false);
  return names.map((name) => checks[name].code);
}

/** Wrong answers and a noisy host are results, so they leave a run completed. */
export function statusOf({ record, analysis }: Detail): RunStatus {
  if (record.ending !== 'completed') return record.ending;
  if (identityFailuresOf(analysis).length > 0) return 'wrong_thing_measured';
  return record.trials.flatMap(failedRequestsOf).length > 0 ? 'requests_failed' : 'completed';
}

export function exitCodeOf(status: RunStatus | 'failed'): ExitCode {
  return status === 'completed' ? EXIT.done : status === 'interrupted' ? EXIT.interrupted : EXIT.no;
}
