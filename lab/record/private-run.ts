import { join } from 'node:path';
import { LabError } from '../base/errors.ts';
import { checkSeal } from '../seal/check.ts';
import { isSealed } from '../seal/folders.ts';
import { isRunFolder, RUN_FILES } from './file-names.ts';
import type { HostSnapshot } from './generated/host.ts';
import validateHost from './generated/host.validate.js';
import type { JournalRecord } from './generated/journal.ts';
import type { StoredPlan } from './generated/plan.ts';
import validatePlan from './generated/plan.validate.js';
import { undiscardedRecords } from './journal.ts';
import { readStored } from './stored.ts';

export { isSealed };

/** A private run's files, whether or not they are sealed yet. */
export interface RunFiles {
  folder: string;
  plan: StoredPlan;
  host: HostSnapshot;
  records(): AsyncIterable<JournalRecord>;
}

export interface SealedRun extends RunFiles {
  sealDigest: string;
}

export async function readRunFiles(folder: string): Promise<RunFiles> {
  return {
    folder,
    plan: await readStored<StoredPlan>(join(folder, RUN_FILES.plan), validatePlan),
    host: await readStored<HostSnapshot>(join(folder, RUN_FILES.host), validateHost),
    records: () => undiscardedRecords(join(folder, RUN_FILES.journal)),
  };
}

/** Opens a private run, and refuses one whose bytes are not the ones that were sealed. */
export async function openSealedRun(folder: string): Promise<SealedRun> {
  if (!isRunFolder(folder)) {
    throw new LabError('unreadable_input', `${folder} is not a run.`, 'Name a folder such as runs/<run_id>.');
  }
  if (!isSealed(folder)) {
    throw new LabError(
      'unreadable_input',
      `${folder} was never sealed: it is still running, or it was killed.`,
      'Repeat the command that started it, with --resume.',
    );
  }
  const { digest, problems } = await checkSeal(folder);
  if (problems.length > 0) {
    throw new LabError(
      'verification_failed',
      `The seal of ${folder} is broken: ${problems.join('; ')}.`,
      'Restore the original files, or measure again.',
    );
  }
  return { ...(await readRunFiles(folder)), sealDigest: digest };
}
