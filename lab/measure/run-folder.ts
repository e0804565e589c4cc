import { randomBytes } from 'node:crypto';
import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { explainWriteError } from '../base/errors.ts';
import { slug, timeSlug } from '../base/slug.ts';
import { createAtomically } from '../files/atomic.ts';
import { formatJson, formatJsonInPieces } from '../files/json.ts';
import { prepareRunsFolder } from '../files/output-folders.ts';
import { sha256 } from '../files/sha256.ts';
import { publicModelNames } from '../record/allowlist/identity.ts';
import { nameFilter, privateWords } from '../record/allowlist/names.ts';
import { workloadNames } from '../record/allowlist/record.ts';
import { RUN_FILES } from '../record/file-names.ts';
import type { HostSnapshot } from '../record/generated/host.ts';
import type { Identity } from '../record/generated/identity.ts';
import type { JournalRecord, StartRecord } from '../record/generated/journal.ts';
import type { StoredCell, StoredPlan } from '../record/generated/plan.ts';
import { sealFolder } from '../seal/seal.ts';

export const LOG_FILE = 'runtime.log';

/** Sorts by time and says what was measured, from public names alone. */
function runIdOf(at: string, parts: readonly (string | null)[], salt: string): string {
  const words = parts.map((part) =>
    slug(part ?? '')
      .slice(0, 32)
      .replace(/-$/, ''),
  );
  return [timeSlug(at), ...words.filter(Boolean), sha256(salt).slice(0, 8)].join('-');
}

export function startRecord(
  cell: StoredCell,
  { model, runtime }: Identity,
  salt: string,
  at = new Date().toISOString(),
  words = privateWords(),
): StartRecord {
  const names = nameFilter(words);
  const workload = workloadNames(cell.workload, words)(cell.workload.definition.id);
  const { name, ref } = publicModelNames(model, names, cell.settings);
  const parts = [name ?? ref, names.text(model.quantization), runtime.id, workload];
  return { type: 'start', at, run_id: runIdOf(at, parts, salt), private_words: words };
}

/** The seal's digest is published, and a digest of guessable data would give the data away. */
export function newSalt(): string {
  return `${randomBytes(32).toString('hex')}\n`;
}

export interface RunContents {
  plan: StoredPlan;
  host: HostSnapshot;
  salt: string;
  records: JournalRecord[];
  /** For a run that is over already: its log, with which it is sealed at once. */
  sealWithLog?: string;
}

function* linesOf(records: readonly JournalRecord[]): Generator<string> {
  for (const record of records) yield `${JSON.stringify(record)}\n`;
}

/** Makes `<out>/runs/<name>/`, whole or not at all. */
export async function createRunFolder(
  out: string,
  name: string,
  { plan, host, salt, records, sealWithLog }: RunContents,
): Promise<string> {
  const folder = join(await prepareRunsFolder(out), name);
  const files = {
    [RUN_FILES.plan]: formatJsonInPieces(plan),
    [RUN_FILES.host]: formatJson(host),
    [RUN_FILES.salt]: salt,
    [RUN_FILES.journal]: linesOf(records),
    ...(sealWithLog !== undefined && { [LOG_FILE]: sealWithLog }),
  };
  await createAtomically(folder, async (temporary) => {
    await mkdir(temporary, { mode: 0o700 });
    for (const [file, text] of Object.entries(files))
      await writeFile(join(temporary, file), text, { mode: 0o600, flush: true });
    if (sealWithLog !== undefined) await sealFolder(temporary);
  });
  return folder;
}

export async function appendLog(path: string, text: string): Promise<void> {
  await appendFile(path, text, { mode: 0o600 }).catch((error) => Promise.reject(explainWriteError(error, path)));
}
