import { cellLabel } from '../analysis/experiment.ts';
import type { ExperimentPlan } from '../experiment/plan/plan.ts';
import type { PublishedExperiment } from '../experiment/result.ts';
import type { ExperimentCell } from '../record/generated/experiment.ts';
import { compare } from '../report/compare/compare.ts';
import { type MeasureSuiteOptions, measureSuite } from './measure.ts';
import { type BenchSettings, checkedSettings } from './options.ts';
import type { BenchOutline } from './outline.ts';
import { planBench } from './plan.ts';
import { fetchReferences, scoreFiles, scoringsOf } from './quality.ts';
import type { BenchResult } from './result.ts';

function statusOf(
  { experiment: { cells } }: PublishedExperiment,
  errors: BenchResult['errors'],
): BenchResult['status'] {
  const has = (wanted: ExperimentCell['status']): boolean => cells.some(({ status }) => status === wanted);
  if (has('stopped')) return 'interrupted';
  return has('failed') || Object.keys(errors).length > 0 ? 'failed' : 'completed';
}

/** The errors that the outline did not foretell, by the names that it gives to cells. */
function errorsOf(
  { cells }: ExperimentPlan,
  { errors }: PublishedExperiment,
  { cannot_run }: BenchOutline,
): BenchResult['errors'] {
  const foretold = new Set(cannot_run.map(({ cell }) => cell));
  const entries = cells.filter(({ id }) => !foretold.has(id)).map((cell) => [cell.id, errors[cellLabel(cell)]]);
  return Object.fromEntries(entries.filter(([, error]) => error !== undefined));
}

/** Runs the standard suite on every combination, and compares them. */
export async function runBench(settings: BenchSettings, options: MeasureSuiteOptions): Promise<BenchResult> {
  const { out, signal, onProgress } = options;
  const plan = await planBench(checkedSettings(settings));
  const scorings = scoringsOf(plan, settings.reference);
  await fetchReferences(scorings, { signal, onProgress });
  const { outline, ...published } = await measureSuite(plan, options);
  const { folder, runFolder, experiment } = published;

  const completed = new Set(
    plan.cells.flatMap(({ id }, at) => (experiment.cells[at]?.status === 'completed' ? id : [])),
  );
  const { threads, publish } = settings;
  const scoring = scoreFiles(scorings, completed, { out, signal, onProgress, threads, publish });
  const scored = await scoring.catch((error) => (signal?.aborted ? undefined : Promise.reject(error)));
  const errors = { ...errorsOf(plan, published, outline), ...scored?.errors };
  const qualityFolders = scored?.folders ?? [];
  // What finished before an interruption is still shown, so this gets no signal.
  const comparison = await compare([folder, ...qualityFolders]);
  const status = scored ? statusOf(published, errors) : 'interrupted';
  return { status, outline, comparison, folder, runFolder, qualityFolders, errors };
}
