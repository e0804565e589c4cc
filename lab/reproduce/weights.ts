import { listCachedModels } from '../models/cache.ts';
import { HubClient } from '../models/hub/client.ts';
import { findCheckpoint } from '../models/hub/pull-checkpoint.ts';
import { isSafeName } from '../models/hub/reference.ts';
import { describeRecipe } from '../models/recipe/describe.ts';
import type { ModelIdentity, ModelSource } from '../record/generated/identity.ts';
import type { Settings } from '../record/generated/settings.ts';
import { adapterOf } from '../runtimes/registry.ts';
import { Missing, type Original } from './original.ts';

export interface FoundWeights {
  settings: Pick<Settings, 'model' | 'quant'>;
  /** Where they come from, for the user to read. */
  description: string;
  fetches: boolean;
}

/** What a result says of its weights. */
interface Wanted extends Pick<ModelIdentity, 'name' | 'quantization' | 'digest' | 'source' | 'recipe' | 'synthetic'> {
  size_gb: number | null;
}

const REPOSITORY = /^\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/;
const REVISION = /^\w[\w.-]{0,99}$/;
const GGUF_FILE = /^\w[\w.+/-]{0,250}\.gguf$/i;

/**
 * A reference that can only be read as a name on the user's own hub, never as a path or another address. Undefined
 * if any part is more than a plain name.
 */
function hubSettings(source: ModelSource, { quantization, recipe }: Wanted): FoundWeights['settings'] | undefined {
  const { repository, revision, file } = source;
  const isPlain =
    REPOSITORY.test(repository) &&
    REVISION.test(revision) &&
    (file === null || (GGUF_FILE.test(file) && isSafeName(file)));
  if (!isPlain) return undefined;
  const quant = /^\w{1,16}$/.exec(quantization ?? '')?.[0];
  if (file !== null) return { model: `hf://${repository}/resolve/${revision}/${file}`, ...(recipe && { quant }) };
  return { model: `hf://${repository}@${revision}`, quant };
}

function describeSource({ repository, revision, file, converted }: ModelSource): string {
  return `${repository}${file ? `, file ${file}` : ''}, at revision ${revision}${converted ? ', converted to GGUF here' : ''}`;
}

/** A bare extract names no source, and a server's reference to a model could be any name. */
function sourceOf({ extract, detail }: Original): ModelSource | null {
  if (detail) return detail.record.identity.model.source;
  const repository = adapterOf(extract.runtime.id)?.namesModelByRepository ? extract.model.runtime_ref : null;
  return repository === null ? null : { repository, revision: 'main', file: null, converted: false };
}

async function hubHost(): Promise<string> {
  const client = new HubClient();
  await client.close();
  return client.host;
}

export function findWeights(original: Original): Promise<FoundWeights | Missing> {
  const { artifact_digest: digest, model } = original.extract;
  const { recipe, synthetic = null } = original.detail?.record.identity.model ?? {};
  const [name, size_gb] = [model.name ?? model.runtime_ref, model.artifact_size_gb];
  return findWeightsOf({
    name,
    quantization: model.quantization,
    digest,
    source: sourceOf(original),
    recipe,
    synthetic,
    size_gb,
  });
}

/** Weights with that digest in the cache, or else the way to fetch them. Nothing is fetched yet. */
export async function findWeightsOf(model: Wanted): Promise<FoundWeights | Missing> {
  const { digest, source, recipe } = model;
  const cached = (await listCachedModels()).find(({ recordedSha256 }) => `sha256:${recordedSha256}` === digest);
  // No name on the hub stands for the author's importance matrix.
  const fromHub = source && !recipe?.imatrix_digest && hubSettings(source, model);
  if (cached) {
    // By its name on the hub, the new extract says where its weights come from too. A recipe's file says so by its path.
    const isSameSource = JSON.stringify(cached.source) === JSON.stringify(source);
    const settings = (isSameSource && !cached.recipe && fromHub) || { model: cached.path };
    return { settings, description: `${cached.path}, found in the cache by its digest`, fetches: false };
  }
  if (source && fromHub && digest) {
    const folder =
      source.file === null && !source.converted && (await findCheckpoint(source.repository, source.revision));
    if (folder) return { settings: fromHub, description: `${folder}, found in the cache`, fetches: false };
    const size = model.size_gb ? ` (${model.size_gb} GB, as the extract says)` : '';
    return {
      settings: fromHub,
      description: `${describeSource(source)}${size}, from ${await hubHost()}${recipe ? `, to be made as the original was: ${describeRecipe(recipe)}` : ''}`,
      fetches: true,
    };
  }
  const name = [model.name ?? 'an unnamed model', model.quantization].filter(Boolean).join(' ');
  if (recipe) {
    const flags = `--quant TYPE${recipe.imatrix_digest ? ' --imatrix FILE' : ''}`;
    const input = source ? ` That file is from ${describeSource(source)}.` : '';
    return new Missing(
      `The weights of ${name} (${digest}) are not in the cache. They were made by ${describeRecipe(recipe)}.${input}`,
      `Make them with "aiglab model pull INPUT ${flags}", or name the file with --model.`,
    );
  }
  const why = digest ? `(${digest}) are not in the cache, and it names no source on the hub` : 'have no digest in it';
  const synthetic = model.synthetic ? ' aiglab model synth makes synthetic ones.' : '';
  return new Missing(`The weights of ${name} ${why}.`, `Name the file with --model.${synthetic}`);
}
