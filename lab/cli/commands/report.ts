import { auditor } from '../../library/auditor.ts';
import { exitCodeOfComparison } from '../../report/compare/compare.ts';
import { headlinesOf } from '../../report/headlines/headlines.ts';
import { type ReportOptions, report } from '../../report/report.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { leftOutLines } from '../views/comparison.ts';
import { labelled } from '../views/labelled.ts';

export async function reportCommand(
  paths: string[],
  options: ReportOptions,
  context: CommandContext,
): Promise<CommandResult> {
  const comparison = await report(paths, { ...options, ...context, auditor });
  const { ok, rows, duplicates, rejected } = comparison;
  const findings = headlinesOf(comparison);
  const lines = [
    ...labelled('Answer', [`${findings[0].claim}. ${findings[0].support}`]),
    ...leftOutLines(comparison),
    ...labelled('Written', [options.out], { wraps: false }),
  ];
  return {
    json: { ok, file: options.out, rows: rows.length, findings, duplicates, rejected },
    text: lines.join('\n'),
    exitCode: exitCodeOfComparison(comparison),
  };
}
