import { exitCodeOf } from '../../analysis/status.ts';
import { run, type Settings } from '../../library/index.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { resumeCommandLine } from '../command-line.ts';
import { foldersAndNext } from '../views/folders.ts';
import { labelled } from '../views/labelled.ts';
import { printPreview } from '../views/preview.ts';
import { runSummary } from '../views/run-summary.ts';
import { withheldLines } from '../views/withheld.ts';

export interface RunFlags {
  out: string;
  resume?: boolean;
  json?: boolean;
  label?: Record<string, string>;
}

export function settingsOf({ out, resume, json, label, ...flags }: RunFlags): Settings {
  const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return {
    ...Object.fromEntries(Object.entries(flags).map(([name, value]) => [snakeCase(name), value])),
    labels: label,
  };
}

export async function runCommand(workload: string, flags: RunFlags, context: CommandContext): Promise<CommandResult> {
  const { out, resume } = flags;
  const result = await run(workload, settingsOf(flags), { ...context, out, resume, onPreview: printPreview });
  const { status, extract, detail, runFolder, folder, errors } = result;
  return {
    exitCode: exitCodeOf(status),
    json: {
      run_id: extract.run_id,
      status,
      run_dir: runFolder,
      extract_dir: folder,
      seal_digest: extract.source_seal_digest,
      errors,
      identity: detail.record.identity,
      hardware: extract.hardware,
      config: detail.record.config,
      task_success: extract.task_success,
      runtime_completion: extract.runtime_completion,
      failure_summary: extract.failure_summary,
      ...detail.analysis,
    },
    text: [
      runSummary(result),
      ...labelled('Errors', errors),
      ...(await withheldLines(runFolder, '--publish model')),
      ...foldersAndNext(result, detail.record.ending === 'completed'),
      ...labelled('Retry', extract.runtime_completion.status === 'partial' ? [resumeCommandLine()] : [], {
        wraps: false,
      }),
    ].join('\n'),
  };
}
