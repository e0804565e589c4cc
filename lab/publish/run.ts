import { join } from 'node:path';
import { analyse } from '../analysis/analyse.ts';
import { withFiguresSetAside } from '../analysis/set-aside.ts';
import { formatJsonInPieces } from '../files/json.ts';
import { prepareExtractsFolder } from '../files/output-folders.ts';
import { describeViolation, violationsOf } from '../files/schema.ts';
import { sha256OfPieces } from '../files/sha256.ts';
import { extractOf } from '../interop/extract/extract.ts';
import { publicRecordOf } from '../record/allowlist/record.ts';
import { EXTRACT_FILES } from '../record/file-names.ts';
import type { Detail, PublicRecord } from '../record/generated/detail.ts';
import validateDetail from '../record/generated/detail.validate.js';
import type { Extract } from '../record/generated/extract.ts';
import validateExtract from '../record/generated/extract.validate.js';
import { openSealedRun, type SealedRun } from '../record/private-run.ts';
import { writeSealedFolder } from '../seal/seal.ts';

export interface PublicFiles {
  extract: Extract;
  detail: Detail;
}

export interface Published extends PublicFiles {
  folder: string;
  sealDigest: string;
}

/** Methodology 1 left a runtime's impossible figures in the journal. Later ones set them aside as they measure. */
export async function recordOf(run: SealedRun): Promise<PublicRecord> {
  const record = await publicRecordOf(run);
  return run.plan.versions.methodology === 1 ? withFiguresSetAside(record) : record;
}

/** What today's method publishes of a record. */
export function publicFilesOf(record: PublicRecord): PublicFiles {
  const analysis = analyse(record);
  const extract = extractOf(record, analysis);
  const extract_digest = `sha256:${sha256OfPieces(formatJsonInPieces(extract))}`;
  return { extract, detail: { schema: 'aiglab.detail/1', extract_digest, record, analysis } };
}

/** Publishes a sealed run as `<out>/extracts/<run_id>/`. */
export async function extractRun(runFolder: string, out = '.'): Promise<Published> {
  const { extract, detail } = publicFilesOf(await recordOf(await openSealedRun(runFolder)));
  const [violation] = [...violationsOf(validateExtract, extract), ...violationsOf(validateDetail, detail)];
  if (violation) throw new Error(`The extract of ${runFolder} was not published: ${describeViolation(violation)}`);

  const folder = join(await prepareExtractsFolder(out), extract.run_id);
  const files = { [EXTRACT_FILES.extract]: extract, [EXTRACT_FILES.detail]: detail };
  return { extract, detail, folder, sealDigest: await writeSealedFolder(folder, files) };
}
