import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { transcriptsOf } from '../record/allowlist/transcripts.ts';
import { isRunFolder } from '../record/file-names.ts';
import type { PublicRecord, PublishedTask } from '../record/generated/detail.ts';
import type { WorkloadDefinition } from '../record/generated/workload.ts';
import { observationsOf } from '../record/observations.ts';
import { openSealedRun } from '../record/private-run.ts';
import { Missing, type Original, openOriginal } from '../reproduce/original.ts';
import { findWorkload } from '../reproduce/workload.ts';
import { inTemporaryFolder } from '../seal/temporary.ts';

/** What a result says was asked, of which weights, and what was answered. */
export interface Recording extends Pick<PublicRecord, 'config' | 'identity' | 'trials'> {
  original: Original;
  workload: WorkloadDefinition | Missing;
  transcripts: PublishedTask[];
  /** Of a private run: where its weights may still be. */
  files: string[];
}

/** Undefined for an extract that was published without its tokens. */
export async function recordingOfExtract(original: Original): Promise<Recording | undefined> {
  if (!original.detail?.record.transcripts) return undefined;
  const { config, identity, trials, transcripts } = original.detail.record;
  const found = await inTemporaryFolder((scratch) => findWorkload(original, undefined, scratch));
  const workload = found instanceof Missing ? found : found.workload.definition;
  return { original, config, identity, trials, transcripts, workload, files: [] };
}

/** It reads the journal, since the public record has stand-ins for a private workload's names. */
async function recordingOfRun(folder: string, original: Original): Promise<Recording> {
  const run = await openSealedRun(folder);
  const { identity, repetitions } = await observationsOf(run);
  const [cell] = run.plan.cells;
  if (!identity || !cell) throw new LabError('unreadable_input', `${folder} measured nothing.`, 'Name another run.');
  return {
    original,
    config: cell.config,
    identity: identity.identity,
    trials: repetitions,
    transcripts: await transcriptsOf(run),
    workload: cell.workload.definition,
    files: [identity.private.model, cell.settings.artifact, cell.settings.model].filter(
      (own) => typeof own === 'string',
    ),
  };
}

/** Verifies an extract or a private run, and reads it. */
export async function openRecording(
  path: string,
  observed: Observed,
): Promise<{ original: Original; recording: Recording | undefined }> {
  const original = await openOriginal(path, observed);
  const { runFolder } = original;
  // A run inside an archive has no folder to read.
  const hasJournal = runFolder !== undefined && isRunFolder(runFolder);
  return {
    original,
    recording: await (hasJournal ? recordingOfRun(runFolder, original) : recordingOfExtract(original)),
  };
}
