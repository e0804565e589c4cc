import { auditor } from '../../library/auditor.ts';
import { type ChartOptions, listCharts, writeChart } from '../../report/chart.ts';
import { exitCodeOfComparison } from '../../report/compare/compare.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { table } from '../table.ts';
import { leftOutLines } from '../views/comparison.ts';
import { labelled } from '../views/labelled.ts';

export async function chartCommand(
  paths: string[],
  { list, ...options }: ChartOptions & { list?: boolean },
  context: CommandContext,
): Promise<CommandResult> {
  const { comparison, charts, file } = await (list ? listCharts : writeChart)(paths, {
    ...options,
    ...context,
    auditor,
  });
  const { ok, rejected } = comparison;
  const lines =
    file === null
      ? [table(charts.map(({ name, title }) => [name, title]))]
      : labelled('Written', [file], { wraps: false });
  return {
    json: { ok, file, charts, rejected },
    text: [...lines, ...leftOutLines(comparison)].join('\n'),
    exitCode: exitCodeOfComparison(comparison),
  };
}
