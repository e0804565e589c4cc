// Scores again what a quality result describes. Scoring has no timing noise, so this rerun earns a verdict.

import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { unreadable } from '../files/text.ts';
import { digestArtifact } from '../models/digest.ts';
import { shardNames } from '../models/gguf/shards.ts';
import type { Model } from '../quality/models.ts';
import type { QualityResult } from '../quality/options.ts';
import { measureQuality } from '../quality/quality.ts';
import { ownText } from '../quality/text.ts';
import type { Estimate, ModelIdentity, Quality, QualityFigures } from '../record/generated/quality.ts';
import { openResults, requireVerified } from '../review/review.ts';
import { Missing } from './original.ts';
import { type FoundWeights, findWeightsOf } from './weights.ts';

/** How far another instruction set's rounding may move a figure. A short text's interval may allow more. */
const TOLERANCES = { kl: 0.1, same_top: 0.02, perplexity: 0.02 };

export interface QualityChoices extends Observed {
  /** A GGUF, or a folder of them, in which weights are looked for by their digests. */
  model?: string;
  text?: string;
  out?: string;
}

export interface QualityPlan {
  original: Quality;
  /** The reference, and then the candidates. */
  weights: FoundWeights[];
}

export type Agreement = 'identical' | 'agrees' | 'differs';

export interface QualityReproduction extends QualityPlan {
  result: QualityResult;
  /** For each candidate. */
  agreements: Agreement[];
  caveats: string[];
}

/** The quality result at `path`, verified. Undefined if there is an extract, which is then what is meant, or none. */
export async function qualityAt(path: string, options: Observed): Promise<Quality | undefined> {
  const found: Quality[] = [];
  for await (const opened of openResults([path], { signal: options.signal })) {
    const { extract, quality } = requireVerified(opened);
    if (extract) return undefined;
    if (quality) found.push(quality);
  }
  if (found.length < 2) return found[0];
  throw new LabError('bad_usage', `${path} holds several quality results.`, 'Name the folder of one.');
}

function modelsOf({ record }: Quality): ModelIdentity[] {
  return [record.reference, ...record.candidates].map(({ model }) => model);
}

/** The user's files by their digests. Only those of a wanted size are read. */
async function givenFiles(
  wanted: ModelIdentity[],
  { model, ...observed }: QualityChoices,
): Promise<Map<string | null, string>> {
  const files = new Map<string | null, string>();
  if (model === undefined) return files;
  const isFolder = (await stat(model).catch((error) => Promise.reject(unreadable(model, error)))).isDirectory();
  const paths = isFolder
    ? (await readdir(model)).filter((name) => /\.gguf$/i.test(name)).map((name) => join(model, name))
    : [model];
  for (const path of paths) {
    const parts = await Promise.all(shardNames(path).map((part) => stat(part).catch(() => ({ size: 0 }))));
    const size = parts.reduce((sum, part) => sum + part.size, 0);
    if (wanted.some(({ size_bytes }) => size_bytes === size))
      files.set(`sha256:${(await digestArtifact(path, observed)).sha256}`, path);
  }
  return files;
}

async function missingText({ record: { text } }: Quality, given: string | undefined): Promise<Missing | undefined> {
  if (text.corpus !== null) {
    return given === undefined ? undefined : new Missing(`It is of the corpus ${text.corpus}.`, 'Leave --text out.');
  }
  const digest = given === undefined ? undefined : (await ownText(given)).digest;
  if (digest === text.digest) return undefined;
  const what = `It is of its author's own text (${text.digest})${digest ? `, and ${given} is ${digest}` : ''}.`;
  return new Missing(what, 'Ask its author for the file, and name it with --text.');
}

/** What would be scored and fetched. It contacts nothing, and throws with all that is missing. */
export async function planQuality(original: Quality, choices: QualityChoices): Promise<QualityPlan> {
  const models = modelsOf(original);
  const given = await givenFiles(models, choices);
  const weights = await Promise.all(
    models.map((model) => {
      const path = given.get(model.digest);
      if (path !== undefined) return { settings: { model: path }, description: `${path}, as given`, fetches: false };
      return findWeightsOf({ ...model, size_gb: model.size_bytes && Number((model.size_bytes / 1e9).toFixed(2)) });
    }),
  );
  const missing = [await missingText(original, choices.text), ...weights].filter((own) => own instanceof Missing);
  if (missing.length === 0) return { original, weights: weights as FoundWeights[] };
  const list = new Set(missing.map((own) => own.asListItem()));
  if (weights.some((own) => own instanceof Missing)) list.add('For several files, give --model their folder.');
  throw new LabError('bad_usage', `${original.id} cannot be reproduced as it is:`, [...list].join('\n'));
}

function requireSameWeights(original: Quality, found: readonly Model[]): void {
  for (const [at, { digest }] of modelsOf(original).entries()) {
    const own = found[at];
    if (own?.identity.digest === digest) continue;
    throw new LabError(
      'wrong_thing_measured',
      `${own?.name} has the digest ${own?.identity.digest}, and the original's is ${digest}. Nothing was scored.`,
      "Get the author's file, and name it or its folder with --model.",
    );
  }
}

/** Only the rerun's intervals count, since the original's author could have widened their own. */
function agreementOf(stated: QualityFigures, found: QualityFigures): Agreement {
  if (JSON.stringify(stated) === JSON.stringify(found)) return 'identical';
  const fits = (value: number, { mean, low, high }: Estimate, tolerance: number): boolean =>
    Math.abs(value - mean) <= tolerance * mean || (value >= (low ?? mean) && value <= (high ?? mean));
  const { kl, same_top, same_top_interval, perplexity, perplexity_ratio } = found;
  const agrees =
    fits(stated.kl.mean, kl, TOLERANCES.kl) &&
    fits(stated.kl.p99 ?? 0, { mean: kl.p99 ?? 0, low: null, high: null, ...kl.p99_interval }, TOLERANCES.kl) &&
    fits(stated.same_top, { mean: same_top, low: null, high: null, ...same_top_interval }, TOLERANCES.same_top) &&
    fits(stated.perplexity_ratio.mean, perplexity_ratio, TOLERANCES.perplexity) &&
    fits((stated.perplexity / perplexity) * perplexity_ratio.mean, perplexity_ratio, TOLERANCES.perplexity);
  return agrees ? 'agrees' : 'differs';
}

export async function reproduceQuality(original: Quality, choices: QualityChoices): Promise<QualityReproduction> {
  const plan = await planQuality(original, choices);
  const { text, out, signal, onProgress } = choices;
  const [reference = '', ...models] = plan.weights.map(({ settings: { model = '', quant } }) => ({ model, quant }));
  const { corpus, context, token_limit: tokens, tokens_digest } = original.record.text;
  const result = await measureQuality(
    models,
    { reference, text, context, tokens, out, signal, onProgress },
    { corpus: corpus ?? undefined, check: (found) => requireSameWeights(original, found) },
  );
  const { record, analysis } = result.quality;
  const engines = [original.record, record].map(({ engine }) => `${engine.version} (${engine.backend})`);
  return {
    ...plan,
    result,
    agreements: analysis.results.map((found, at) =>
      agreementOf(original.analysis.results[at] as QualityFigures, found),
    ),
    caveats: [
      engines[0] !== engines[1] && `The engine was ${engines[0]} and is ${engines[1]}, which may round otherwise.`,
      record.text.tokens_digest !== tokens_digest && 'The text gives other tokens here than the original states.',
    ].filter((caveat) => caveat !== false),
  };
}
