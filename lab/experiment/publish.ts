import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { flippedTasks } from '../analysis/arms.ts';
import { type CellOutcome, cellOutcomeOf, refusedAs, SKIPPED, STOPPED } from '../analysis/cell-status.ts';
import { type CellRecord, cellLabel, compareCells, figuresOfCell, withBaselines } from '../analysis/experiment.ts';
import { formatJson } from '../files/json.ts';
import { prepareExtractsFolder } from '../files/output-folders.ts';
import { describeViolation, violationsOf } from '../files/schema.ts';
import { extractRun, type Published } from '../publish/run.ts';
import { workloadNames } from '../record/allowlist/record.ts';
import { withoutReplacedAttempts } from '../record/attempts.ts';
import { EXPERIMENT_FILE } from '../record/file-names.ts';
import type { Experiment, OutputComparison } from '../record/generated/experiment.ts';
import validateExperiment from '../record/generated/experiment.validate.js';
import type { JournalRecord } from '../record/generated/journal.ts';
import type { RunFiles } from '../record/private-run.ts';
import { writeSealedFolder } from '../seal/seal.ts';
import { privateWordsOf, recordsByCell, sealCell } from './cell-runs.ts';
import type { ExperimentPlan } from './plan/plan.ts';
import type { PublishedExperiment } from './result.ts';
import { compareOutputs, type Output, outputsOf, textFactsOf } from './texts.ts';

interface FinishedCell extends CellRecord {
  source: ExperimentPlan['cells'][number];
  outcome: CellOutcome;
  published: Published | undefined;
  outputs: Output[];
  error: string | undefined;
}

function errorIn(records: readonly JournalRecord[]): string | undefined {
  const last = records.at(-1);
  const firstFailure = records
    .flatMap((record) => (record.type === 'outcome' ? record.transcripts : []))
    .find(({ error }) => error);
  return (last && 'detail' in last ? last.detail : null) ?? firstFailure?.error ?? undefined;
}

async function finishCell(
  files: RunFiles,
  source: FinishedCell['source'],
  records: JournalRecord[],
  words: string[],
  out: string,
): Promise<FinishedCell> {
  const slots = files.plan.slots.filter(({ cell }) => cell === source.id);
  const last = records.at(-1);
  const stored = files.plan.cells.find(({ id }) => id === source.id);
  const runFolder = stored && last?.type === 'end' ? await sealCell(files, stored, records, words, out) : undefined;
  const published = runFolder === undefined ? undefined : await extractRun(runFolder, out);
  const unfinished = slots.length === 0 ? SKIPPED : last?.type === 'refusal' ? refusedAs(last.code) : STOPPED;
  const outcome = published ? cellOutcomeOf(published.detail) : unfinished;
  const detail = outcome.status === 'completed' ? published?.detail : undefined;
  const counted = withoutReplacedAttempts(records);
  const outputs = detail ? outputsOf(counted, slots) : [];
  return {
    variant: source.variant,
    axes: source.axes,
    source,
    outcome,
    published,
    detail,
    outputs,
    error: errorIn(counted),
  };
}

function outputComparisons(pairs: [FinishedCell, FinishedCell][], words: string[]): OutputComparison[] {
  const isGreedy = ({ detail }: FinishedCell): boolean => detail?.record.config.sampling.temperature === 0;
  return pairs
    .filter((arms) => arms.every(isGreedy))
    .map(([base, { variant, axes, outputs, source }]) => {
      const { first_difference: first, ...counts } = compareOutputs(base.outputs, outputs);
      const publicId = workloadNames(source.workload, words);
      return { variant, axes, ...counts, first_difference: first && { ...first, task_id: publicId(first.task_id) } };
    });
}

function byCell<T>(cells: FinishedCell[], valueFor: (cell: FinishedCell) => T | undefined): Record<string, T> {
  const entries = cells.map((cell) => [cellLabel(cell), valueFor(cell)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function flippedByCell(pairs: [FinishedCell, FinishedCell][]): PublishedExperiment['flipped'] {
  const flipped: PublishedExperiment['flipped'] = {};
  for (const [base, cell] of pairs) {
    if (!base.detail || !cell.detail) continue;
    const { gained, lost } = flippedTasks([base.detail, cell.detail]);
    if (gained.length + lost.length > 0) flipped[cellLabel(cell)] = { gained, lost };
  }
  return flipped;
}

/** Seals and extracts every cell that has ended, and writes the public summary that names those extracts. */
export async function publishExperiment(
  plan: ExperimentPlan,
  files: RunFiles,
  out: string,
): Promise<PublishedExperiment> {
  const { id, design } = plan.experiment;
  const records = await recordsByCell(files);
  const words = await privateWordsOf(files);
  const cells: FinishedCell[] = [];
  for (const cell of plan.cells) cells.push(await finishCell(files, cell, records.get(cell.id) ?? [], words, out));
  const pairs = withBaselines(cells, design);
  const times: string[] = [];
  for await (const record of files.records())
    if (record.type === 'start' || record.type === 'resume') times.push(record.at);

  const experiment: Experiment = {
    schema: 'aiglab.experiment/1',
    id,
    started_at: times[0] ?? files.host.captured_at,
    resumptions: times.length - 1,
    design,
    cells: cells.map((cell) => ({
      variant: cell.variant,
      axes: cell.axes,
      ...(plan.worktrees.has(cell.source.id) && { commit: plan.worktrees.get(cell.source.id)?.commit }),
      ...cell.outcome,
      run: cell.published
        ? {
            run_id: cell.published.extract.run_id,
            extract_digest: cell.published.detail.extract_digest,
            seal_digest: cell.published.sealDigest,
          }
        : null,
      texts: cell.detail ? textFactsOf(cell.outputs) : null,
      figures: figuresOfCell(cell, cells, cell.published?.extract.hardware.lab_key ?? null),
    })),
    ...compareCells(cells, design),
    outputs: outputComparisons(pairs, words),
  };
  const [violation] = violationsOf(validateExperiment, experiment);
  if (violation) throw new Error(`The summary of ${id} was not published: ${describeViolation(violation)}`);
  const folder = join(await prepareExtractsFolder(out), basename(files.folder));
  await writeSealedFolder(folder, { [EXPERIMENT_FILE]: experiment });

  const flipped = flippedByCell(pairs);
  if (Object.keys(flipped).length > 0)
    await writeFile(join(files.folder, 'flipped.json'), formatJson(flipped), { mode: 0o600 });
  return {
    experiment,
    runFolder: files.folder,
    folder,
    flipped,
    errors: byCell(cells, ({ error }) => error),
    warnings: byCell(cells, ({ published }) => published?.extract.warnings),
  };
}
