import { cellLabel } from '../../analysis/experiment.ts';
import { runExperiment } from '../../experiment/experiment.ts';
import { gateObjections } from '../../experiment/gate.ts';
import type { ExperimentResult } from '../../experiment/publish.ts';
import { EXIT, type ExitCode } from '../../format/errors.ts';
import type { Shard } from '../../format/generated/experiment.ts';
import { planExperiment } from '../../plan/experiment/plan.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { commandLine } from '../command-line.ts';
import { keepHeapQuiet } from '../heap.ts';
import { dryRun } from '../views/dry-run.ts';
import { experimentView, type Format } from '../views/experiment.ts';
import { labelled } from '../views/values.ts';

interface ExperimentFlags {
  out: string;
  format: Format;
  dryRun?: boolean;
  resume?: boolean;
  gate?: boolean;
  shard?: Shard;
}

/** Without a gate, any verdict is a result, and so is a cell that is skipped, unsupported or out of context. */
function exitCodeOf({ experiment: { cells }, errors }: ExperimentResult, objections: string[]): ExitCode {
  if (cells.some(({ status }) => status === 'stopped')) return EXIT.interrupted;
  const hasFailure = cells.some(
    (cell) => cell.status === 'failed' || (cell.status === 'completed' && cellLabel(cell) in errors),
  );
  return hasFailure || objections.length > 0 ? EXIT.no : EXIT.done;
}

export async function experimentCommand(
  file: string,
  flags: ExperimentFlags,
  context: CommandContext,
): Promise<CommandResult> {
  const { out, resume, shard, format } = flags;
  if (flags.dryRun) return dryRun(await planExperiment(file, shard));

  await keepHeapQuiet();
  const result = await runExperiment(file, { ...context, out, resume, shard });
  const { experiment, runFolder, folder, errors, flipped, warnings } = result;
  const objections = flags.gate ? gateObjections(experiment) : [];
  const exitCode = exitCodeOf(result, objections);
  const again = commandLine(...process.argv.slice(2).filter((word) => word !== '--resume'), '--resume');
  const flips = Object.entries(flipped).map(([cell, { gained, lost }]) => {
    const some = (ids: string[]): string =>
      ids.length > 8 ? `${ids.slice(0, 8).join(', ')} and more, in flipped.json` : ids.join(', ') || 'none';
    return `${cell} gained ${some(gained)}; lost ${some(lost)}.`;
  });
  const footer = [
    ...labelled(
      'Errors',
      Object.entries(errors).map(([cell, error]) => `${cell}: ${error}`),
    ),
    ...labelled('Flipped', flips),
    ...labelled('Gate', flags.gate ? [objections.length > 0 ? `tripped: ${objections.join('; ')}.` : 'passed'] : []),
    '',
    ...labelled('Private', [runFolder], { wraps: false }),
    ...labelled('Public', [folder], { wraps: false }),
    ...labelled('Next', [exitCode === EXIT.interrupted ? again : commandLine('verify', folder)], { wraps: false }),
  ];
  const gate = flags.gate ? { passed: objections.length === 0, objections } : null;
  return {
    exitCode,
    json: { ...experiment, run_dir: runFolder, extract_dir: folder, gate, errors, flipped, warnings },
    text: [experimentView(result, format), ...(format === 'table' ? footer : [])].join('\n'),
  };
}
