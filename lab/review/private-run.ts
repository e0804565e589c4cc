import { withFiguresSetAside } from '../analysis/set-aside.ts';
import { LabError, NewerFormat } from '../base/errors.ts';
import { type PublicFiles, publicFilesOf, recordOf } from '../publish/run.ts';
import type { LoadTest } from '../record/generated/load.ts';
import { readRunFiles } from '../record/private-run.ts';
import { holds, isSealed } from '../seal/folders.ts';
import { SIGNATURE_FILE } from '../seal/manifest.ts';
import { answer, notChecked, type Problem, type Verified, verified } from '../verify/answers.ts';
import { bytesAnswer, openSealedFolder, type SealedFolder, withinTimeForSize } from '../verify/documents.ts';
import { arithmeticProblems, pluginsAnswer } from '../verify/extract.ts';
import type { SignerCheck } from '../verify/signer.ts';
import { BYTES_PER_TASK } from './method.ts';

const OPEN_JOURNAL = "an experiment's journal stays open; each of its cells is a sealed run";
const UNFINISHED =
  'a run that was killed or is still running: it has no seal and is no result; --resume copies it into a new run';

interface RunContents {
  invalid?: string;
  /** Why it is right that it has no seal. */
  open?: string;
  files?: PublicFiles | { load: LoadTest };
  impossible?: Problem[];
}

async function readRun({ folder, seal }: SealedFolder): Promise<RunContents> {
  // A pipe or a device in the journal's place would never end.
  if (seal.irregular.length > 0) return { invalid: 'it was not read, since not all of it is plain files' };
  try {
    const run = await readRunFiles(folder);
    const wasSealed = isSealed(folder) || holds(folder, SIGNATURE_FILE);
    if (run.plan.experiment || !wasSealed) {
      let hasEnded = false;
      for await (const { type } of run.records()) hasEnded ||= type === 'end';
      if (run.plan.experiment) return wasSealed ? {} : { open: OPEN_JOURNAL };
      // A run is sealed as soon as it has an end, so one with an end and no seal has lost the seal.
      if (!hasEnded) return { open: UNFINISHED };
    }
    if (run.plan.load) {
      const load = await (await import('../publish/load.ts')).loadTestOf({ ...run, sealDigest: seal.digest });
      return { files: { load }, impossible: (await import('../verify/load.ts')).loadProblems(load) };
    }
    const record = await recordOf({ ...run, sealDigest: seal.digest });
    const size = record.trials.reduce((sum, { outcomes }) => sum + (1 + outcomes.length) * BYTES_PER_TASK, 0);
    return withinTimeForSize(folder, size, () => {
      const { extract, detail } = publicFilesOf(record);
      return { impossible: arithmeticProblems(extract, detail), files: publicFilesOf(withFiguresSetAside(record)) };
    });
  } catch (error) {
    if (!(error instanceof LabError) || (error instanceof NewerFormat && seal.problems.length === 0)) throw error;
    return { invalid: error.message };
  }
}

/** A private run, with the extract and the detail that today's method makes of it. */
export async function verifyRun(folder: string, checkSigner: SignerCheck): Promise<Verified> {
  const sealed = await openSealedFolder(folder, []);
  const { invalid, open, files, impossible } = await readRun(sealed);
  const result = verified(folder, 'run', {
    bytes: open ? notChecked(open) : bytesAnswer(sealed),
    schema: answer(invalid ? [invalid] : [], 'the plan, the host and every journal record are valid'),
    arithmetic: impossible
      ? answer(impossible, 'the observations are possible')
      : notChecked('it is not the whole record of one run'),
    signer: await checkSigner(open ? undefined : sealed),
    source: notChecked('a run is the source'),
    ...(files && 'extract' in files && pluginsAnswer(files.extract, files.detail)),
  });
  return { ...result, ...(!open && { sealDigest: sealed.seal.digest }), ...files };
}
