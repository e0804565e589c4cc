import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readGguf } from '../../lab/models/gguf/read.ts';
import { synthesizeModel } from '../../lab/models/synth/synthesize.ts';
import { converted } from '../native/architectures/models.ts';
import { CHECKPOINTS, compareArchitectures, SHAPES } from '../real/engine/architectures.ts';
import { compareWithLlamaCpp, importanceFlags, quantized } from '../real/engine/llama-cpp.ts';
import { scratchFolder } from '../support/scratch.ts';

compareArchitectures('llama1', CHECKPOINTS, [...SHAPES, ['qwen4exp-tiny', 'IQ3_S', 'IQ3_S']]);

// Where the indexer drops blocks, the engines part at one position of this passage, which triples the mean.
test.each([
  [256, 0.002],
  [96, 0.005],
])("a converted qwen4exp that sees %d positions gives llama.cpp's distributions", async (indexer_budget, limit) => {
  const model = await converted('qwen4exp', 'F32', { config: { indexer_budget } });
  const { distance } = await compareWithLlamaCpp(model, { context: 192, chunks: 1, version: 'llama1' });
  expect(distance).toBeLessThan(limit);
});

const { path: source } = await synthesizeModel({ shape: 'tiny', quant: 'F16', out: join(scratchFolder(), 'm.gguf') });
const importance = await importanceFlags(source);

// These are slow to make, and the llama.cpp of the other suites is too old for Q2_0.
test.each([...['IQ2_XXS', 'IQ2_XS', 'IQ3_XXS', 'IQ3_S', 'Q2_0'].map((type) => [type, type]), ['IQ2_M', 'IQ2_S']])(
  "llama-quantize's %s, which holds %s, gives llama.cpp's distributions",
  async (recipe, type) => {
    const model = await quantized(source, recipe, importance, 'llama1');
    expect((await readGguf(model)).tensors.map((tensor) => tensor.type)).toContain(type);
    const { distance } = await compareWithLlamaCpp(model, { context: 64, chunks: 2, version: 'llama1' });
    expect(distance).toBeLessThan(0.04);
  },
);
