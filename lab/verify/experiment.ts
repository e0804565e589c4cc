import { join } from 'node:path';
import { LabError, NewerFormat } from '../base/errors.ts';
import type { Experiment, ExperimentCell } from '../record/generated/experiment.ts';
import { holds } from '../seal/folders.ts';
import { type Answer, amended, answer, notChecked, type Problem, type Verified, verified } from './answers.ts';
import { problemAt } from './arithmetic/differences.ts';
import { experimentFigureProblems, keyOf } from './arithmetic/experiment-figures.ts';
import { type Document, withinTimeForSize } from './documents.ts';
import { type SealAnswers, verifyExtractFolder } from './extract.ts';
import type { SignerCheck } from './signer.ts';

const BYTES_PER_CELL = 2 ** 20;

/** Also keeps a summary from having one extract read, and held in memory, a million times. */
function repeatedCells({ cells }: Experiment): Problem[] {
  const seen = new Set<string>();
  const isRepeat = (key: string): boolean => seen.size === seen.add(key).size;
  return cells.flatMap((cell, at) => {
    if (cell.run && isRepeat(cell.run.run_id)) return problemAt(['cells', at, 'run'], "is another cell's too");
    return isRepeat(keyOf(cell)) ? problemAt(['cells', at], 'stands twice') : [];
  });
}

/** A cell's extract lies in `parent`, beside the experiment's folder. `fault` says why it is not the one that is named. */
async function openCell(
  { run }: ExperimentCell,
  parent: string | undefined,
  signer: Answer,
  checkSigner: SignerCheck,
): Promise<{ own?: Verified; fault?: string }> {
  if (!run) return {};
  if (parent === undefined || !holds(parent, run.run_id))
    return { fault: `names ${run.run_id}, which is missing beside this folder` };
  try {
    const own = await verifyExtractFolder(join(parent, run.run_id), checkSigner);
    const { sealDigest, detail, verification } = own;
    if (
      sealDigest !== run.seal_digest ||
      detail?.extract_digest !== run.extract_digest ||
      detail.record.run_id !== run.run_id
    )
      return { own, fault: `has other digests than ${run.run_id}` };
    // The summary holds the digest of the cell's seal, so whoever signed the one has signed the other.
    const isCovered = signer.status === 'passed' && verification.signer.status !== 'passed';
    return {
      own: isCovered
        ? amended(own, { signer: { ...signer, note: `the experiment that names it: ${signer.note}` } })
        : own,
    };
  } catch (error) {
    if (error instanceof NewerFormat || !(error instanceof Error)) throw error;
    if (error instanceof LabError && error.code !== 'unreadable_input') throw error;
    return { fault: `names ${run.run_id}, which cannot be read: ${error.message}` };
  }
}

/** The problems of an experiment's extracts, as its own. */
export function problemsOfCells(
  cells: readonly (Verified | undefined)[],
  question: 'bytes' | 'schema' | 'arithmetic' | 'source',
): string[] {
  return cells.flatMap(
    (own) =>
      own?.verification[question].problems.map(({ message }) => `${own.extract?.run_id ?? own.path}: ${message}`) ?? [],
  );
}

/** The summary comes back first, followed by every extract that it names. */
export async function verifyExperiment(
  { path, parent }: { path: string; parent: string | undefined },
  { value: experiment, problems, bytes: size }: Document<Experiment>,
  seal: SealAnswers,
  checkSigner: SignerCheck,
): Promise<Verified[]> {
  const repeats = experiment ? repeatedCells(experiment) : [];
  const cells: (Verified | undefined)[] = [];
  const faults: (Problem | string)[] = [];
  for (const [at, cell] of (experiment && repeats.length === 0 ? experiment.cells : []).entries()) {
    const { own, fault } = await openCell(cell, parent, seal.signer, checkSigner);
    cells.push(own);
    faults.push(...problemsOfCells([own], 'bytes'), ...(fault ? [problemAt(['cells', at, 'run'], fault)] : []));
  }
  const unread = notChecked('the summary, or an extract that it names, is not as it should be');
  const isWhole = experiment && repeats.length === 0 && faults.length === 0;

  function arithmetic(): Answer {
    if (!isWhole) return repeats.length > 0 ? answer(repeats, '') : unread;
    const own = withinTimeForSize(path, size + cells.filter(Boolean).length * BYTES_PER_CELL, () =>
      experimentFigureProblems(experiment, cells),
    );
    const note =
      'every figure follows from the extracts, and supports its verdict; what it says of texts is as claimed';
    return answer([...problemsOfCells(cells, 'arithmetic'), ...own], note);
  }
  const result = verified(path, 'experiment', {
    bytes: faults.length === 0 ? seal.bytes : answer([...seal.bytes.problems, ...faults], ''),
    schema: answer(problems, experiment?.schema ?? ''),
    arithmetic: arithmetic(),
    signer: seal.signer,
    source: isWhole ? notChecked('give the folder of private runs with --source') : unread,
  });
  return [{ ...result, ...(isWhole && { experiment, cells }) }, ...cells.flatMap((own) => own ?? [])];
}
