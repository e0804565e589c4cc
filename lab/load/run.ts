import { withAdvice } from '../base/errors.ts';
import type { MeasureOptions } from '../measure/locked-host.ts';
import { recordRun } from '../measure/run.ts';
import { extractLoadTest } from '../publish/load.ts';
import type { LoadTest } from '../record/generated/load.ts';
import { executeLoad } from './execute.ts';
import { type LoadSettings, planLoad } from './plan.ts';

/** Runs a load test, seals its private record and publishes the result. */
export async function runLoadTest(
  workload: string | undefined,
  settings: LoadSettings,
  options: MeasureOptions = {},
): Promise<{ load: LoadTest; folder: string; runFolder: string }> {
  const plan = await planLoad(workload, settings, options.checkers);
  const runFolder = await recordRun(plan, options, (execution) => executeLoad(plan, execution));
  const published = await extractLoadTest(runFolder, options.out).catch((error) => {
    throw withAdvice(error, `The measurement is safe: \`aiglab extract ${runFolder}\` publishes it.`);
  });
  return { ...published, runFolder };
}
