import type { Detail } from '../format/generated/detail.ts';
import type { ExperimentCell } from '../format/generated/experiment.ts';
import { identityFailuresOf, statusOf } from './status.ts';
import { measuredOf, successfulRequestsOf } from './trial.ts';

export type Standing = Pick<ExperimentCell, 'status' | 'reason'>;

export const SKIPPED: Standing = { status: 'skipped', reason: 'the experiment file skips it' };
export const STOPPED: Standing = { status: 'stopped', reason: 'the experiment was stopped before it finished' };
const OUT_OF_CONTEXT: Standing = { status: 'out_of_context', reason: 'a prompt does not fit the context' };

/** By error code. A refusal's own words stay private, so the public reason follows from its code. */
export const REFUSALS: Record<string, Standing> = {
  prompt_too_long: OUT_OF_CONTEXT,
  unsupported_model: { status: 'unsupported', reason: 'the runtime does not support this model or task' },
  unsupported_setting: { status: 'unsupported', reason: 'the runtime has no use for one of its settings' },
  changed_midway: { status: 'failed', reason: 'its binary, model or input changed on the way' },
};

export function refusedAs(code: string): Standing {
  const known = Object.hasOwn(REFUSALS, code) ? REFUSALS[code] : undefined;
  return known ?? { status: 'failed', reason: `the runtime could not be made ready (${code})` };
}

export function standingOf(detail: Detail): Standing {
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
  const hasResult = measuredOf(detail.record.trials).some((trial) => successfulRequestsOf(trial).length > 0);
  return hasResult ? { status: 'completed', reason: null } : { status: 'failed', reason: 'every request failed' };
}
