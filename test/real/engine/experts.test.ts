import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { synthesizeModel } from '../../../lab/models/synth/synthesize.ts';
import { checkpointFiles, convert } from '../../models/support/checkpoint.ts';
import { generateWithLogits } from '../../native/support/engine.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { compareWithLlamaCpp, quantized } from './llama-cpp.ts';

const SHORT = { context: 64, chunks: 2 };
const { path: source } = await synthesizeModel({
  shape: 'moe-tiny',
  quant: 'F16',
  out: join(scratchFolder(), 'm.gguf'),
});

test.each(['qwen2moe', 'qwen3moe'])("a converted %s gives llama.cpp's distributions", async (name) => {
  const { distance } = await compareWithLlamaCpp((await convert(checkpointFiles(name))).path, SHORT);
  expect(distance).toBeLessThan(0.0002);
});

test("llama-quantize's mixed types give llama.cpp's distributions, and stream from a split file", async () => {
  const model = await quantized(source, 'Q4_K_M');
  const { distance } = await compareWithLlamaCpp(model, SHORT);
  const { distance: toOtherWeights } = await compareWithLlamaCpp(model, { ...SHORT, peerModel: source });
  // Rounding activations differently sends a few tokens to other experts, so the engines cannot agree closely.
  expect(distance).toBeLessThan(toOtherWeights / 2);

  const stem = join(scratchFolder(), 'part');
  await execa(realProgram('llama', 'llama-gguf-split'), ['--split-max-tensors', '23', model, stem]);
  const flags = { 'n-prompt': 9, 'n-gen': 4 };
  const streamed = await generateWithLogits({ ...flags, model: `${stem}-00001-of-00003.gguf`, 'arena-mb': 1 });
  expect(streamed.stderr).toContain('in 2 size classes');
  expect(streamed.bytes.equals((await generateWithLogits({ ...flags, model })).bytes)).toBe(true);
});
