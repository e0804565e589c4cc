import { join } from 'node:path';
import { withAdvice } from '../base/errors.ts';
import { extractRun, type Published } from '../publish/run.ts';
import { RUN_FILES } from '../record/file-names.ts';
import type { JournalRecord } from '../record/generated/journal.ts';
import type { PlannedRepetition } from '../record/generated/plan.ts';
import type { Settings } from '../record/generated/settings.ts';
import type { RunFiles } from '../record/private-run.ts';
import { sealFolder } from '../seal/seal.ts';
import { type Execution, executePlan } from './execute.ts';
import { historyOf } from './history.ts';
import { endRecord, type Journal, openJournal } from './journal-writer.ts';
import { type MeasureOptions, withLockedHost } from './locked-host.ts';
import { type Cell, type Plan, storedPlan } from './plan/plan.ts';
import { planRun } from './plan/run-plan.ts';
import { announcePreview } from './preview.ts';
import { findRunToResume } from './resume.ts';
import { planResumption } from './resumption.ts';
import { appendLog, createRunFolder, LOG_FILE, newSalt, startRecord } from './run-folder.ts';
import { requireSameHost, requireSameRuntime, servingProcessOf } from './sameness.ts';

export interface MeasuredRun extends Published {
  runFolder: string;
}

/** A sealed run is never reopened, so resuming copies what it recorded into a new one. */
async function carriedOver(previous: RunFiles): Promise<JournalRecord[]> {
  const records: JournalRecord[] = [];
  for await (const record of previous.records()) {
    if (record.type === 'start' || record.type === 'end') continue;
    // The records that an earlier resumption discarded are not copied, so there is nothing left to discard.
    records.push(record.type === 'resume' ? { ...record, discarded: [] } : record);
  }
  return records;
}

/**
 * Has `execute` fill a new run, or a resumed one. Returns only the sealed folder, so that the tasks' memory is freed
 * before the extract is made.
 */
export async function recordRun(
  plan: Plan & { cells: [Cell] },
  options: MeasureOptions,
  execute: (execution: Execution) => Promise<void>,
): Promise<string> {
  const { out = '.', signal } = options;
  announcePreview(plan, options.onPreview);
  const [cell] = plan.cells;
  const stored = storedPlan(plan);

  return withLockedHost(plan, options, async (locked) => {
    const previous = options.resume ? await findRunToResume(out, stored) : undefined;
    if (previous) requireSameHost(previous.host, locked.host);
    const history = await historyOf(previous);
    // The end of the earlier run is not copied.
    history.completed.clear();
    const runtime = await locked.switcher.use(cell, plan.slots[0] as PlannedRepetition);
    requireSameRuntime(history.identities.get(cell.id) ?? runtime.identity, runtime.identity);
    const resumption =
      previous &&
      planResumption(plan, history, new Map([[cell.id, await servingProcessOf(await runtime.watch(), locked.system)]]));
    signal?.throwIfAborted();

    const salt = newSalt();
    const start = startRecord(cell, runtime.identity, salt);
    // The new run has all the old records or does not exist, so a kill at this point hides none from the next resumption.
    const folder = await createRunFolder(out, start.run_id, {
      plan: stored,
      host: locked.host,
      salt,
      records: previous ? [start, ...(await carriedOver(previous))] : [start],
    });
    // Only a run that is about to be sealed has an end, which tells a killed run from one whose seal was deleted.
    let end: JournalRecord | undefined;
    const file = openJournal(join(folder, RUN_FILES.journal));
    const journal: Journal = {
      ...file,
      append(record) {
        if (record.type === 'end') end = record;
        else file.append(record);
      },
    };
    const keepLog = (): Promise<void> => appendLog(join(folder, LOG_FILE), locked.switcher.takeLog());
    try {
      if (resumption) journal.append(resumption);
      await execute({ plan, locked, journal, history, keepLog }).catch((error) => {
        if (!signal?.aborted) throw error;
      });
      await locked.switcher.clear();
      await keepLog();
      file.append(end ?? endRecord(cell, 'interrupted'));
    } catch (error) {
      throw withAdvice(error, `What was measured is in ${folder}, and --resume goes on from there.`);
    } finally {
      file.close();
    }
    await sealFolder(folder);
    return folder;
  });
}

/**
 * Measures a workload, seals the private record and publishes its extract. Once measuring has begun, failed
 * requests, a lost runtime and an aborted signal do not throw: the result says what happened.
 */
export async function runWorkload(
  workload: string,
  settings: Settings,
  options: MeasureOptions = {},
): Promise<MeasuredRun> {
  const runFolder = await planRun(workload, settings, options.checkers).then((plan) =>
    recordRun(plan, options, executePlan),
  );
  const published = await extractRun(runFolder, options.out).catch((error) => {
    throw withAdvice(error, `The measurement is safe: \`aiglab extract ${runFolder}\` publishes it.`);
  });
  return { ...published, runFolder };
}
