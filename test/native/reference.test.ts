import { describe, expect, test } from 'vitest';
import { generateWithLogits, instructionSets, relativeError } from './support/engine.ts';
import { fixture, PROMPT, SHAPES, seededModel, written } from './support/models.ts';

const REFERENCE = fixture('logits');
const ISAS = await instructionSets();

// In each layer, floats differ from transformers by the 16 bits of the KV cache, and Q8_0 by the 8 of weights and
// activations.
const TOLERANCES = { F32: 0.0005, F16: 0.0005, BF16: 0.0005, Q8_0: 0.025 };

describe.each(Object.keys(SHAPES))('%s', (name) => {
  test.each(Object.keys(TOLERANCES))('has the logits of transformers at %s, on every instruction set', async (type) => {
    const model = await written(seededModel(SHAPES[name], type));
    const tolerance = TOLERANCES[type] * (SHAPES[name].layers ?? 2);
    for (const isa of ISAS) {
      const { logits } = await generateWithLogits({ model, 'tokens-file': PROMPT, isa });
      for (const [position, expected] of Object.entries(REFERENCE[name])) {
        expect(logits[position]).toHaveLength(expected.length);
        expect(relativeError(logits[position], expected), `${isa} at ${position}`).toBeLessThan(tolerance);
      }
    }
  });
});

test('the fastest instruction set is a vector one, and the last is the scalar reference', () => {
  expect(ISAS[0]).toMatch(/^(avx512-vnni|avx2|neon-i8mm|neon-dotprod)$/);
  expect(ISAS.at(-1)).toBe('scalar');
});
