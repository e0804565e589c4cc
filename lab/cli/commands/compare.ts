import { type CompareOptions, compare } from '../../library/index.ts';
import { exitCodeOfComparison } from '../../report/compare/compare.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { type ComparisonFormat, comparisonView, type ViewOptions } from '../views/comparison.ts';

export async function compareCommand(
  paths: string[],
  {
    format,
    json,
    view,
    ...options
  }: CompareOptions & ViewOptions & { format: ComparisonFormat | 'json'; json?: boolean },
  context: CommandContext,
): Promise<CommandResult> {
  const comparison = await compare(paths, { ...options, ...context });
  const isJson = json || format === 'json';
  // These formats have no place for a path, and a file that is left out must still be named.
  if (isJson || format !== 'table')
    for (const { message } of comparison.rejected) context.onProgress({ step: `Left out: ${message}` });
  if (!isJson && format === 'csv' && view !== 'steps' && comparison.rows.length > 0 && comparison.load_tests.length > 0)
    context.onProgress({ step: 'Left out: the load tests, which --view steps gives' });
  return {
    json: comparison,
    text: isJson ? '' : comparisonView(comparison, format, { view }),
    exitCode: exitCodeOfComparison(comparison),
  };
}
