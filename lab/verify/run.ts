import { publicRecordOf } from '../extract/public-record.ts';
import { LabError } from '../format/errors.ts';
import { isSealed, readRunFiles } from '../seal/sealed-run.ts';
import { type Answer, answer, notChecked, type Verification, verification } from './answer.ts';
import { checkBytes } from './bytes.ts';

async function checkRunSchemas(folder: string): Promise<Answer> {
  try {
    const files = await readRunFiles(folder);
    if (files.plan.experiment) for await (const _ of files.records());
    else await publicRecordOf({ ...files, sealDigest: '' });
    return answer([], 'the plan, the host and every journal record are valid');
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    return answer([error.message], '');
  }
}

export async function verifyRun(folder: string): Promise<Verification> {
  const isOpen =
    !isSealed(folder) &&
    (await readRunFiles(folder).then(
      ({ plan }) => plan.experiment,
      () => undefined,
    ));
  return verification(
    { path: folder, kind: 'run', confidence: null },
    {
      bytes: isOpen
        ? notChecked("an experiment's journal stays open; each of its cells is a sealed run")
        : await checkBytes(folder),
      schema: await checkRunSchemas(folder),
      arithmetic: notChecked('a run holds no derived figures'),
      signer: notChecked('no trusted keys were given'),
      source: notChecked('a run is the source'),
    },
  );
}
