import { statusOf } from '../analysis/status.ts';
import type { RunOptions } from '../measure/options.ts';
import { requestErrors } from '../measure/request-errors.ts';
import { runWorkload } from '../measure/run.ts';
import type { Settings } from '../record/generated/settings.ts';
import { checkedOptions } from './options.ts';
import type { RunResult } from './types.ts';

export async function run(workload: string, settings: Settings, options: RunOptions): Promise<RunResult> {
  const { extract, detail, folder, runFolder } = await runWorkload(workload, settings, checkedOptions(options));
  const status = statusOf(detail);
  const errors = status === 'completed' ? [] : await requestErrors(runFolder);
  return { status, extract, detail, folder, runFolder, errors };
}
