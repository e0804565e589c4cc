import type { Detail } from '../record/generated/detail.ts';
import type { ExperimentCell } from '../record/generated/experiment.ts';
import { measuredOf, successfulRequestsOf } from './repetition.ts';
import { identityFailuresOf, statusOf } from './status.ts';

export type CellOutcome = Pick<ExperimentCell, 'status' | 'reason'>;

export const SKIPPED: CellOutcome = { status: 'skipped', reason: 'the experiment file skips it' };
export const STOPPED: CellOutcome = { status: 'stopped', reason: 'the experiment was stopped before it finished' };
const OUT_OF_CONTEXT: CellOutcome = { status: 'out_of_context', reason: 'a prompt does not fit the context' };

/** By error code. A refusal's own words stay private, so the public reason follows from its code. */
const REFUSALS: Record<string, CellOutcome> = {
  prompt_too_long: OUT_OF_CONTEXT,
  unsupported_model: { status: 'unsupported', reason: 'the runtime does not support this model or task' },
  unsupported_setting: { status: 'unsupported', reason: 'the runtime has no use for one of its settings' },
  missing_program: { status: 'unsupported', reason: 'a program that it needs is not installed' },
  changed_midway: { status: 'failed', reason: 'its binary, model or input changed on the way' },
};

export function refusedAs(code: string): CellOutcome {
  const known = Object.hasOwn(REFUSALS, code) ? REFUSALS[code] : undefined;
  return known ?? { status: 'failed', reason: `the runtime could not be made ready (${code})` };
}

export function cellOutcomeOf(detail: Detail): CellOutcome {
  const status = statusOf(detail);
  if (status === 'interrupted') return STOPPED;
  if (status === 'runtime_lost') return { status: 'failed', reason: 'the runtime was lost' };
  if (status === 'wrong_thing_measured') {
    // A server shows that a prompt is too long only once it has it.
    const overflows = identityFailuresOf(detail.analysis).every(
      (code) => code === 'context_too_small' || code === 'prompt_cut',
    );
    return overflows ? OUT_OF_CONTEXT : { status: 'failed', reason: 'an identity check failed' };
  }
  const hasResult = measuredOf(detail.record.trials).some((repetition) => successfulRequestsOf(repetition).length > 0);
  return hasResult ? { status: 'completed', reason: null } : { status: 'failed', reason: 'every request failed' };
}
