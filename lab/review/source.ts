// Whether a private run yields a public result. Observations are compared, and no figure, judgement or sentence.

import { basename, dirname, join, resolve } from 'node:path';
import { asStated, withEachRequest } from '../analysis/set-aside.ts';
import { LabError, NewerFormat } from '../base/errors.ts';
import { recordOf } from '../publish/run.ts';
import { publicLoadRecordOf } from '../record/allowlist/load.ts';
import { isRunFolder } from '../record/file-names.ts';
import type { Detail, Identity } from '../record/generated/detail.ts';
import type { Experiment } from '../record/generated/experiment.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { LoadTest } from '../record/generated/load.ts';
import type { StoredCell } from '../record/generated/plan.ts';
import { openSealedRun, type RunFiles, readRunFiles, type SealedRun } from '../record/private-run.ts';
import { isSealed } from '../seal/folders.ts';
import { type Answer, amended, answer, type Problem, type Verified } from '../verify/answers.ts';
import { differences } from '../verify/arithmetic/differences.ts';
import { recordProblems } from '../verify/arithmetic/restatements.ts';
import { problemsOfCells } from '../verify/experiment.ts';

/** `source` is the run itself, a folder such as `runs/`, the folder above that, or an experiment's journal beside it. */
function locateRun(source: string, name: string): string {
  if (isRunFolder(source) && isSealed(source)) return source;
  const [first, ...others] = isRunFolder(source)
    ? [source, join(dirname(resolve(source)), name)]
    : [join(source, name), join(source, 'runs', name)];
  return others.find(isRunFolder) ?? first;
}

async function privateIdentityOf({ records }: RunFiles): Promise<Identity | undefined> {
  let identity: Identity | undefined;
  for await (const record of records()) if (record.type === 'identity') identity = record.identity;
  return identity;
}

function anotherRun({ folder, sealDigest }: SealedRun): Answer {
  const message = `source_seal_digest names another run: the seal of ${folder} is ${sealDigest}`;
  return answer([{ figure: 'source_seal_digest', message }], '');
}

async function loadAnswer(source: string, { record }: LoadTest): Promise<Answer> {
  const run = await openSealedRun(locateRun(source, record.run_id));
  if (run.sealDigest !== record.source_seal_digest) return anotherRun(run);
  const comparison = { because: 'the run gives', exact: true, whole: true };
  return answer(differences(record, await publicLoadRecordOf(run), comparison, ['record']), `${run.folder} yields it`);
}

async function extractAnswer(source: string, extract: Extract, detail: Detail | undefined): Promise<Answer> {
  const run = await openSealedRun(locateRun(source, extract.run_id));
  if (run.sealDigest !== extract.source_seal_digest) return anotherRun(run);
  const because = 'the run gives';
  // Releases differ in the figures that they set aside and the names that they withhold, so either form is the run's.
  const today = await recordOf(run);
  const unfiltered = withEachRequest(
    { ...today, identity: (await privateIdentityOf(run)) ?? today.identity },
    asStated,
  );
  const [problems = [], alsoUnfiltered = []] = [today, unfiltered].map((record) =>
    detail
      ? differences(detail.record, record, { because, exact: true, whole: true }, ['record'])
      : recordProblems(extract, record, because),
  );
  const figures = new Set(alsoUnfiltered.map(({ figure }) => figure));
  return answer(
    problems.filter(({ figure }) => figures.has(figure)),
    `${run.folder} yields it`,
  );
}

const placeOf = ({ variant, axes }: Partial<Pick<StoredCell, 'variant' | 'axes'>> = {}): object => ({ variant, axes });

/** The design, the list of cells, and which run is which arm: no extract holds these, and a verdict rests on them. */
async function experimentAnswer(
  source: string,
  { path, cells = [] }: Verified,
  experiment: Experiment,
): Promise<Answer> {
  const folder = locateRun(source, basename(resolve(/\.json$/i.test(path) ? dirname(path) : path)));
  const { plan } = isRunFolder(folder) ? await readRunFiles(folder) : {};
  if (!plan?.experiment) return answer([`${folder} is not this experiment's private journal`], '');
  const stated = { id: experiment.id, design: experiment.design, cells: experiment.cells.map(placeOf) };
  const planned = { ...plan.experiment, cells: plan.cells.map(placeOf) };
  const problems: (Problem | string)[] = differences(stated, planned, {
    because: 'the private plan gives',
    whole: true,
  });
  for (const [at, cell] of experiment.cells.entries()) {
    const own = cells[at];
    if (!cell.run || !own) continue;
    const [place] = (await readRunFiles(locateRun(source, cell.run.run_id))).plan.cells;
    problems.push(
      ...problemsOfCells([await withSource(own, source)], 'source'),
      ...differences(placeOf(cell), placeOf(place), { because: 'its run gives', whole: true }, ['cells', at]),
    );
  }
  return answer(problems, 'the private runs yield its design, its cells and their extracts');
}

export async function withSource(result: Verified, source: string): Promise<Verified> {
  const { extract, detail, experiment, load, verification } = result;
  try {
    if (experiment) return amended(result, { source: await experimentAnswer(source, result, experiment) });
    if (verification.kind === 'run') return result;
    if (load) return amended(result, { source: await loadAnswer(source, load) });
    if (!extract) return result;
    return amended(result, { source: await extractAnswer(source, extract, detail) });
  } catch (error) {
    if (!(error instanceof LabError) || error instanceof NewerFormat) throw error;
    return amended(result, { source: answer([error.message], '') });
  }
}
