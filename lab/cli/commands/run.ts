import { exitCodeOf, statusOf } from '../../analysis/status.ts';
import type { Settings } from '../../format/generated/settings.ts';
import { runWorkload } from '../../run/run.ts';
import { openSealedRun } from '../../seal/sealed-run.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { commandLine } from '../command-line.ts';
import { runSummary } from '../views/run-summary.ts';
import { labelled } from '../views/values.ts';

interface RunFlags {
  out: string;
  resume?: boolean;
  json?: boolean;
  label?: Record<string, string>;
}

const MOST_ERRORS_SHOWN = 3;

function settingsOf({ out, resume, json, label, ...flags }: RunFlags): Settings {
  const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return {
    ...Object.fromEntries(Object.entries(flags).map(([name, value]) => [snakeCase(name), value])),
    labels: label,
  };
}

/** The runtime's own words, which the user may see though no public file holds them. */
async function requestErrors(runFolder: string): Promise<string[]> {
  const errors = new Set<string>();
  for await (const record of (await openSealedRun(runFolder)).records()) {
    if (record.type === 'outcome') for (const { error } of record.transcripts) if (error) errors.add(error);
  }
  return [...errors].slice(0, MOST_ERRORS_SHOWN);
}

/** What follows `--` is another program's. */
function withResume(words: string[]): string[] {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return [...words.slice(0, end).filter((word) => word !== '--resume'), '--resume', ...words.slice(end)];
}

export async function runCommand(workload: string, flags: RunFlags, context: CommandContext): Promise<CommandResult> {
  const result = await runWorkload(workload, settingsOf(flags), { ...context, out: flags.out, resume: flags.resume });
  const { extract, detail, runFolder, folder } = result;
  const status = statusOf(detail);
  const errors = status === 'completed' ? [] : await requestErrors(runFolder);
  const next =
    detail.record.ending === 'completed'
      ? commandLine('verify', folder)
      : commandLine(...withResume(process.argv.slice(2)));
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
      '',
      ...labelled('Private', [runFolder], { wraps: false }),
      ...labelled('Public', [folder], { wraps: false }),
      ...labelled('Next', [next], { wraps: false }),
    ].join('\n'),
  };
}
