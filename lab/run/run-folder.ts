import { randomBytes } from 'node:crypto';
import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { slug } from '../extract/hardware.ts';
import { nameFilter } from '../extract/public-names.ts';
import { workloadNames } from '../extract/public-record.ts';
import { createAtomically } from '../files/atomic.ts';
import { formatJson } from '../files/json.ts';
import { prepareRunsFolder } from '../files/output-folders.ts';
import { explainWriteError } from '../format/errors.ts';
import type { HostSnapshot } from '../format/generated/host.ts';
import type { Identity } from '../format/generated/identity.ts';
import type { StartRecord } from '../format/generated/journal.ts';
import type { StoredCell, StoredPlan } from '../format/generated/plan.ts';
import { RUN_FILES } from '../format/versions.ts';

export const LOG_FILE = 'runtime.log';

/** Names that systems and images give out, which say nothing about anyone and are common in other names. */
const COMMON_NAMES = new Set([
  'root',
  'user',
  'admin',
  'ubuntu',
  'debian',
  'localhost',
  'runner',
  'node',
  'test',
  'ollama',
  'llama',
]);

function privateWords(): string[] {
  const words = [hostname(), hostname().split('.')[0], process.env.USER, process.env.USERNAME];
  try {
    words.push(userInfo().username);
  } catch {
    // A container's user may have no entry in /etc/passwd.
  }
  return [...new Set(words)]
    .filter((word) => word !== undefined)
    .filter((word) => word && !COMMON_NAMES.has(word.toLowerCase()));
}

/** Sorts by time and says what was measured, from public names alone. */
export function newRunId(at: string, parts: readonly (string | null)[]): string {
  const time = at.replace(/[-:]|\.\d+/g, '');
  const words = parts.map((part) =>
    slug(part ?? '')
      .slice(0, 32)
      .replace(/-$/, ''),
  );
  return [time, ...words.filter(Boolean), randomBytes(4).toString('hex')].join('-');
}

export function startRecord(
  cell: StoredCell,
  { model, runtime }: Identity,
  salt: string,
  at = new Date().toISOString(),
): StartRecord {
  const private_words = privateWords();
  const names = nameFilter(private_words, salt);
  const workload = workloadNames(cell.workload, names)(cell.workload.definition.id);
  const parts = [names.text(model.name) ?? names.text(model.ref), names.text(model.quantization), runtime.id, workload];
  return { type: 'start', at, run_id: newRunId(at, parts), private_words };
}

/** The seal's digest is published, and a digest of guessable data would give the data away. */
export function newSalt(): string {
  return `${randomBytes(32).toString('hex')}\n`;
}

export interface RunContents {
  plan: StoredPlan;
  host: HostSnapshot;
  salt: string;
  start: StartRecord;
}

/** Makes `<out>/runs/<name>/`, whole or not at all, with a journal that holds the start record. */
export async function createRunFolder(
  out: string,
  name: string,
  { plan, host, salt, start }: RunContents,
): Promise<string> {
  const folder = join(await prepareRunsFolder(out), name);
  const files = {
    [RUN_FILES.plan]: formatJson(plan),
    [RUN_FILES.host]: formatJson(host),
    [RUN_FILES.salt]: salt,
    [RUN_FILES.journal]: `${JSON.stringify(start)}\n`,
  };
  await createAtomically(folder, async (temporary) => {
    await mkdir(temporary, { mode: 0o700 });
    for (const [file, text] of Object.entries(files))
      await writeFile(join(temporary, file), text, { mode: 0o600, flush: true });
  });
  return folder;
}

export async function appendLog(path: string, text: string): Promise<void> {
  await appendFile(path, text, { mode: 0o600 }).catch((error) => Promise.reject(explainWriteError(error, path)));
}
