import { describe, expect, test } from 'vitest';
import { byteCount, elementCount } from '../../../lab/models/gguf/tensor-types.ts';
import { SHAPES } from '../../../lab/models/synth/shapes.ts';
import { tensorSlots } from '../../../lab/models/tensor-slots.ts';
import { transformerMetadata } from '../../../lab/models/transformer.ts';
import { GREEDY } from '../../support/sampling.ts';
import { attempt, generate, generateWithLogits } from '../support/engine.ts';
import { integers, written } from '../support/models.ts';
import { answer, resident } from '../support/resident.ts';
import { CHECKPOINTS, converted } from './models.ts';

describe.each(['gemma2', 'gemma3', 'gemma4-small', 'gemma4-experts', 'gpt-oss-mxfp4'])('%s', async (name) => {
  const model = await converted(name, 'Q8_0');
  const hasExperts = Object.keys(CHECKPOINTS[name].shapes).some((tensor) => tensor.includes('.experts.'));
  // With small chunks, the ring of every window goes round. With one large chunk, there is no ring.
  const flags = { model, 'n-prompt': 370, 'n-gen': 24 };
  const plain = await generateWithLogits({ ...flags, threads: 1, chunk: 512 });

  test.each([
    { threads: 2, chunk: 1 },
    { threads: 3, chunk: 7, ctx: 1000, ...(hasExperts && { 'arena-mb': 0.1, prefetch: 2 }) },
    { threads: 2, chunk: 100, spec: 5, 'draft-file': plain.ids.map((id, at) => id ^ Number(at % 7 === 3)) },
  ])('has the same logits, bit for bit, with $threads threads and chunks of $chunk', async (setting) => {
    const run = await generateWithLogits({ ...flags, ...setting });
    expect(run.bytes.equals(plain.bytes)).toBe(true);
    expect(run.spec.accepted > 0 && run.spec.accepted < run.spec.drafted).toBe('spec' in setting);
    expect(run.experts !== undefined).toBe('arena-mb' in setting);
  });

  test('gives the same tokens when the prompt needs no logits, and its rows are dropped early', async () => {
    expect((await generate({ ...flags, chunk: 100 })).ids).toEqual(plain.ids);
  });
});

test('a prefix is reused for as long as the rings hold its window, beside other requests', async () => {
  const model = await converted('gemma3', 'Q8_0');
  const options = { context: 2600, chunk: 64 };
  const [warm, cold] = await Promise.all([resident(model, { ...options, slots: 2 }), resident(model, options)]);
  // Sampling lets a small error in the logits show in the tokens.
  const sampling = { ...GREEDY, temperature: 0.3 };
  const long = integers('long', 2500, 640);
  async function reusedOf(tokens) {
    const [{ ids, cachedTokens }] = await Promise.all([
      answer(warm, { tokens, sampling, reusePrefix: true }),
      answer(warm, { tokens: long.slice(1000, 1030) }),
    ]);
    expect(ids).toEqual((await answer(cold, { tokens, sampling })).ids);
    return cachedTokens;
  }
  await answer(warm, { tokens: long });
  expect(await reusedOf([...long.slice(0, 500), 1, 2])).toBe(500);
  expect(await reusedOf([...long.slice(0, 300), 1, 2]), 'written over by the first prompt').toBe(0);
  expect(await reusedOf([...long.slice(0, 200), 1, 2])).toBe(200);
});

test('a layer that shares a cache may have weights for keys, and no layer may have unknown ones', async () => {
  const shape = SHAPES['gemma4-tiny'];
  const slots = tensorSlots(shape, 'F16');
  async function exitCodeWith(name) {
    const tensors = [...slots, { name, shape: [32], type: 'F16' }].map((slot) => ({
      ...slot,
      data: new Uint8Array(byteCount(slot.type, elementCount(slot.shape))),
    }));
    const model = await written({ metadata: transformerMetadata(shape, 'm', 'F16'), tensors });
    return (await attempt({ model, 'n-prompt': 1, 'n-gen': 1 })).exitCode;
  }
  expect([await exitCodeWith('blk.5.attn_k.weight'), await exitCodeWith('blk.5.attn_x.weight')]).toEqual([0, 2]);
});

test('the plan counts a ring for a layer with a window, and nothing for one that shares a cache', async () => {
  const { stderr } = await generate({ model: await converted('gemma4-small'), 'n-prompt': 1, 'n-gen': 1, ctx: 8192 });
  // A window of 150 and a chunk of 128 take three spans. Keys and values have two heads each, of 2 bytes a number.
  const mebibytes = ((3 * 128 * 32 + 8192 * 64) * 2 * 2 * 2) / 2 ** 20;
  expect(stderr).toContain(`KV cache ${mebibytes.toFixed(1)} MiB`);
});
