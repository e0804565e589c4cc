import { QUALITY_FILE } from '../record/file-names.ts';
import type { Candidate, Quality, QualityRecord } from '../record/generated/quality.ts';
import validateQuality from '../record/generated/quality.validate.js';
import { RELEASED_CORPORA } from '../record/released-corpora.ts';
import { answer, notChecked, type Problem, type Verified, verified } from './answers.ts';
import { broken, recomputed } from './arithmetic/differences.ts';
import { binHolding, edgeOf, expectedAnalysis } from './arithmetic/quality-figures.ts';
import { sum } from './arithmetic/statistics.ts';
import { bytesAnswer, type Document, documentIn, openSealedFolder } from './documents.ts';
import type { SealAnswers } from './extract.ts';
import type { SignerCheck } from './signer.ts';

/** Sums are stored to seven digits. */
const SLACK = 1 + 1e-6;
/** The largest divergence is rounded up to three digits. */
const SLACK_OF_MAX = 1.011;

/** A result that names a bundled corpus has its first documents, in order, and has not left out the hard ones. */
function textProblems({ text, documents, reference }: QualityRecord): Problem[] {
  const corpus = RELEASED_CORPORA.find(({ name }) => name === text.corpus);
  const tokens = sum(documents.map((own) => own.tokens));
  const isOfCorpus = documents.every(
    ({ id, kind }, at) => id === corpus?.documents[at] && kind === corpus.kinds[at % corpus.kinds.length],
  );
  const isComplete = documents.length === corpus?.documents.length;
  return broken(
    ['record'],
    [
      [text.corpus !== null && !corpus, 'text', `names ${text.corpus}, which no release has bundled`],
      [
        !!corpus && (corpus.digest !== text.digest || text.form !== 'documents'),
        'text',
        `is not that of ${text.corpus}`,
      ],
      [!!corpus && !isOfCorpus, 'documents', `are not the first of ${text.corpus}, in their order`],
      [!!corpus && !isComplete && (text.is_whole || tokens < text.token_limit), 'documents', 'leave some out'],
      [!text.corpus && documents.some(({ id, kind }) => id ?? kind), 'documents', 'have names, which own text has not'],
      [tokens > text.token_limit, 'documents', 'have more tokens than text.token_limit'],
      [reference.surprisal.length !== documents.length, 'reference', 'has not one surprisal for each document'],
      [reference.model.digest === null, 'reference', 'has no digest'],
    ],
  );
}

function candidateProblems(own: Candidate, at: number, { documents, reference, candidates }: QualityRecord): Problem[] {
  const { kl, same_top, in_tail, kl_histogram: histogram, kl_max, model } = own;
  const path = ['record', 'candidates', at];
  const tokens = documents.map((document) => document.tokens);
  const misshapen = broken(path, [
    ...(['surprisal', 'kl', 'same_top', 'in_tail'] as const).map((key): [boolean, string, string] => [
      own[key].length !== tokens.length,
      key,
      'has not one number for each document',
    ]),
    [sum(histogram) !== sum(tokens) || histogram.at(-1) === 0, 'kl_histogram', 'does not count the scored tokens'],
    [model.digest === null, 'model', 'has no digest'],
  ]);
  if (misshapen.length > 0) return misshapen;
  const exceeds = (values: number[], each = 1): boolean => values.some((value, d) => value > (tokens[d] ?? 0) * each);
  const [least = 0, most = 0] = [0, 1].map((end) => sum(histogram.map((count, bin) => count * edgeOf(bin + end))));
  const tail = binHolding(histogram, 0.99).bin;
  const isMaxInLastBin =
    kl_max * SLACK >= edgeOf(histogram.length - 1) && kl_max <= edgeOf(histogram.length) * SLACK_OF_MAX;
  const twin = candidates.find((other) => other.model.digest === model.digest) ?? own;
  const scores = (one: Candidate): string => [one.kl, one.surprisal, one.same_top, one.kl_histogram].join(';');
  const isReference = model.digest === reference.model.digest;
  return broken(path, [
    [exceeds(same_top), 'same_top', 'counts more tokens than a document has'],
    [exceeds(in_tail) || sum(in_tail) !== sum(histogram.slice(tail)), 'in_tail', "is not the histogram's tail"],
    [sum(kl) * SLACK < least || sum(kl) > most * SLACK, 'kl', 'adds up to a total that the histogram rules out'],
    [in_tail.some((count, d) => count * edgeOf(tail) > (kl[d] ?? 0) * SLACK), 'kl', "is less than a document's tail"],
    [!isMaxInLastBin || exceeds(kl, kl_max * SLACK), 'kl_max', 'is not the largest divergence'],
    [scores(twin) !== scores(own), 'model', 'has the digest of an earlier candidate, and other scores'],
    [isReference && histogram.length > 1, 'model', "has the reference's digest, and diverges from it"],
  ]);
}

export function qualityProblems({ record, analysis }: Quality): Problem[] {
  const impossible = [
    ...textProblems(record),
    ...record.candidates.flatMap((own, at) => candidateProblems(own, at, record)),
  ];
  return impossible.length > 0 ? impossible : recomputed(analysis, expectedAnalysis(record), ['analysis']);
}

export function verifyQuality(path: string, { value, problems }: Document<Quality>, seal: SealAnswers): Verified {
  const result = verified(path, 'quality', {
    bytes: seal.bytes,
    schema: answer(problems, value?.schema ?? ''),
    arithmetic: value
      ? answer(qualityProblems(value), 'the observations are possible, and every figure follows from them')
      : notChecked('it does not have the shape of a quality result'),
    signer: seal.signer,
    source: notChecked('it has no private run; aiglab reproduce scores it again'),
  });
  return { ...result, ...(value && { quality: value }) };
}

export async function verifyQualityFolder(folder: string, checkSigner: SignerCheck): Promise<Verified> {
  const sealed = await openSealedFolder(folder, [QUALITY_FILE]);
  const seal = { bytes: bytesAnswer(sealed), signer: await checkSigner(sealed) };
  const document = documentIn<Quality>(sealed, QUALITY_FILE, validateQuality);
  return { ...verifyQuality(folder, document, seal), sealDigest: sealed.seal.digest };
}
