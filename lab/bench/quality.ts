import { existsSync } from 'node:fs';
import { LabError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import type { Observed } from '../base/progress.ts';
import { isStartedPlainly } from '../experiment/plan/obstacles.ts';
import type { ExperimentPlan } from '../experiment/plan/plan.ts';
import { acquireHostLock } from '../host/lock.ts';
import { findModel, requireOneVocabulary } from '../quality/models.ts';
import type { ModelChoice, QualityOptions } from '../quality/options.ts';
import { measureQuality } from '../quality/quality.ts';
import { adapterOf } from '../runtimes/registry.ts';

/** One reference, and the files to hold against it. */
export interface Scoring {
  reference: ModelChoice;
  models: { name: string; choice: ModelChoice; cells: string[] }[];
}

export interface Scored {
  /** Public: one for each reference. */
  folders: string[];
  /** By model: why it has no quality. */
  errors: Record<string, string>;
}

/** A bare type, such as F16, means each model's own file of that type. */
const isType = (reference: string): boolean => /^(B?F\d+|[IT]?Q\d\w*)$/i.test(reference) && !existsSync(reference);

export function scoringsOf({ cells }: ExperimentPlan, reference: string | undefined): Scoring[] {
  if (reference === undefined) return [];
  const ofFiles = cells.filter(
    ({ settings }) => isStartedPlainly(settings) && adapterOf(settings.runtime)?.weights === 'gguf',
  );
  if (ofFiles.length === 0)
    throw new LabError(
      'bad_usage',
      'Quality is measured on GGUF files, and this bench loads none.',
      'Leave --reference out, or name the files with --model.',
    );
  const models = groupBy(ofFiles, ({ settings }) => JSON.stringify([settings.model, settings.quant])).map((own) => {
    const { model = '', quant } = own[0].settings;
    const name = [own[0].axes.model, own[0].axes.quant].filter(Boolean).join(' ');
    return { name, choice: { model, quant }, cells: own.map(({ id }) => id) };
  });
  if (!isType(reference)) return [{ reference, models }];
  return groupBy(models, ({ choice }) => choice.model).map((own) => ({
    reference: { model: own[0].choice.model, quant: reference },
    models: own,
  }));
}

/** A mistyped reference should be known before an hour of measuring, and its download should disturb nobody's. */
export async function fetchReferences(scorings: readonly Scoring[], observed: Observed): Promise<void> {
  if (scorings.length === 0) return;
  const lock = await acquireHostLock(observed);
  try {
    for (const { reference } of scorings) await findModel(reference, observed);
  } finally {
    await lock.release();
  }
}

/** Scores the files that were timed, once each for all runtimes. An error here costs none of the speeds. */
export async function scoreFiles(
  scorings: readonly Scoring[],
  completed: ReadonlySet<string>,
  options: Observed & Pick<QualityOptions, 'out' | 'threads' | 'publish'>,
): Promise<Scored> {
  const scored: Scored = { folders: [], errors: {} };
  function note(name: string, error: unknown): void {
    options.signal?.throwIfAborted();
    if (!(error instanceof LabError)) throw error;
    scored.errors[`Quality of ${name}`] = `${error.message} ${error.remedy}`;
  }
  for (const { reference, models } of scorings) {
    options.signal?.throwIfAborted();
    const alike: Scoring['models'] = [];
    for (const model of models.filter(({ cells }) => cells.some((id) => completed.has(id)))) {
      try {
        await requireOneVocabulary(await findModel(reference, options), [await findModel(model.choice, options)]);
        alike.push(model);
      } catch (error) {
        note(model.name, error);
      }
    }
    if (alike.length === 0) continue;
    try {
      scored.folders.push(
        (
          await measureQuality(
            alike.map(({ choice }) => choice),
            { ...options, reference },
          )
        ).folder,
      );
    } catch (error) {
      note(alike.map(({ name }) => name).join(', '), error);
    }
  }
  return scored;
}
