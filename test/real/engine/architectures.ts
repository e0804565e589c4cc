import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readGguf } from '../../../lab/models/gguf/read.ts';
import { synthesizeModel } from '../../../lab/models/synth/synthesize.ts';
import { converted } from '../../native/architectures/models.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { compareWithLlamaCpp, quantized } from './llama-cpp.ts';

/** Registers the comparisons with one version of llama.cpp. Each shape comes with a recipe, and a type that it holds. */
export function compareArchitectures(version, checkpoints, shapes) {
  // Longer than every window.
  const settings = { context: 192, chunks: 1, version };

  test.each(checkpoints)("a converted %s gives llama.cpp's distributions", async (name) => {
    const { distance } = await compareWithLlamaCpp(await converted(name), settings);
    expect(distance).toBeLessThan(0.002);
  });

  test.each(shapes)("%s gives llama.cpp's distributions, also as %s", async (shape, recipe, type) => {
    const { path } = await synthesizeModel({ shape, quant: 'F32', out: join(scratchFolder(), 'm.gguf') });
    const plain = await compareWithLlamaCpp(path, settings);
    const model = await quantized(path, recipe, [], version);
    expect((await readGguf(model)).tensors.map((tensor) => tensor.type)).toContain(type);
    const { distance } = await compareWithLlamaCpp(model, settings);
    const { distance: toOtherWeights } = await compareWithLlamaCpp(model, { ...settings, peerModel: path });
    expect(plain.distance).toBeLessThan(0.005);
    expect(distance).toBeLessThan(toOtherWeights / 2);
  });
}

// gpt-oss without its MXFP4 is left out: its YaRN is not truncated, which llama.cpp cannot do.
export const CHECKPOINTS = ['qwen3-yarn', 'gemma2', 'gemma3', 'gemma4-small', 'gemma4-experts', 'gpt-oss-mxfp4'];
export const SHAPES = [
  ['gemma3-tiny', 'IQ3_S', 'IQ3_S'],
  ['gemma4-tiny', 'Q3_K_M', 'Q3_K'],
  ['gpt-oss-tiny', 'MXFP4_MOE', 'MXFP4'],
];
