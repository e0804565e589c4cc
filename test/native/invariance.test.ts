import { describe, expect, test } from 'vitest';
import { generateWithLogits, instructionSets } from './support/engine.ts';
import { SHAPES, seededModel, written } from './support/models.ts';

const SETTINGS = [
  { threads: 2, chunk: 1 },
  { threads: 3, chunk: 7 },
  { threads: 5, chunk: 9, ctx: 1000 },
  { threads: 2, chunk: 200, spec: 4, 'suffix-draft': 1 },
  { threads: 1, chunk: 512, spec: 12, 'suffix-draft': 1 },
];

describe.each(await instructionSets())('on %s', (isa) => {
  test.each([
    ['llama', 'Q4_0'],
    ['qwen2', 'Q8_0'],
    ['qwen3', 'F16'],
    ['qwen35moe', 'Q8_0'],
    ['qwen4exp', 'Q8_0'],
  ])('%s at %s has the same logits, bit for bit, for any threads, chunk, context and drafts', async (name, type) => {
    // The output crosses from the second span of the KV cache into the third.
    const flags = { model: await written(seededModel(SHAPES[name], type)), 'n-prompt': 245, 'n-gen': 24, isa };
    const plain = await generateWithLogits({ ...flags, threads: 1 });
    for (const setting of SETTINGS) {
      const run = await generateWithLogits({ ...flags, ...setting });
      expect(run.bytes.equals(plain.bytes), JSON.stringify(setting)).toBe(true);
      expect(run.spec.drafted > 0).toBe('spec' in setting);
    }
  });
});
