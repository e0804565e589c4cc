import { exitCodeOf } from '../../analysis/status.ts';
import { hardwareOf } from '../../interop/extract/hardware.ts';
import { type LoadTest, load } from '../../library/index.ts';
import { extractLoadTest } from '../../publish/load.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { foldersAndNext } from '../views/folders.ts';
import { labelled } from '../views/labelled.ts';
import { loadSummary } from '../views/load-summary.ts';
import { printPreview } from '../views/preview.ts';
import { withheldLines } from '../views/withheld.ts';
import { type RunFlags, settingsOf } from './run.ts';

function placeOf({ record }: LoadTest, folder: string): object {
  return { run_id: record.run_id, extract_dir: folder, seal_digest: record.source_seal_digest };
}

export async function loadCommand(
  workload: string | undefined,
  flags: RunFlags & { trace?: string },
  context: CommandContext,
): Promise<CommandResult> {
  const { out, resume, trace } = flags;
  const result = await load(workload, settingsOf(flags), { ...context, out, resume, onPreview: printPreview });
  const { status, runFolder, folder, errors } = result;
  const { record, analysis } = result.load;
  const unused = trace && workload ? [`The trace gave the prompts, so the workload ${workload} was not used.`] : [];
  return {
    exitCode: exitCodeOf(status),
    json: {
      ...placeOf(result.load, folder),
      status,
      run_dir: runFolder,
      errors,
      identity: record.identity,
      hardware: hardwareOf(record),
      config: record.config,
      plan: record.plan,
      ...analysis,
    },
    text: [
      loadSummary(result.load, unused),
      ...labelled('Errors', errors),
      ...(await withheldLines(runFolder, '--publish model')),
      ...foldersAndNext(result, record.ending === 'completed'),
    ].join('\n'),
  };
}

export async function extractLoadCommand(runFolder: string, out: string): Promise<CommandResult> {
  const published = await extractLoadTest(runFolder, out);
  return {
    json: placeOf(published.load, published.folder),
    text: [loadSummary(published.load), '', ...labelled('Public', [published.folder], { wraps: false })].join('\n'),
  };
}
