import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { LabError } from '../../base/errors.ts';
import type { Observed } from '../../base/progress.ts';
import { seededRandom } from '../../base/random.ts';
import { parseWritableType } from '../gguf/quantize.ts';
import { uint32, type WrittenFile, writeGguf } from '../gguf/write.ts';
import { UNSCALED } from '../rope-scaling.ts';
import { tensorSlots } from '../tensor-slots.ts';
import { vocabularyMetadata } from '../tokenizer/vocabulary.ts';
import { transformerMetadata } from '../transformer.ts';
import { shapeNamed } from './shapes.ts';
import { syntheticVocabulary } from './vocabulary.ts';
import { randomWeights } from './weights.ts';

export const SYNTHETIC_KEY = 'aiglab.synthetic';
const MAX_SEED = 2 ** 32 - 1;

interface SynthesisOptions extends Observed {
  shape: string;
  quant?: string;
  seed?: number;
  out: string;
}

/** Writes a model of seeded random weights. One seed gives the same weights in every quantisation. */
export async function synthesizeModel(options: SynthesisOptions): Promise<WrittenFile & { seed: number }> {
  const { shape, seed = 42, out } = options;
  const model = shapeNamed(shape);
  const quant = parseWritableType(options.quant);
  if (!Number.isInteger(seed) || seed < 0 || seed > MAX_SEED) {
    throw new LabError('bad_usage', `${seed} is not a seed.`, `Give a whole number from 0 to ${MAX_SEED}.`);
  }
  if ((await stat(out).catch(() => undefined))?.isFile() === false) {
    throw new LabError(
      'bad_usage',
      `${out} exists and is not a plain file.`,
      'Give --out the name of the GGUF to write.',
    );
  }
  const { scaling = UNSCALED } = model;
  const random = seededRandom(seed);
  const metadata = {
    ...transformerMetadata(model, `synthetic-${shape}`, quant),
    ...scaling.metadata,
    'general.description': 'Synthetic: random weights, for measuring speed and memory only.',
    [SYNTHETIC_KEY]: true,
    'aiglab.seed': uint32(seed),
    ...vocabularyMetadata(syntheticVocabulary(model.vocabularySize, model.preTokenizer)),
  };
  const tensors = tensorSlots(model, quant).map((slot) => ({
    ...slot,
    data: () => randomWeights(slot, model, random),
  }));
  return { ...(await writeGguf(resolve(out), { metadata, tensors: [...scaling.tensors, ...tensors] }, options)), seed };
}
