import { statusOfLoad } from '../analysis/load/analyse.ts';
import type { LoadSettings } from '../load/plan.ts';
import { runLoadTest } from '../load/run.ts';
import type { RunOptions } from '../measure/options.ts';
import { readRunFiles } from '../record/private-run.ts';
import { checkedOptions } from './options.ts';
import type { LoadResult } from './types.ts';

const MOST_ERRORS = 3;

/** The runtime's own words, which the user may see though no public file holds them. */
async function requestErrors(runFolder: string): Promise<string[]> {
  const errors: string[] = [];
  for await (const record of (await readRunFiles(runFolder)).records())
    if (record.type === 'step') errors.push(...record.errors);
  return [...new Set(errors)].slice(0, MOST_ERRORS);
}

export async function load(
  workload: string | undefined,
  settings: LoadSettings,
  options: RunOptions,
): Promise<LoadResult> {
  const published = await runLoadTest(workload, settings, checkedOptions(options));
  const { record, analysis } = published.load;
  const hasFailed = record.steps.some(({ requests }) => requests.some(({ failure }) => failure !== null));
  const errors = hasFailed ? await requestErrors(published.runFolder) : [];
  return { status: statusOfLoad(published.load), ...analysis, ...published, errors };
}
