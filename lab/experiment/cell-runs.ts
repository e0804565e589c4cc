import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from '../files/sha256.ts';
import { createRunFolder, startRecord } from '../measure/run-folder.ts';
import { privateWords } from '../record/allowlist/names.ts';
import { RUN_FILES } from '../record/file-names.ts';
import type { JournalRecord } from '../record/generated/journal.ts';
import type { PlannedRepetition, StoredCell, StoredPlan } from '../record/generated/plan.ts';
import type { RunFiles } from '../record/private-run.ts';

export function logPath({ folder, plan }: RunFiles, cell: StoredCell): string {
  return join(folder, `cell-${plan.cells.findIndex(({ id }) => id === cell.id) + 1}.log`);
}

/** The private words recorded at the start, so that a journal gives the same runs after the host was renamed. */
export async function privateWordsOf({ records }: RunFiles): Promise<string[]> {
  for await (const record of records()) if (record.type === 'start') return record.private_words;
  return privateWords();
}

/** Splits the journal by cell. A `resume` record goes to each cell that has records before and after it. */
export async function recordsByCell({ plan, records }: RunFiles): Promise<Map<string, JournalRecord[]>> {
  const cellOfRepetition = new Map(plan.slots.map(({ number, cell }) => [number, cell]));
  const byCell = new Map(plan.cells.map(({ id }) => [id, [] as JournalRecord[]]));
  const resumptions = new Map<string, JournalRecord[]>();
  for await (const record of records()) {
    if (record.type === 'resume') {
      for (const [id, own] of byCell) {
        if (own.length > 0) resumptions.set(id, [...(resumptions.get(id) ?? []), { ...record, discarded: [] }]);
      }
    } else if (record.type !== 'start' && record.type !== 'step') {
      const id = 'slot' in record ? (cellOfRepetition.get(record.slot) ?? '') : record.cell;
      byCell.get(id)?.push(...(resumptions.get(id) ?? []), record);
      resumptions.delete(id);
    }
  }
  return byCell;
}

/** An arm that its looks stopped is a whole run of the repetitions that it had by then. */
function planOfCell(
  cell: StoredCell,
  planned: PlannedRepetition[],
  records: JournalRecord[],
): Pick<StoredPlan, 'cells' | 'slots'> {
  const end = records.at(-1);
  if (!cell.config.stopping || end?.type !== 'end' || end.ending !== 'completed')
    return { cells: [cell], slots: planned };
  const closed = new Set(records.flatMap((record) => (record.type === 'trial' ? record.slot : [])));
  const ran = planned.filter(({ number }) => closed.has(number));
  const warmups = ran.filter(({ phase }) => phase === 'warmup');
  return {
    cells: [{ ...cell, config: { ...cell.config, repetitions: ran.length - warmups.length } }],
    slots: ran.map((own) => (own.phase === 'warmup' ? { ...own, index: warmups.indexOf(own) - warmups.length } : own)),
  };
}

/** Seals one cell as a run of its own. The same records give the same run, so doing it again does nothing. */
export async function sealCell(
  experiment: RunFiles,
  cell: StoredCell,
  records: JournalRecord[],
  words: string[],
  out: string,
): Promise<string | undefined> {
  const identity = records.findLast((record) => record.type === 'identity')?.identity;
  const startedAt = records.find((record) => record.type === 'outcome')?.outcome.requests[0]?.started_at;
  if (!identity || !startedAt) return undefined;

  const secret = await readFile(join(experiment.folder, RUN_FILES.salt), 'utf8');
  const salt = `${records.reduce((digest, record) => sha256(digest + JSON.stringify(record)), sha256(secret + cell.id))}\n`;
  const start = startRecord(cell, identity, salt, startedAt, words);
  const folder = join(out, 'runs', start.run_id);
  if (existsSync(folder)) return folder;

  const { experiment: _, ...whole } = experiment.plan;
  const planned = whole.slots.filter((repetition) => repetition.cell === cell.id);
  const plan = { ...whole, ...planOfCell(cell, planned, records) };
  const log = await readFile(logPath(experiment, cell), 'utf8').catch(() => '');
  return createRunFolder(out, start.run_id, {
    plan,
    host: experiment.host,
    salt,
    records: [start, ...records],
    sealWithLog: log,
  });
}
