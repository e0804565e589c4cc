import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type CellRecord, compareCells, figuresOfCell } from '../analysis/experiment.ts';
import { standingOf } from '../analysis/standing.ts';
import { hardwareOf } from '../extract/hardware.ts';
import { readStored } from '../files/stored.ts';
import { LabError } from '../format/errors.ts';
import type { Detail } from '../format/generated/detail.ts';
import validateDetail from '../format/generated/detail.validate.js';
import type { Experiment, ExperimentCell } from '../format/generated/experiment.ts';
import validateExperiment from '../format/generated/experiment.validate.js';
import { EXPERIMENT_FILE, EXTRACT_FILES } from '../format/versions.ts';
import { checkSeal } from '../seal/check.ts';
import { answer, notChecked, type Verification, verification } from './answer.ts';
import { checkBytes } from './bytes.ts';
import { differences, type Problem, problemAt } from './differences.ts';
import { readDocument, verifyExtractFolder } from './extract.ts';

interface CheckedCell extends CellRecord {
  bytes: Problem[];
  arithmetic: Problem[];
  source: Problem[];
}

/** A cell's extract lies beside the experiment's folder, under its run id. */
async function checkCell(
  cell: ExperimentCell,
  at: number,
  parent: string,
  source: string | undefined,
): Promise<CheckedCell> {
  const checked: CheckedCell = {
    variant: cell.variant,
    axes: cell.axes,
    detail: undefined,
    bytes: [],
    arithmetic: [],
    source: [],
  };
  const fault = (key: string, problem: string): Problem[] => [problemAt(['cells', at, key], problem)];
  if (!cell.run)
    return cell.status === 'completed'
      ? { ...checked, arithmetic: fault('status', 'is completed, but it names no run') }
      : checked;

  const { run_id, extract_digest, seal_digest } = cell.run;
  const folder = join(parent, run_id);
  if (!existsSync(folder))
    return { ...checked, bytes: fault('run', `names ${run_id}, which is not beside this folder`) };
  try {
    const own = await verifyExtractFolder(folder, source);
    const inRun = ({ message }: Problem): Problem => ({ figure: null, message: `${run_id}: ${message}` });
    const detail = await readStored<Detail>(join(folder, EXTRACT_FILES.detail), validateDetail);
    const isNamed = (await checkSeal(folder)).digest === seal_digest && detail.extract_digest === extract_digest;
    const { status, reason } = cell;
    return {
      ...checked,
      detail: standingOf(detail).status === 'completed' ? detail : undefined,
      bytes: [...own.bytes.problems.map(inRun), ...(isNamed ? [] : fault('run', `has other digests than ${run_id}`))],
      arithmetic: [
        ...[...own.schema.problems, ...own.arithmetic.problems].map(inRun),
        ...differences({ status, reason }, standingOf(detail), { because: 'its extract gives' }, ['cells', at]),
      ],
      source: own.source.problems.map(inRun),
    };
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    return { ...checked, bytes: [{ figure: null, message: error.message }] };
  }
}

function recomputationProblems(experiment: Experiment, cells: CheckedCell[]): Problem[] {
  const { design, comparisons, descriptions, accuracy } = experiment;
  const figures = cells.map((cell) =>
    figuresOfCell(cell, cells, cell.detail ? hardwareOf(cell.detail.record).lab_key : null),
  );
  const stated = {
    cells: experiment.cells.map((cell) => ({ figures: cell.figures })),
    comparisons,
    descriptions,
    accuracy,
  };
  const expected = { cells: figures.map((own) => ({ figures: own })), ...compareCells(cells, design) };
  const isTooFew = design.family < expected.comparisons.length;
  return [
    ...differences(stated, expected, { because: 'the extracts give' }),
    ...(isTooFew ? [problemAt(['design', 'family'], 'is less than the number of verdicts')] : []),
  ];
}

/** Verifies an experiment's summary with every extract that it names, and recomputes its figures and verdicts. */
export async function verifyExperiment(folder: string, source?: string): Promise<Verification> {
  const { value: experiment, problems } = await readDocument<Experiment>(
    join(folder, EXPERIMENT_FILE),
    validateExperiment,
    true,
  );
  const cells: CheckedCell[] = [];
  for (const [at, cell] of (experiment?.cells ?? []).entries())
    cells.push(await checkCell(cell, at, dirname(resolve(folder)), source));
  const ofCells = (question: 'bytes' | 'arithmetic' | 'source'): Problem[] => cells.flatMap((cell) => cell[question]);
  const isWhole = experiment && ofCells('bytes').length === 0;
  const unknown = notChecked('the summary, or an extract that it names, could not be read');
  const recomputed = 'every figure and verdict was recomputed from the extracts; what it says of texts is as claimed';
  return verification(
    { path: folder, kind: 'experiment', confidence: null },
    {
      bytes: await checkBytes(folder, ofCells('bytes')),
      schema: answer(problems, experiment?.schema ?? ''),
      arithmetic: isWhole
        ? answer([...ofCells('arithmetic'), ...recomputationProblems(experiment, cells)], recomputed)
        : unknown,
      signer: notChecked('no trusted keys were given'),
      source:
        source === undefined
          ? notChecked('give the folder of private runs with --source')
          : isWhole
            ? answer(ofCells('source'), 'the runs yield its extracts')
            : unknown,
    },
  );
}
