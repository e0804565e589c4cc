import { EXTRACT_FILES } from '../record/file-names.ts';
import type { Detail } from '../record/generated/detail.ts';
import validateDetail from '../record/generated/detail.validate.js';
import type { Extract } from '../record/generated/extract.ts';
import validateExtract from '../record/generated/extract.validate.js';
import { isPluginId } from '../record/plugins.ts';
import { type Answers, answer, notChecked, type Problem, type Verified, verified } from './answers.ts';
import { completenessProblems } from './arithmetic/completeness.ts';
import { detailFigureProblems, unknownMetrics } from './arithmetic/detail-figures.ts';
import { extractFigureProblems, repetitionsOf } from './arithmetic/extract-figures.ts';
import { ofRecord } from './arithmetic/formulas.ts';
import { judgementProblems, recordProblems, restatementProblems } from './arithmetic/restatements.ts';
import { timelineProblems } from './arithmetic/timeline.ts';
import { transcriptProblems } from './arithmetic/transcripts.ts';
import { bytesAnswer, type Document, documentIn, openSealedFolder, withinTimeForSize } from './documents.ts';
import type { SignerCheck } from './signer.ts';

export type SealAnswers = Pick<Answers, 'bytes' | 'signer'>;

/** Everything that is wrong with the figures of an extract.json of any harness, and of its detail.json if it has one. */
export function arithmeticProblems(extract: Extract, detail?: Detail): Problem[] {
  const repetitions = detail ? detail.record.trials.map(ofRecord) : repetitionsOf(extract);
  const inExtract = [
    ...timelineProblems(extract, repetitions, detail),
    ...completenessProblems(extract, repetitions, detail?.record),
    ...extractFigureProblems(extract),
    ...restatementProblems(extract),
  ];
  if (!detail) return inExtract;
  return [
    ...inExtract,
    ...recordProblems(extract, detail.record, "detail.json's record gives"),
    ...judgementProblems(extract, detail),
    ...[...detailFigureProblems(detail), ...transcriptProblems(detail.record)].map((own) => ({
      ...own,
      message: `${EXTRACT_FILES.detail}: ${own.message}`,
    })),
  ];
}

/** What rests on code that is not here. Only detail.json names plugged-in checkers. */
export function pluginsAnswer(
  { runtime }: { runtime: { id: string } },
  detail?: { record: Pick<Detail['record'], 'workload'> },
): Pick<Answers, 'plugins'> {
  const claims = [
    isPluginId(runtime.id) && `token counts, prefill and decode times and settings are as ${runtime.id} stated them`,
    detail?.record.workload.checker_plugins && 'right and wrong are as a plugged-in checker judged them',
  ].filter(Boolean);
  return claims.length > 0 ? { plugins: notChecked(claims.join('; ')) } : {};
}

export function verifyExtract(
  path: string,
  documents: [Document<Extract>, Document<Detail>?],
  { bytes, signer }: SealAnswers,
): Verified {
  const [{ value: extract, problems, bytes: size }, second] = documents;
  const detail = second?.value;
  const schema = answer(
    [...problems, ...(second?.problems ?? [])],
    [extract?.schema, detail?.schema ?? []].flat().join(', '),
  );
  if (!extract || schema.status === 'failed') {
    const unread = notChecked('it does not have the shape of an extract');
    return verified(path, 'extract', { bytes, schema, arithmetic: unread, signer, source: unread });
  }
  const unknown = detail ? unknownMetrics(detail) : [];
  const exception =
    unknown.length > 0 ? `, but for the values of ${unknown.join(', ')}, which this release has no formula for` : '';
  const arithmetic = answer(
    withinTimeForSize(path, Math.max(size, second?.bytes ?? 0), () => arithmeticProblems(extract, detail)),
    `the observations are possible, and every figure follows from them${exception}`,
  );
  const source = notChecked('give the private run with --source');
  const result = verified(path, 'extract', {
    bytes,
    schema,
    arithmetic,
    signer,
    source,
    ...pluginsAnswer(extract, detail),
  });
  result.verification.confidence = { level: extract.confidence, recomputed: false };
  return { ...result, extract, ...(detail && { detail }) };
}

export async function verifyExtractFolder(folder: string, checkSigner: SignerCheck): Promise<Verified> {
  const sealed = await openSealedFolder(folder, Object.values(EXTRACT_FILES));
  const { seal } = sealed;
  const extract = documentIn<Extract>(sealed, EXTRACT_FILES.extract, validateExtract);
  const hasDetail = seal.files.includes(EXTRACT_FILES.detail);
  const detail = hasDetail ? documentIn<Detail>(sealed, EXTRACT_FILES.detail, validateDetail) : undefined;
  const digest = `sha256:${seal.manifest.get(EXTRACT_FILES.extract)}`;
  const isOtherExtract = seal.problems.length === 0 && detail?.value && detail.value.extract_digest !== digest;
  const message = `${EXTRACT_FILES.extract} is not the file that ${EXTRACT_FILES.detail} names in extract_digest`;
  const bytes = bytesAnswer(sealed, isOtherExtract ? [{ figure: 'extract_digest', message }] : []);
  return {
    ...verifyExtract(folder, [extract, detail], { bytes, signer: await checkSigner(sealed) }),
    sealDigest: seal.digest,
  };
}
