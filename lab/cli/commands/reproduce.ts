import { exitCodeOf, statusOf } from '../../analysis/status.ts';
import { LabError } from '../../base/errors.ts';
import { qualityAt } from '../../reproduce/quality.ts';
import {
  planReproduction,
  type ReproduceOptions,
  type ReproductionPlan,
  reproduce,
} from '../../reproduce/reproduce.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { printableJson } from '../terminal.ts';
import { labelled } from '../views/labelled.ts';
import { planLines, reproductionView } from '../views/reproduction.ts';
import { reproduceQualityCommand } from './reproduce-quality.ts';

function planJson({ original, workload, weights, settings, caveats }: ReproductionPlan): object {
  return { original_run_id: original.extract.run_id, workload, weights, settings, caveats };
}

export async function reproduceCommand(
  path: string,
  { dryRun, ...flags }: ReproduceOptions & { dryRun?: boolean; text?: string },
  context: CommandContext,
): Promise<CommandResult> {
  const options = { ...flags, ...context };
  const quality = await qualityAt(path, context);
  if (quality) return reproduceQualityCommand(quality, options, dryRun);
  if (flags.text !== undefined)
    throw new LabError(
      'unsupported_setting',
      '--text is for a quality result.',
      "A run's prompts come from --workload.",
    );
  if (dryRun) {
    const plan = await planReproduction(path, options);
    const text = [...planLines(plan), '', 'Nothing was fetched or run.'].join('\n');
    return { json: printableJson(planJson(plan)), text };
  }
  const reproduction = await reproduce(path, options);
  const { result, metrics, differences } = reproduction;
  const status = statusOf(result.detail);
  const files = { run_id: result.extract.run_id, run_dir: result.runFolder, extract_dir: result.folder };
  return {
    exitCode: exitCodeOf(status),
    json: printableJson({ ...planJson(reproduction), ...files, status, metrics, differences }),
    text: [
      reproductionView(reproduction),
      '',
      ...labelled('Status', status === 'completed' ? [] : [status.replaceAll('_', ' '), ...result.extract.warnings]),
      ...labelled('Private', [result.runFolder], { wraps: false }),
      ...labelled('Public', [result.folder], { wraps: false }),
    ].join('\n'),
  };
}
