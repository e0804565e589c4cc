import { exitCodeOf } from '../../analysis/status.ts';
import { EXIT, LabError } from '../../base/errors.ts';
import { uncommittedChanges } from '../../experiment/commits/uncommitted.ts';
import { BaselineError } from '../../experiment/experiment.ts';
import { knownObstacles } from '../../experiment/plan/obstacles.ts';
import { planExperiment } from '../../experiment/plan/plan.ts';
import { experiment } from '../../library/index.ts';
import type { Shard } from '../../record/generated/experiment.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { printNotice } from '../progress.ts';
import { dryRun } from '../views/dry-run.ts';
import { experimentView, type Format } from '../views/experiment.ts';
import { foldersAndNext } from '../views/folders.ts';
import { labelled } from '../views/labelled.ts';
import { cellErrorLines, printObstacles } from '../views/obstacles.ts';
import { printPreview } from '../views/preview.ts';
import { withheldLines } from '../views/withheld.ts';

interface ExperimentFlags {
  out: string;
  format: Format | 'json';
  dryRun?: boolean;
  resume?: boolean;
  gate?: boolean;
  shard?: Shard;
}

const EXIT_BY_ANSWER = {
  passed: EXIT.done,
  failed: EXIT.no,
  baseline_failed: EXIT.environment,
  undecided: EXIT.undecided,
};

function blameEnvironment(error: unknown): never {
  if (!(error instanceof BaselineError)) throw error;
  throw new LabError('baseline_failed', `The baseline does not run. ${error.message}`, error.remedy, { cause: error });
}

/** A gate between two builds of one commit would pass a change that it never saw. */
async function leftOutLines(file: string, isGated = false): Promise<string[]> {
  const changes = await uncommittedChanges(file);
  if (!changes) return [];
  const variants = changes.variants.join(' and ');
  if (isGated && changes.areVariantsEqual)
    throw new LabError(
      'bad_experiment',
      `${variants} are the same commit, and your changes are not committed, so there is nothing to gate.`,
      'Commit them on a branch, and run again.',
    );
  return labelled('Left out', [`Your uncommitted changes are not in ${variants}. Commit them to have them measured.`]);
}

export async function experimentCommand(
  file: string,
  flags: ExperimentFlags,
  context: CommandContext,
): Promise<CommandResult> {
  const { out, resume, shard, format } = flags;
  if (flags.dryRun) {
    const plan = await planExperiment(file, shard);
    return dryRun(plan, await knownObstacles(plan));
  }

  const leftOut = await leftOutLines(file, flags.gate);
  if (leftOut.length > 0) printNotice(leftOut);
  const running = experiment(file, {
    ...context,
    out,
    resume,
    shard,
    onPreview: printPreview,
    onObstacles: printObstacles,
  });
  const result = await (flags.gate ? running.catch(blameEnvironment) : running);
  const { status, gate: answer, objections, runFolder, folder, errors, flipped, warnings } = result;
  const flips = Object.entries(flipped).map(([cell, { gained, lost }]) => {
    const some = (ids: string[]): string =>
      ids.length > 8 ? `${ids.slice(0, 8).join(', ')} and more, in flipped.json` : ids.join(', ') || 'none';
    return `${cell} gained ${some(gained)}; lost ${some(lost)}.`;
  });
  const footer = [
    ...leftOut,
    ...cellErrorLines(errors),
    ...labelled('Flipped', flips),
    ...(await withheldLines(runFolder, '`publish: [model]`')),
    ...foldersAndNext(result, status !== 'interrupted'),
  ];
  // Markdown and CSV are for posting, so they hold no path and none of a runtime's own words.
  if (format === 'markdown' || format === 'csv') printNotice(footer);
  const gate = flags.gate ? { passed: answer === 'passed', answer, objections } : null;
  return {
    exitCode: gate && status !== 'interrupted' ? EXIT_BY_ANSWER[answer] : exitCodeOf(status),
    json: { ...result.experiment, run_dir: runFolder, extract_dir: folder, gate, errors, flipped, warnings },
    text:
      format === 'json'
        ? ''
        : [experimentView(result, format, flags.gate), ...(format === 'table' ? footer : [])].join('\n'),
  };
}
