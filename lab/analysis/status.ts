import { CHECK_NAMES } from '../format/checks.ts';
import { EXIT, type ExitCode } from '../format/errors.ts';
import type { Detail } from '../format/generated/detail.ts';
import { failedRequestsOf } from './trial.ts';

export type RunStatus = 'completed' | 'interrupted' | 'runtime_lost' | 'wrong_thing_measured' | 'requests_failed';

/** Wrong answers and a noisy host are results, so they leave a run completed. */
export function statusOf({ record, analysis }: Detail): RunStatus {
  if (record.ending !== 'completed') return record.ending;
  const isWrong = CHECK_NAMES.some((name) => name !== 'no_contention_during_run' && analysis.checks[name].ok === false);
  if (isWrong) return 'wrong_thing_measured';
  return record.trials.flatMap(failedRequestsOf).length > 0 ? 'requests_failed' : 'completed';
}

export function exitCodeOf(status: RunStatus): ExitCode {
  return status === 'completed' ? EXIT.done : status === 'interrupted' ? EXIT.interrupted : EXIT.no;
}
