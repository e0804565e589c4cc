import { expect, test } from 'vitest';
import { generateWithLogits, instructionSets, relativeError } from '../support/engine.ts';
import { CHECKPOINTS, converted, PROMPT } from './models.ts';

const ISAS = await instructionSets();

// In each layer, floats differ from transformers by the 16 bits of the KV cache. MXFP4 experts take activations of 8 bits.
// With these weights Gemma's scores are large, and so is what rounding does to them.
const toleranceOf = (name) => (name.endsWith('mxfp4') ? 0.01 : name.startsWith('gemma') ? 0.002 : 0.0005);

test.each(Object.keys(CHECKPOINTS))(
  'a converted %s has the logits of transformers, on every instruction set',
  async (name) => {
    const { config, logits: reference } = CHECKPOINTS[name];
    const model = await converted(name);
    for (const isa of ISAS) {
      const { logits } = await generateWithLogits({ model, 'tokens-file': PROMPT, isa });
      for (const [position, expected] of Object.entries(reference)) {
        const error = relativeError(logits[position], expected);
        expect(error, `${isa} at ${position}`).toBeLessThan(toleranceOf(name) * config.num_hidden_layers);
      }
    }
  },
);
