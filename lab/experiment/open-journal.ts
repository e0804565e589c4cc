import { existsSync } from 'node:fs';
import { open, rename, stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { explainWriteError, LabError } from '../base/errors.ts';
import type { LockedHost } from '../measure/locked-host.ts';
import { planDigest } from '../measure/plan/plan.ts';
import { createRunFolder, newSalt } from '../measure/run-folder.ts';
import { requireSameHost } from '../measure/sameness.ts';
import { privateWords } from '../record/allowlist/names.ts';
import { RUN_FILES } from '../record/file-names.ts';
import type { StoredExperiment, StoredPlan } from '../record/generated/plan.ts';
import { type RunFiles, readRunFiles } from '../record/private-run.ts';

/** The name of an experiment's folders. Shards get one each, so that they can share a disk. */
export function folderName({ id, design: { shard } }: StoredExperiment): string {
  return shard ? `${id}-shard-${shard.index}-of-${shard.count}` : id;
}

/** A new start never overwrites results: the earlier folders get the time of their last record as a suffix. */
async function setAside(out: string, name: string, { onProgress }: LockedHost): Promise<void> {
  const journal = join(out, 'runs', name, RUN_FILES.journal);
  const taken = ['extracts', 'runs'].map((parent) => join(out, parent, name)).filter((folder) => existsSync(folder));
  if (taken.length === 0) return;
  const time = existsSync(journal) ? (await stat(journal)).mtime : new Date();
  const suffix = time.toISOString().replace(/[-:.]/g, '');
  for (const folder of taken)
    await rename(folder, `${folder}-${suffix}`).catch((error) => Promise.reject(explainWriteError(error, folder)));
  onProgress?.({ step: `Keeping the earlier ${name} as ${name}-${suffix}` });
}

export async function startJournal(out: string, name: string, plan: StoredPlan, locked: LockedHost): Promise<RunFiles> {
  await setAside(out, name, locked);
  const start = { type: 'start' as const, at: new Date().toISOString(), run_id: name, private_words: privateWords() };
  return readRunFiles(await createRunFolder(out, name, { plan, host: locked.host, salt: newSalt(), records: [start] }));
}

/** The journal that `--resume` continues, if there is one. */
export async function findJournal(
  out: string,
  name: string,
  plan: StoredPlan,
  { host }: LockedHost,
): Promise<RunFiles | undefined> {
  const folder = join(out, 'runs', name);
  if (!existsSync(folder)) return undefined;
  const previous = await readRunFiles(folder);
  if (planDigest(previous.plan) !== planDigest(plan)) {
    throw new LabError(
      'changed_midway',
      `The plan changed since ${folder} was started: the experiment file, its workload or its place is not the same.`,
      'Put it back, or start again without --resume.',
    );
  }
  requireSameHost(previous.host, host);
  return previous;
}

/** Cuts off a last line that a crash left unfinished, so that the next record starts on its own line. */
export async function dropUnfinishedLine(path: string): Promise<void> {
  const file = await open(path, 'r');
  const tail = Buffer.alloc(1 << 16);
  let end = (await file.stat()).size;
  while (end > 0) {
    const from = Math.max(0, end - tail.length);
    await file.read(tail, 0, end - from, from);
    const lineEnd = tail.subarray(0, end - from).lastIndexOf('\n');
    end = from + lineEnd + 1;
    if (lineEnd >= 0) break;
  }
  await file.close();
  await truncate(path, end);
}
