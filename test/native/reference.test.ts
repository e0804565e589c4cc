import { describe, expect, test } from 'vitest';
import { generateWithLogits, instructionSets, relativeError } from './support/engine.ts';
import { fixture, PROMPT, SHAPES, seededModel, written } from './support/models.ts';

const REFERENCE = fixture('logits');
const ISAS = await instructionSets();

// Floats differ from transformers by the 16 bits of the KV cache, and Q8_0 by the 8 of weights and activations.
const TOLERANCES = { F32: 0.001, F16: 0.001, BF16: 0.001, Q8_0: 0.05 };

describe.each(Object.keys(SHAPES))('%s', (name) => {
  test.each(Object.keys(TOLERANCES))('has the logits of transformers at %s, on every instruction set', async (type) => {
    const model = await written(seededModel(SHAPES[name], type));
    for (const isa of ISAS) {
      const { logits } = await generateWithLogits({ model, 'tokens-file': PROMPT, isa });
      for (const [position, expected] of Object.entries(REFERENCE[name])) {
        expect(logits[position]).toHaveLength(expected.length);
        expect(relativeError(logits[position], expected), `${isa} at ${position}`).toBeLessThan(TOLERANCES[type]);
      }
    }
  });
});

test('the fastest instruction set is a vector one, and the last is the scalar reference', () => {
  expect(ISAS[0]).toMatch(/^(avx512-vnni|avx2|neon-dotprod)$/);
  expect(ISAS.at(-1)).toBe('scalar');
});
