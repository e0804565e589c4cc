import type { Validator } from '../files/schema.ts';
import { LOAD_FILE } from '../record/file-names.ts';
import type { LoadTest } from '../record/generated/load.ts';
import validateLoad from '../record/generated/load.validate.js';
import { isPluginId } from '../record/plugins.ts';
import { answer, notChecked, type Problem, type Verified, verified } from './answers.ts';
import { workloadProblems } from './arithmetic/completeness.ts';
import { loadFigureProblems } from './arithmetic/load-figures.ts';
import { loadRecordProblems } from './arithmetic/load-record.ts';
import { bytesAnswer, type Document, documentIn, openSealedFolder, withinTimeForSize } from './documents.ts';
import type { SealAnswers } from './extract.ts';
import type { SignerCheck } from './signer.ts';

export function loadProblems(load: LoadTest): Problem[] {
  return [...workloadProblems(load.record), ...loadRecordProblems(load.record), ...loadFigureProblems(load)];
}

/** `heldTo` holds the file's content to a schema. */
export function verifyLoadFile(
  path: string,
  heldTo: (validator: Validator) => Document<LoadTest>,
  { bytes, signer }: SealAnswers,
): Verified {
  const { value: load, problems, bytes: size } = heldTo(validateLoad);
  const schema = answer(problems, load?.schema ?? '');
  if (!load) {
    const unread = notChecked('it does not have the shape of a load test');
    return verified(path, 'load', { bytes, schema, arithmetic: unread, signer, source: unread });
  }
  const arithmetic = answer(
    withinTimeForSize(path, size, () => loadProblems(load)),
    `the requests are possible, and every percentile${load.analysis.capacity ? ', verdict and the capacity follow' : ' and verdict follows'} from them`,
  );
  const { id } = load.record.identity.runtime;
  const plugins = isPluginId(id) && {
    plugins: notChecked(`token counts and settings are as ${id} stated them`),
  };
  const source = notChecked('give the private run with --source');
  return { ...verified(path, 'load', { bytes, schema, arithmetic, signer, source, ...plugins }), load };
}

export async function verifyLoadFolder(folder: string, checkSigner: SignerCheck): Promise<Verified> {
  const sealed = await openSealedFolder(folder, [LOAD_FILE]);
  const seal = { bytes: bytesAnswer(sealed), signer: await checkSigner(sealed) };
  const result = verifyLoadFile(folder, (validator) => documentIn(sealed, LOAD_FILE, validator), seal);
  return { ...result, sealDigest: sealed.seal.digest };
}
