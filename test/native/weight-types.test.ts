import { describe, expect, test } from 'vitest';
import { TENSOR_TYPES } from '../../lab/models/gguf/tensor-types.ts';
import { generateWithLogits, instructionSets, relativeError } from './support/engine.ts';
import { fixture, integers, productModel, written } from './support/models.ts';

const [ROWS, WIDTH, INPUTS] = [35, 512, 3];
const TOKENS = Array.from({ length: ROWS }, (_, token) => token);
const ISAS = await instructionSets();

const drawn = integers('inputs', INPUTS * WIDTH, 255).map((value, at) => (at % 32 === 0 ? 127 : value - 127));
const inputs = {
  type: 'F32',
  shape: [WIDTH, ROWS],
  data: Float32Array.from({ length: ROWS * WIDTH }, (_, at) => drawn[at % drawn.length]),
};

describe.each(Object.entries(fixture('products')))('%s', (type, { highBytes, products }) => {
  const [, blockValues, blockBytes] = TENSOR_TYPES[type];
  const bytes = integers(type, ((ROWS * WIDTH) / blockValues) * blockBytes, 256);
  const data = Uint8Array.from(bytes, (byte, at) => (highBytes.includes(at % blockBytes) ? byte & 0xbf : byte));
  if (type === 'MXFP4') for (let at = 0; at < data.length; at += blockBytes) data[at] = 120 + (data[at] % 8);
  const weights = { type, shape: [WIDTH, ROWS], data };

  test('multiplies as the gguf package decodes, with the same bits for one column and for many', async () => {
    const model = await written(productModel(inputs, weights));
    const bitsOf = {};
    for (const isa of ISAS) {
      const flags = { model, 'tokens-file': TOKENS.slice(0, 23), isa };
      // Passes of 23 columns, of 7 and 2, and of 1, which take different loops.
      const [many, ...fewer] = await Promise.all([23, 7, 1].map((chunk) => generateWithLogits({ ...flags, chunk })));
      many.logits.forEach((row, token) => {
        expect(relativeError(row, products[token % INPUTS]), isa).toBeLessThan(2e-6);
      });
      for (const { bytes } of fewer) expect(bytes.equals(many.bytes), isa).toBe(true);
      bitsOf[isa] = many.bytes;
    }
    if (bitsOf['neon-i8mm']) expect(bitsOf['neon-i8mm'].equals(bitsOf['neon-dotprod'])).toBe(true);
  });

  test('is looked up as an embedding as the gguf package decodes', async () => {
    const model = await written(productModel(weights, inputs));
    const { logits } = await generateWithLogits({ model, 'tokens-file': TOKENS });
    products.forEach((expected, input) => {
      const actual = logits.map((row) => row[input]);
      expect(relativeError(actual, expected)).toBeLessThan(2e-6);
    });
  });
});
