import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readGguf } from '../../../lab/models/gguf/read.ts';
import { synthesizeModel } from '../../../lab/models/synth/synthesize.ts';
import { attempt, generateWithLogits } from '../../native/support/engine.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { compareWithLlamaCpp, quantized } from './llama-cpp.ts';

const { path: source } = await synthesizeModel({
  shape: 'tiny',
  quant: 'F16',
  out: join(scratchFolder(), 'tiny.gguf'),
});
const SHORT = { context: 64, chunks: 2 };
// Both engines round activations to 8 bits, each in its own way. That alone makes a distance of 0.02 on this model.
const CLOSE = 0.04;

test.each([
  ...['F32', 'F16', 'BF16', 'Q4_0', 'Q4_1', 'Q5_0', 'Q5_1', 'Q8_0', 'Q2_K', 'Q6_K', 'IQ4_NL', 'IQ4_XS'].map((type) => [
    type,
    type,
  ]),
  ...['Q3_K', 'Q4_K', 'Q5_K'].map((type) => [`${type}_M`, type]),
])("llama-quantize's %s, which holds %s, gives llama.cpp's distributions", async (recipe, type) => {
  const model = await quantized(source, recipe);
  expect((await readGguf(model)).tensors.map((tensor) => tensor.type)).toContain(type);
  const { distance } = await compareWithLlamaCpp(model, SHORT);
  expect(distance).toBeLessThan(CLOSE);
});

test('the comparison tells two quantisations of one model apart', async () => {
  const { distance } = await compareWithLlamaCpp(await quantized(source, 'Q4_0'), { ...SHORT, peerModel: source });
  expect(distance).toBeGreaterThan(4 * CLOSE);
});

test("llama-gguf-split's parts give the logits of the whole", async () => {
  const stem = join(scratchFolder(), 'part');
  await execa(realProgram('llama', 'llama-gguf-split'), ['--split-max-tensors', '8', source, stem]);
  const logitsOf = async (model) => (await generateWithLogits({ model, 'n-prompt': 9 })).bytes;
  expect((await logitsOf(`${stem}-00001-of-00003.gguf`)).equals(await logitsOf(source))).toBe(true);
});

test('a type that the engine lacks is refused by name', async () => {
  const refusal = await attempt({ model: await quantized(source, 'TQ2_0'), 'n-prompt': 1, 'n-gen': 1 });
  expect(refusal).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/TQ2_0.*--runtime llama-server/) });
});
