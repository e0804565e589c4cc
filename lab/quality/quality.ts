import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { analyseQuality } from '../analysis/quality/figures.ts';
import { qualityNotes } from '../analysis/quality/notes.ts';
import { LabError, requireCount } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { slug, timeSlug } from '../base/slug.ts';
import { prepareExtractsFolder } from '../files/output-folders.ts';
import { describeViolation, violationsOf } from '../files/schema.ts';
import { sha256 } from '../files/sha256.ts';
import { keepAwake } from '../host/awake.ts';
import { describeHarness } from '../host/harness.ts';
import { acquireHostLock } from '../host/lock.ts';
import { realSystem } from '../host/system.ts';
import { publicModel } from '../record/allowlist/identity.ts';
import { nameFilter, privateWords } from '../record/allowlist/names.ts';
import { QUALITY_FILE } from '../record/file-names.ts';
import type { ModelIdentity, Quality, QualityRecord } from '../record/generated/quality.ts';
import validateQuality from '../record/generated/quality.validate.js';
import { writeSealedFolder } from '../seal/seal.ts';
import { codecOf, findModel, type Model, requireOneVocabulary } from './models.ts';
import type { ModelChoice, QualityOptions, QualityResult } from './options.ts';
import { type CandidateSums, scoreModels } from './score.ts';
import { bundledText, ownText, type Text } from './text.ts';
import { LEAST_CONTEXT, windowsOf } from './windows.ts';

const DEFAULT_TOKENS = 16_384;

/** What a reproduction adds to the options. */
interface Rerun {
  corpus?: string;
  /** Sees the reference and the candidates before anything is scored. */
  check?(models: readonly Model[]): void;
}

function checkRequest(models: readonly ModelChoice[], options: QualityOptions): void {
  const isChoice = (own: ModelChoice): boolean => typeof (typeof own === 'string' ? own : own?.model) === 'string';
  if (!Array.isArray(models) || models.length === 0 || !models.every(isChoice))
    throw new LabError('bad_usage', 'No list of models is given.', "Give one or more, such as ['model-Q4_0.gguf'].");
  if (!isChoice(options.reference))
    throw new LabError('bad_usage', 'No reference is given.', 'Name the unquantised weights, such as ORG/REPO:F16.');
  if (models.length > LIMITS.qualityModels)
    throw new LabError('bad_usage', `One result holds at most ${LIMITS.qualityModels} models.`, 'Score them in turns.');
  requireCount('--context', options.context, LEAST_CONTEXT, LIMITS.promptTokens);
  requireCount('--tokens', options.tokens, LEAST_CONTEXT, LIMITS.qualityTokens);
  requireCount('--threads', options.threads, 1, 1024);
}

function longestContextOf(models: readonly Model[], asked: number | undefined): number {
  const short = models.find(({ info }) => (info.contextLength ?? Infinity) < (asked ?? LEAST_CONTEXT));
  if (!short) return Math.min(...models.map(({ info }) => info.contextLength ?? Infinity));
  const message = `${short.name} has a context of only ${short.info.contextLength} tokens.`;
  throw new LabError('bad_usage', message, 'Give a --context that every model has.');
}

async function observe(
  text: Text,
  choices: readonly ModelChoice[],
  options: QualityOptions,
  { check }: Rerun,
): Promise<QualityRecord> {
  const { context, tokens: limit = DEFAULT_TOKENS, threads, signal, onProgress } = options;
  const startedAt = new Date().toISOString();
  const reference = await findModel(options.reference, { signal, onProgress });
  const candidates: Model[] = [];
  for (const choice of choices) candidates.push(await findModel(choice, { signal, onProgress }));
  check?.([reference, ...candidates]);
  await requireOneVocabulary(reference, candidates);
  const longestContext = longestContextOf([reference, ...candidates], context);
  const windows = windowsOf(text, await codecOf(reference), { context, longestContext, limit });
  // A folder that cannot be written must show before the long part.
  await prepareExtractsFolder(options.out ?? '.');
  const scored = await scoreModels(reference, candidates, windows, { threads, signal, onProgress });

  const names = nameFilter(privateWords());
  const publish = options.publish?.includes('model') ? ['model'] : [];
  const published = ({ identity }: Model): ModelIdentity => publicModel(identity, names, { publish });
  const { version, digest, compiler, backend, kv_type } = scored.engine;
  return {
    started_at: startedAt,
    harness: await describeHarness(realSystem),
    engine: { version, digest, compiler: names.text(compiler), backend, kv_type },
    text: {
      corpus: text.corpus,
      digest: text.digest,
      form: 'running' in text ? 'running' : 'documents',
      context: windows.context,
      token_limit: limit,
      is_whole: windows.isWhole,
      tokens_digest: `sha256:${sha256(JSON.stringify(windows.units.flatMap((unit) => unit.windows)))}`,
    },
    documents: windows.units.map(({ id, kind, tokens }) => ({ id, kind, tokens })),
    reference: { model: published(reference), surprisal: scored.surprisal },
    candidates: candidates.map((own, at) => ({ model: published(own), ...(scored.candidates[at] as CandidateSums) })),
  };
}

/** Sorts by time among the runs, and says what was scored, from public names alone. */
function idOf({ started_at, reference: { model } }: QualityRecord): string {
  const name = slug((model.name ?? model.ref ?? '').slice(0, 32));
  return [timeSlug(started_at), name, 'quality', randomBytes(4).toString('hex')].filter(Boolean).join('-');
}

/** Scores each model against the reference, and publishes the result as `<out>/extracts/<id>/quality.json`. */
export async function measureQuality(
  models: readonly ModelChoice[],
  options: QualityOptions,
  rerun: Rerun = {},
): Promise<QualityResult> {
  checkRequest(models, options);
  const text = await (options.text === undefined ? bundledText(rerun.corpus) : ownText(options.text));
  // Nothing here is timed, but it takes every core from a measurement that is.
  const lock = await acquireHostLock(options);
  const awake = keepAwake();
  try {
    const record = await observe(text, models, options, rerun);
    const quality: Quality = { schema: 'aiglab.quality/1', id: idOf(record), record, analysis: analyseQuality(record) };
    const [violation] = violationsOf(validateQuality, quality);
    if (violation) {
      const message = `The scores are beyond those of any working model: ${describeViolation(violation)}.`;
      throw new LabError('bad_model', message, 'Check that the files are whole, and of the same model.');
    }
    const folder = join(options.out ?? '.', 'extracts', quality.id);
    await writeSealedFolder(folder, { [QUALITY_FILE]: quality });
    return { quality, folder, notes: qualityNotes(quality) };
  } finally {
    await awake.release().finally(lock.release);
  }
}
