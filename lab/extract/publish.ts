import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { analyse } from '../analysis/analyse.ts';
import { createAtomically } from '../files/atomic.ts';
import { formatJsonInPieces } from '../files/json.ts';
import { prepareExtractsFolder } from '../files/output-folders.ts';
import { sha256OfPieces } from '../files/sha256.ts';
import acceptsDetail from '../format/generated/detail.accepts.js';
import type { Detail, PublicRecord } from '../format/generated/detail.ts';
import acceptsExtract from '../format/generated/extract.accepts.js';
import type { Extract } from '../format/generated/extract.ts';
import { describeViolation, type Violation, violationsOf } from '../format/validate.ts';
import { EXTRACT_FILES } from '../format/versions.ts';
import { sealFolder } from '../seal/seal.ts';
import { openSealedRun } from '../seal/sealed-run.ts';
import { extractOf } from './extract.ts';
import { publicRecordOf } from './public-record.ts';

export interface PublicFiles {
  extract: Extract;
  detail: Detail;
}

export interface Published extends PublicFiles {
  folder: string;
  sealDigest: string;
}

/** A pure function of the record, so the same run always gives the same bytes. */
export function publicFilesOf(record: PublicRecord): PublicFiles {
  const analysis = analyse(record);
  const extract = extractOf(record, analysis);
  const extract_digest = `sha256:${sha256OfPieces(formatJsonInPieces(extract))}`;
  return { extract, detail: { schema: 'aiglab.detail/1', extract_digest, record, analysis } };
}

/** Writes and seals a public folder. One that is there already keeps its other files, such as a signature. */
export async function writeSealedFolder(folder: string, files: Record<string, object>): Promise<string> {
  async function fill(target: string): Promise<string> {
    await mkdir(target, { recursive: true });
    for (const [name, value] of Object.entries(files)) {
      await createAtomically(join(target, name), (path) => writeFile(path, formatJsonInPieces(value)));
    }
    return sealFolder(target, Object.keys(files));
  }
  return existsSync(folder) ? fill(folder) : createAtomically(folder, fill);
}

async function firstViolation({ extract, detail }: PublicFiles): Promise<Violation | undefined> {
  if (acceptsExtract(extract) && acceptsDetail(detail)) return undefined;
  const { default: validateExtract } = await import('../format/generated/extract.validate.js');
  const { default: validateDetail } = await import('../format/generated/detail.validate.js');
  return [...violationsOf(validateExtract, extract), ...violationsOf(validateDetail, detail)][0];
}

/** Publishes a sealed run as `<out>/extracts/<run_id>/`. */
export async function extractRun(runFolder: string, out = '.'): Promise<Published> {
  const { extract, detail } = publicFilesOf(await publicRecordOf(await openSealedRun(runFolder)));
  const violation = await firstViolation({ extract, detail });
  if (violation) throw new Error(`The extract of ${runFolder} was not published: ${describeViolation(violation)}`);

  const folder = join(await prepareExtractsFolder(out), extract.run_id);
  const files = { [EXTRACT_FILES.extract]: extract, [EXTRACT_FILES.detail]: detail };
  return { extract, detail, folder, sealDigest: await writeSealedFolder(folder, files) };
}
