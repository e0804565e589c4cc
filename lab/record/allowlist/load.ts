import { LabError } from '../../base/errors.ts';
import type { LoadRecord } from '../generated/load.ts';
import { observationsOf } from '../observations.ts';
import type { SealedRun } from '../private-run.ts';
import { publicHeadingOf } from './record.ts';

/** The allowlist of a load test. A step and a plan are public by their closed schemas, which have no room for text. */
export async function publicLoadRecordOf(run: SealedRun): Promise<LoadRecord> {
  const plan = run.plan.load;
  if (!plan)
    throw new LabError('bad_usage', `${run.folder} is no load test.`, 'Name a folder that `aiglab load` sealed.');
  const observations = await observationsOf(run);
  const { heading, cell } = publicHeadingOf(run, observations);
  // These are about lanes and repetitions, which a load test does not have.
  const { concurrency, warmups, repetitions, stopping, unsent_settings, ...config } = cell.config;
  return { ...heading, config, plan, steps: observations.steps };
}
