import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { loadChatCodec } from '../models/chat.ts';
import { readGguf } from '../models/gguf/read.ts';
import { inspectModel, type ModelInfo } from '../models/inspect.ts';
import { type ModelFile, resolveModel } from '../models/resolve.ts';
import { readVocabulary } from '../models/tokenizer/read.ts';
import { TOKEN_TYPE } from '../models/tokenizer/vocabulary.ts';
import type { ModelIdentity } from '../record/generated/identity.ts';
import { checkWeights, identityOfWeights } from '../runtimes/weights.ts';
import type { ModelChoice } from './options.ts';
import type { Codec } from './windows.ts';

export interface Model {
  /** As the user gave it. It may be a path, so it is private. */
  name: string;
  file: ModelFile;
  info: ModelInfo;
  identity: ModelIdentity;
}

export async function findModel(choice: ModelChoice, observed: Observed): Promise<Model> {
  const { model, quant } = typeof choice === 'string' ? { model: choice, quant: undefined } : choice;
  const file = await resolveModel(model, { ...observed, quant });
  const info = await inspectModel(file.path);
  const found = { name: quant ? `${model}:${quant}` : model, file, info, identity: identityOfWeights(file, info) };
  await requireUnchanged(found);
  return found;
}

/** Figures are joined to speed by the digest, so they must be of the very bytes that have it. */
export async function requireUnchanged({ name, file }: Model): Promise<void> {
  const code = await checkWeights(file);
  if (code === 'weights_changed')
    throw new LabError('changed_midway', `${name} changed while it was in use.`, 'Score it again.');
  if (code !== 'passed')
    throw new LabError('digest_mismatch', `${name} was changed in the cache.`, '"aiglab model pull" repairs it.');
}

async function tokensOf({ file }: Model): Promise<{ tokens: readonly string[]; types: readonly number[] }> {
  const { metadata } = await readGguf(file.path);
  return {
    tokens: metadata.strings('tokenizer.ggml.tokens') ?? [],
    types: metadata.numbers('tokenizer.ggml.token_type') ?? [],
  };
}

/** Two distributions can be compared only if each id means the same in both. Equal sizes do not show that. */
export async function requireOneVocabulary(reference: Model, candidates: readonly Model[]): Promise<void> {
  const wanted = await tokensOf(reference);
  for (const candidate of candidates) {
    const { tokens, types } = await tokensOf(candidate);
    // Converters name the ids that only pad the matrix as they like.
    const isPadding = (id: number): boolean => [types[id], wanted.types[id]].includes(TOKEN_TYPE.unused);
    const id = tokens.findIndex((token, at) => token !== wanted.tokens[at] && !isPadding(at));
    if (id < 0 && tokens.length === wanted.tokens.length) continue;
    const difference =
      tokens.length === wanted.tokens.length
        ? `token ${id} is ${JSON.stringify(tokens[id])}, and not ${JSON.stringify(wanted.tokens[id])}`
        : `it has ${tokens.length} tokens, and not ${wanted.tokens.length}`;
    throw new LabError(
      'bad_usage',
      `${candidate.name} has another vocabulary than the reference ${reference.name}: ${difference}.`,
      'Choose a reference with the same vocabulary, such as the F16 file of the same model.',
    );
  }
}

export async function codecOf({ file: { path } }: Model): Promise<Codec> {
  const { addBos, bos, chatTemplate } = readVocabulary((await readGguf(path)).metadata, path);
  const opening = addBos && bos !== undefined ? [bos] : [];
  return { ...(await loadChatCodec(path)), opening, hasTemplate: chatTemplate !== undefined };
}
