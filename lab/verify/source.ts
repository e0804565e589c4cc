import { join } from 'node:path';
import { publicRecordOf } from '../extract/public-record.ts';
import { LabError } from '../format/errors.ts';
import type { Detail } from '../format/generated/detail.ts';
import type { Extract } from '../format/generated/extract.ts';
import { isRunFolder, openSealedRun } from '../seal/sealed-run.ts';
import { type Answer, answer } from './answer.ts';
import { departuresFrom } from './arithmetic.ts';

/** `source` is the private run, or a folder such as `runs/` that holds it under its id. */
export async function checkSource(source: string, extract: Extract, detail: Detail | undefined): Promise<Answer> {
  try {
    const run = await openSealedRun(isRunFolder(source) ? source : join(source, extract.run_id));
    if (run.sealDigest !== extract.source_seal_digest) {
      return answer([`source_seal_digest names another run: the seal of ${run.folder} is ${run.sealDigest}`], '');
    }
    const problems = departuresFrom(await publicRecordOf(run), extract, detail, 'the run gives');
    return answer(problems, `${run.folder} yields it`);
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    return answer([error.message], '');
  }
}
