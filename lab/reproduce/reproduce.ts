import { LabError } from '../base/errors.ts';
import type { MeasureOptions } from '../measure/locked-host.ts';
import { planRun } from '../measure/plan/run-plan.ts';
import { type MeasuredRun, runWorkload } from '../measure/run.ts';
import { describeRecipe } from '../models/recipe/describe.ts';
import type { Settings } from '../record/generated/settings.ts';
import { openRuntime } from '../runtimes/registry.ts';
import type { OpenRuntime } from '../runtimes/runtime.ts';
import { inTemporaryFolder } from '../seal/temporary.ts';
import { type Difference, differencesBetween, type MetricPair, metricPairs } from './contrast.ts';
import { Missing, type Original, openOriginal } from './original.ts';
import { type Choices, findRuntime } from './runtime.ts';
import { settingCaveats, settingsOf } from './settings.ts';
import { findWorkload } from './workload.ts';

export interface ReproduceOptions extends Choices, Omit<MeasureOptions, 'resume'> {
  /** The workload's file, where it is neither bundled nor published. It must have the extract's digest. */
  workload?: string;
  /** Measure though the weights have another digest than the original's. */
  allowOtherWeights?: boolean;
}

export interface ReproductionPlan {
  original: Original;
  workload: { id: string; version: string; origin: 'bundled' | 'published' | 'given' };
  weights: { description: string; fetches: boolean };
  settings: Settings;
  /** Where the reproduction cannot be, or cannot be known to be, the same measurement. */
  caveats: string[];
}

export interface Reproduction extends ReproductionPlan {
  result: MeasuredRun;
  metrics: MetricPair[];
  differences: Difference[];
}

async function planIn(
  scratch: string,
  path: string,
  options: ReproduceOptions,
): Promise<{ plan: ReproductionPlan; reference: string }> {
  const original = await openOriginal(path, { signal: options.signal });
  const found = await findWorkload(original, options.workload, scratch);
  const runtime = await findRuntime(original, options);
  if (found instanceof Missing || Array.isArray(runtime)) {
    const missing = [found, runtime].flat().filter((own) => own instanceof Missing);
    const list = missing.map((own) => own.asListItem());
    throw new LabError('bad_usage', `${path} cannot be reproduced as it is:`, list.join('\n'));
  }
  const { reference, origin, limit, workload } = found;
  const settings = { ...runtime.settings, ...settingsOf(original, workload), limit };
  const [cell] = (await planRun(reference, settings)).cells;
  const { id, version } = original.extract.workload;
  const { description, fetches } = runtime.weights;
  const caveats = [...runtime.caveats, ...settingCaveats(original, cell)];
  const plan = { original, workload: { id, version, origin }, weights: { description, fetches }, settings, caveats };
  return { plan, reference };
}

/** What `reproduce` would run and fetch. It contacts nothing, and throws with all that is missing. */
export function planReproduction(path: string, options: ReproduceOptions = {}): Promise<ReproductionPlan> {
  return inTemporaryFolder(async (scratch) => (await planIn(scratch, path, options)).plan);
}

/** Refuses other weights than the original's once the runtime has opened, since only then is their digest known. */
function onlyWithWeightsOf({ extract, detail }: Original, open: OpenRuntime): OpenRuntime {
  return async (options) => {
    const runtime = await open(options);
    const { model } = runtime.identity;
    const { draft } = runtime.identity.runtime;
    const other = [
      { flag: '--model', digest: model.digest, wanted: extract.artifact_digest },
      { flag: '--mtp-gguf', digest: draft?.layer_digest, wanted: detail?.record.identity.runtime.draft?.layer_digest },
    ].find(({ digest, wanted }) => digest && wanted && digest !== wanted);
    if (!other) return runtime;
    await runtime.close();
    const recipe = detail?.record.identity.model.recipe;
    const recipes =
      recipe && model.recipe && other.flag === '--model'
        ? ` The original was made by ${describeRecipe(recipe)}, and these by ${describeRecipe(model.recipe)}.`
        : '';
    throw new LabError(
      'wrong_thing_measured',
      `These are other weights: their digest is ${other.digest}, and the original's is ${other.wanted}. Nothing was measured.${recipes}`,
      `Name the same weights with ${other.flag}, or give --allow-other-weights.`,
    );
  };
}

function weightsCaveats(before: string | null, after: string | null): string[] {
  if (before === null || after === null) {
    return [`The ${before === null ? 'original' : 'reproduction'} has no digest of its weights, so they may differ.`];
  }
  return before === after ? [] : ["These are not the original's weights, so this is no reproduction."];
}

/** Verifies an extract, measures the same workload and weights with the same settings, and contrasts the two. */
export function reproduce(path: string, options: ReproduceOptions = {}): Promise<Reproduction> {
  return inTemporaryFolder(async (scratch) => {
    const { plan, reference } = await planIn(scratch, path, options);
    const { original, weights, settings, caveats } = plan;
    const digest = original.extract.artifact_digest;
    if (weights.fetches) options.onProgress?.({ step: `Fetching ${weights.description}` });
    const openAny = options.openRuntime ?? openRuntime;
    const open = options.allowOtherWeights ? openAny : onlyWithWeightsOf(original, openAny);
    const result = await runWorkload(reference, settings, { ...options, openRuntime: open });
    return {
      ...plan,
      caveats: [...weightsCaveats(digest, result.extract.artifact_digest), ...caveats],
      result,
      metrics: metricPairs(original, result),
      differences: differencesBetween(original, result),
    };
  });
}
