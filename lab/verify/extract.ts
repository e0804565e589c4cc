import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseJson } from '../files/json.ts';
import { sha256 } from '../files/sha256.ts';
import { STORED_JSON_LIMIT_MIB } from '../files/stored.ts';
import { decodeText, readBytes } from '../files/text.ts';
import { LabError } from '../format/errors.ts';
import type { Detail } from '../format/generated/detail.ts';
import type { Extract } from '../format/generated/extract.ts';
import validateExtract from '../format/generated/extract.validate.js';
import { describeViolation, formatPath, type Validator, violationsOf } from '../format/validate.ts';
import { EXTRACT_FILES } from '../format/versions.ts';
import { MANIFEST_FILE } from '../seal/manifest.ts';
import { isSealed } from '../seal/sealed-run.ts';
import { type Answer, answer, notChecked, type Verification, verification } from './answer.ts';
import { arithmeticProblems } from './arithmetic.ts';
import { checkBytes } from './bytes.ts';
import type { Problem } from './differences.ts';
import { followsOurMethodology } from './figures.ts';
import { checkSource } from './source.ts';

interface Document<T> {
  /** Present only if the file is valid. */
  value?: T;
  digest?: string;
  problems: Problem[];
}

/** In a sealed folder, a file that cannot be parsed is a failed answer. Alone, it is input that cannot be read. */
export async function readDocument<T>(path: string, validator: Validator, isInBundle: boolean): Promise<Document<T>> {
  try {
    const bytes = await readBytes(path, STORED_JSON_LIMIT_MIB);
    const value = parseJson(decodeText(bytes, path), path);
    const problems = violationsOf(validator, value).map((violation) => ({
      figure: formatPath(violation.path),
      message: `${basename(path)}: ${describeViolation(violation)}`,
    }));
    return { value: problems.length === 0 ? (value as T) : undefined, digest: `sha256:${sha256(bytes)}`, problems };
  } catch (error) {
    if (!(error instanceof LabError) || (error.code === 'unreadable_input' && !isInBundle)) throw error;
    return { problems: [{ figure: null, message: error.message }] };
  }
}

async function answersFor(
  path: string,
  bytes: Answer,
  [extract, detail]: [Document<Extract>, Document<Detail>?],
  source: string | undefined,
): Promise<Verification> {
  const schema = answer(
    [...extract.problems, ...(detail?.problems ?? [])],
    `${extract.value?.schema}${detail ? `, ${detail.value?.schema}` : ''}`,
  );
  const valid = schema.status === 'passed' ? extract.value : undefined;
  const invalid = notChecked('it does not have the shape of an extract');
  const isOurs = valid !== undefined && followsOurMethodology(valid);
  const recomputed = isOurs
    ? 'every derived figure, the outliers and the confidence were recomputed'
    : `every derived figure was recomputed; outliers and confidence are as methodology ${valid?.methodology_version} claims`;
  const noSource = notChecked('give the private run with --source');
  return verification(
    { path, kind: 'extract', confidence: valid ? { level: valid.confidence, recomputed: isOurs } : null },
    {
      bytes,
      schema,
      arithmetic: valid ? answer(arithmeticProblems(valid, detail?.value), recomputed) : invalid,
      signer: notChecked('no trusted keys were given'),
      source: source === undefined ? noSource : valid ? await checkSource(source, valid, detail?.value) : invalid,
    },
  );
}

export async function verifyExtractFile(path: string, source?: string): Promise<Verification> {
  const why = isSealed(dirname(path))
    ? `name its folder to check the ${MANIFEST_FILE} there`
    : 'a bare file has no checksum';
  return answersFor(path, notChecked(why), [await readDocument(path, validateExtract, false)], source);
}

export async function verifyExtractFolder(folder: string, source?: string): Promise<Verification> {
  const [extractPath, detailPath] = [join(folder, EXTRACT_FILES.extract), join(folder, EXTRACT_FILES.detail)];
  const hasDetail = existsSync(detailPath);
  if (!hasDetail && !isSealed(folder)) return verifyExtractFile(extractPath, source);

  const extract = await readDocument<Extract>(extractPath, validateExtract, true);
  const { default: validateDetail } = await import('../format/generated/detail.validate.js');
  const detail = hasDetail ? await readDocument<Detail>(detailPath, validateDetail, true) : undefined;
  const isOtherExtract = detail?.value && extract.digest && detail.value.extract_digest !== extract.digest;
  const mismatch = `${EXTRACT_FILES.extract} is not the file that ${EXTRACT_FILES.detail} names in extract_digest`;
  return answersFor(folder, await checkBytes(folder, isOtherExtract ? [mismatch] : []), [extract, detail], source);
}
