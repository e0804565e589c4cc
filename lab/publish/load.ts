import { join } from 'node:path';
import { analyseLoad } from '../analysis/load/analyse.ts';
import { prepareExtractsFolder } from '../files/output-folders.ts';
import { describeViolation, violationsOf } from '../files/schema.ts';
import { publicLoadRecordOf } from '../record/allowlist/load.ts';
import { LOAD_FILE } from '../record/file-names.ts';
import type { LoadTest } from '../record/generated/load.ts';
import validateLoad from '../record/generated/load.validate.js';
import { openSealedRun, type SealedRun } from '../record/private-run.ts';
import { writeSealedFolder } from '../seal/seal.ts';

export async function loadTestOf(run: SealedRun): Promise<LoadTest> {
  const record = await publicLoadRecordOf(run);
  return { schema: 'aiglab.load/1', record, analysis: analyseLoad(record) };
}

/** Publishes a sealed load test as `<out>/extracts/<run_id>/`. */
export async function extractLoadTest(runFolder: string, out = '.'): Promise<{ load: LoadTest; folder: string }> {
  const load = await loadTestOf(await openSealedRun(runFolder));
  const [violation] = violationsOf(validateLoad, load);
  if (violation) throw new Error(`The load test in ${runFolder} was not published: ${describeViolation(violation)}`);
  const folder = join(await prepareExtractsFolder(out), load.record.run_id);
  await writeSealedFolder(folder, { [LOAD_FILE]: load });
  return { load, folder };
}
