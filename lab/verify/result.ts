// Verifies one public result that was found: a sealed folder, or a JSON file by itself.

import { basename, dirname, join, relative, sep } from 'node:path';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { Validator } from '../files/schema.ts';
import { readBytes } from '../files/text.ts';
import { EXPERIMENT_FILE, IMPORT_FILE } from '../record/file-names.ts';
import { formatOf } from '../record/formats.ts';
import validateExperiment from '../record/generated/experiment.validate.js';
import validateExtract from '../record/generated/extract.validate.js';
import type { Import } from '../record/generated/import.ts';
import validateImport from '../record/generated/import.validate.js';
import validateQuality from '../record/generated/quality.validate.js';
import { checksumProblems, readSeal } from '../seal/check.ts';
import { MANIFEST_FILE } from '../seal/manifest.ts';
import { answer, notChecked, type Verified, verified } from './answers.ts';
import type { Found } from './discover.ts';
import {
  bytesAnswer,
  type Document,
  documentIn,
  invalid,
  openSealedFolder,
  parseDocument,
  validated,
} from './documents.ts';
import { verifyExperiment } from './experiment.ts';
import { type SealAnswers, verifyExtract, verifyExtractFolder } from './extract.ts';
import { verifyQuality, verifyQualityFolder } from './quality.ts';
import type { SignerCheck } from './signer.ts';

function verifyImport(path: string, { value, problems }: Document<Import>, { bytes, signer }: SealAnswers): Verified {
  const schema = answer(problems, value?.schema ?? '');
  const [arithmetic, source] = [
    notChecked('imported figures are unverified'),
    notChecked('an import has no private run'),
  ];
  return {
    ...verified(path, 'import', { bytes, schema, arithmetic, signer, source }),
    ...(value && { imported: value }),
  };
}

/** Nothing of an archive is looked for outside the folder that it was unpacked into. */
function placeOf({ path, within }: Found, folder: string): { path: string; parent: string | undefined } {
  return { path, parent: folder === within ? undefined : join(folder, '..') };
}

export async function verifyFolder(found: Found, checkSigner: SignerCheck): Promise<Verified[]> {
  const { path, kind } = found;
  if (kind === 'extract') return [await verifyExtractFolder(path, checkSigner)];
  if (kind === 'quality') return [await verifyQualityFolder(path, checkSigner)];
  if (kind === 'load') return [await (await import('./load.ts')).verifyLoadFolder(path, checkSigner)];
  const sealed = await openSealedFolder(path, [kind === 'import' ? IMPORT_FILE : EXPERIMENT_FILE]);
  const seal = { bytes: bytesAnswer(sealed), signer: await checkSigner(sealed) };
  const results =
    kind === 'import'
      ? [verifyImport(path, documentIn(sealed, IMPORT_FILE, validateImport), seal)]
      : await verifyExperiment(
          placeOf(found, path),
          documentIn(sealed, EXPERIMENT_FILE, validateExperiment),
          seal,
          checkSigner,
        );
  return results.map((result, at) => (at === 0 ? { ...result, sealDigest: sealed.seal.digest } : result));
}

/** A file that a `SHA256SUMS` beside or above it names is held to that line, and to that seal's signature. */
async function sealAnswersFor(found: Found, bytes: Buffer, checkSigner: SignerCheck): Promise<SealAnswers> {
  const sealed = found.cover ?? { folder: dirname(found.path), seal: readSeal(dirname(found.path)) };
  const name = relative(sealed.folder, found.path).replaceAll(sep, '/');
  const expected = sealed.seal.manifest.get(name);
  if (expected === undefined) return { bytes: notChecked('a bare file has no checksum'), signer: await checkSigner() };
  return {
    bytes: answer(checksumProblems(name, bytes, expected), `this file matches its line in ${MANIFEST_FILE}`),
    signer: await checkSigner(sealed),
  };
}

function looksLikeExtract(value: unknown, name: string): boolean {
  const hasItsKeys = typeof value === 'object' && value !== null && 'source_seal_digest' in value && 'metrics' in value;
  return hasItsKeys || (/extract/i.test(name) && !name.endsWith('.schema.json'));
}

/** Other JSON that a search came upon gives nothing, but a broken file might be a result. */
export async function verifyFile(found: Found, checkSigner: SignerCheck): Promise<Verified[]> {
  const { path } = found;
  const bytes = await readBytes(path, LIMITS.jsonMib);
  const seal = await sealAnswersFor(found, bytes, checkSigner);
  let value: unknown;
  try {
    value = parseDocument(bytes, path);
  } catch (error) {
    if (!(error instanceof LabError) || (error.code === 'unreadable_input' && seal.bytes.status !== 'failed'))
      throw error;
    return [verifyExtract(path, [invalid(error.message)], seal)];
  }
  const heldTo = <T>(validator: Validator): Document<T> => validated(value, bytes.length, validator, basename(path));
  const kind = formatOf(value)?.kind;
  if (kind === 'import') return [verifyImport(path, heldTo(validateImport), seal)];
  if (kind === 'quality') return [verifyQuality(path, heldTo(validateQuality), seal)];
  if (kind === 'load') return [(await import('./load.ts')).verifyLoadFile(path, heldTo, seal)];
  if (kind === 'experiment')
    return verifyExperiment(placeOf(found, dirname(path)), heldTo(validateExperiment), seal, checkSigner);
  if (kind !== 'extract' && !found.isNamed && !looksLikeExtract(value, basename(path))) return [];
  if (kind === 'detail' || kind === 'plan' || kind === 'host') {
    throw new LabError('unreadable_input', `${path} is only a part of a result.`, `Name its folder, ${dirname(path)}.`);
  }
  return [verifyExtract(path, [heldTo(validateExtract)], seal)];
}
