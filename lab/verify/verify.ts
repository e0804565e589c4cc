import { stat } from 'node:fs/promises';
import { unreadable } from '../files/text.ts';
import { LabError, systemCodeOf } from '../format/errors.ts';
import type { Observed } from '../format/progress.ts';
import type { Verification } from './answer.ts';
import { discover, type Found } from './discover.ts';
import { verifyExtractFile, verifyExtractFolder } from './extract.ts';

export interface VerifyOptions extends Observed {
  /** The private run behind the extracts, or a folder of runs. */
  source?: string;
}

export interface VerifyReport {
  /** Everything could be read, and no answer failed. */
  ok: boolean;
  results: Verification[];
  unreadable: { path: string; message: string; remedy: string }[];
}

async function verifyOne({ path, kind }: Found, { source }: VerifyOptions): Promise<Verification> {
  if (kind === 'run') return (await import('./run.ts')).verifyRun(path);
  if (kind === 'experiment') return (await import('./experiment.ts')).verifyExperiment(path, source);
  return kind === 'extract-file' ? verifyExtractFile(path, source) : verifyExtractFolder(path, source);
}

/** Verifies runs, extracts and folders of them, offline. One that cannot be read does not stop the others. */
export async function verify(paths: readonly string[], options: VerifyOptions = {}): Promise<VerifyReport> {
  const { source, signal } = options;
  if (source !== undefined) await stat(source).catch((error) => Promise.reject(unreadable(source, error)));
  const report: VerifyReport = { ok: false, results: [], unreadable: [] };
  const noteUnreadable = (path: string, cause: unknown): [] => {
    const error = cause instanceof LabError || !systemCodeOf(cause) ? cause : unreadable(path, cause);
    if (!(error instanceof LabError)) throw error;
    report.unreadable.push({ path, message: error.message, remedy: error.remedy });
    return [];
  };
  for (const path of paths) {
    for (const found of await discover(path).catch((error) => noteUnreadable(path, error))) {
      signal?.throwIfAborted();
      await verifyOne(found, options).then(
        (result) => report.results.push(result),
        (error) => noteUnreadable(found.path, error),
      );
    }
  }
  return { ...report, ok: report.unreadable.length === 0 && report.results.every(({ ok }) => ok) };
}
