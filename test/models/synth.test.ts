import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { synthCommand } from '../../lab/cli/commands/model.ts';
import { loadChatCodec } from '../../lab/models/chat.ts';
import { elementCount } from '../../lab/models/gguf/tensor-types.ts';
import { SHAPES } from '../../lab/models/synth/shapes.ts';
import { synthesizeModel } from '../../lab/models/synth/synthesize.ts';
import { tensorSlots } from '../../lab/models/tensor-slots.ts';
import { scratchFolder } from '../support/scratch.ts';

const tiny = (options = {}) => synthesizeModel({ shape: 'tiny', out: join(scratchFolder(), 'm.gguf'), ...options });

test('the seed decides the file', async () => {
  const [first, again, other] = await Promise.all([tiny(), tiny({ seed: 42 }), tiny({ seed: 43 })]);
  expect(again.sha256).toBe(first.sha256);
  expect(other.sha256).not.toBe(first.sha256);
});

test('the command says that the model is synthetic', async () => {
  const out = join(scratchFolder(), 'new', 'm.gguf');
  const { json, text } = await synthCommand(
    'tiny',
    { quant: 'q4_0', out },
    { signal: new AbortController().signal, onProgress() {} },
  );
  expect(json).toMatchObject({ path: out, synthetic: true, quantization: 'Q4_0', context_length: 8192, seed: 42 });
  expect(json).toHaveProperty('tensor_types', { F32: 5, Q4_0: 15, Q8_0: 1 });
  expect(text).toContain('synthetic (random weights)');
});

test.each([
  ['smollm2-135m', 134_515_008],
  ['qwen2.5-0.5b', 494_032_768],
])('%s has as many parameters as the real model', (shape, parameters) => {
  expect(tensorSlots(SHAPES[shape], 'Q8_0').reduce((sum, slot) => sum + elementCount(slot.shape), 0)).toBe(parameters);
});

test('the tokenizer encodes any text', async () => {
  const codec = await loadChatCodec((await tiny()).path);
  fc.assert(fc.property(fc.string({ unit: 'binary' }), (text) => codec.decode(codec.encode(text)) === text));
});

test.each([{ shape: 'constructor' }, { quant: 'Q3' }, { seed: -1 }, { seed: 0.5 }, { out: scratchFolder() }])(
  '%j is bad usage',
  async (options) => {
    await expect(tiny(options)).rejects.toMatchObject({ code: 'bad_usage' });
  },
);

test('Ctrl-C leaves nothing', async () => {
  const folder = scratchFolder();
  const controller = new AbortController();
  const made = tiny({ out: join(folder, 'm.gguf'), signal: controller.signal, onProgress: () => controller.abort() });
  await expect(made).rejects.toMatchObject({ name: 'AbortError' });
  expect(readdirSync(folder)).toEqual([]);
});
