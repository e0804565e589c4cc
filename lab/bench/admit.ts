import { LabError } from '../base/errors.ts';
import { isStartedPlainly, requireInstalled } from '../experiment/plan/obstacles.ts';
import type { ModelInfo } from '../models/inspect.ts';
import type { Settings } from '../record/generated/settings.ts';
import { adapterOf } from '../runtimes/registry.ts';
import { kindOf } from './plan.ts';

/** Finds a GGUF's header: by pulling the model for a real bench, and only among those at hand for a dry run. */
export type FindHeader = (model: string, quant: string | undefined) => Promise<ModelInfo | undefined>;

function requireLoadable(settings: Settings): void {
  const { runtime, model = '', quant } = settings;
  const refuse = (message: string, remedy: string): never => {
    throw new LabError('unsupported_model', message, remedy);
  };
  if (!isStartedPlainly(settings)) {
    if (quant)
      refuse(
        'A running server has its model in one quantisation.',
        'Leave --quant out, and give each of its names with --model.',
      );
  } else if (kindOf(model) === 'served') {
    refuse(
      `${runtime} cannot load a model that only a server knows by name.`,
      'Give a GGUF path, or ORG/REPO on Hugging Face.',
    );
  } else if (adapterOf(runtime)?.weights === 'checkpoint' && (quant || kindOf(model) === 'gguf')) {
    refuse(`${runtime} loads a checkpoint as it is, and no GGUF.`, 'Name a checkpoint, without --quant.');
  }
}

/** Throws if a combination cannot run the suite, and otherwise gives the header of its GGUF, if it has one. */
export async function admit(
  settings: Settings,
  context: number | undefined,
  findHeader: FindHeader,
): Promise<ModelInfo | undefined> {
  const { runtime, model = '', quant, depth = 0 } = settings;
  await requireInstalled(settings);
  requireLoadable(settings);
  if (!isStartedPlainly(settings) || adapterOf(runtime)?.weights !== 'gguf') return undefined;
  const header = await findHeader(model, quant);
  const trained = header?.contextLength ?? Infinity;
  // Runtimes cut a longer context down to that, each in a way of its own.
  if (context === undefined || context <= trained) return header;
  const deepest = trained - (context - depth);
  throw new LabError(
    'prompt_too_long',
    `The suite needs a context of ${context} tokens at this depth, and the model was trained for ${trained}.`,
    deepest >= 0 ? `Give a depth of up to ${deepest}.` : 'Measure it with aiglab run.',
  );
}
