import { attemptKey } from '../record/attempts.ts';
import { readRunFiles } from '../record/private-run.ts';

/** How many different messages of failed requests are shown, and how many a step of a load test keeps. */
export const MOST_ERRORS = 3;

/** The runtime's own words for the first few failures of a run or a load test. No public file holds them. */
export async function requestErrors(runFolder: string): Promise<string[]> {
  const ofSteps: string[] = [];
  // A task that was tried again has only the error of its last attempt.
  const ofTasks = new Map<string, string | null | undefined>();
  for await (const record of (await readRunFiles(runFolder)).records()) {
    if (record.type === 'step') ofSteps.push(...record.errors);
    if (record.type === 'outcome')
      ofTasks.set(`${record.slot} ${attemptKey(record.outcome)}`, record.transcripts.at(-1)?.error);
  }
  return [...new Set([...ofSteps, ...ofTasks.values()].flatMap((error) => error ?? []))].slice(0, MOST_ERRORS);
}
