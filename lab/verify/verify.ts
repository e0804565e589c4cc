import { openVerified } from './open.ts';
import type { VerifyOptions, VerifyReport } from './report.ts';

/** Verifies results, and folders and archives of them, offline. One that cannot be read does not stop the others. */
export async function verify(paths: readonly string[], options: VerifyOptions = {}): Promise<VerifyReport> {
  const results: VerifyReport['results'] = [];
  const unreadable: VerifyReport['unreadable'] = [];
  for await (const opened of openVerified(paths, options)) {
    if ('verification' in opened) results.push(opened.verification);
    else unreadable.push({ path: opened.path, message: opened.error.message, remedy: opened.error.remedy });
  }
  return { ok: unreadable.length === 0 && results.every(({ ok }) => ok), results, unreadable };
}
