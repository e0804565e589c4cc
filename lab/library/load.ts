import { statusOfLoad } from '../analysis/load/analyse.ts';
import type { LoadSettings } from '../load/plan.ts';
import { runLoadTest } from '../load/run.ts';
import type { RunOptions } from '../measure/options.ts';
import { requestErrors } from '../measure/request-errors.ts';
import { checkedOptions } from './options.ts';
import type { LoadResult } from './types.ts';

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
