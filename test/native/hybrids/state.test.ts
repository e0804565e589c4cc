import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GREEDY } from '../../support/sampling.ts';
import { generate, generateWithLogits } from '../support/engine.ts';
import { integers, PROMPT, SHAPES, seededModel, VOCABULARY, written } from '../support/models.ts';
import { answer, resident } from '../support/resident.ts';
import { countingModel } from './models.ts';

const model = await written(seededModel(SHAPES.qwen35, 'Q8_0'));
// Sampling lets a small error in the logits show in the tokens.
const sampling = { ...GREEDY, temperature: 0.3 };
const other = (length) => integers('other', length, VOCABULARY);

test('a prompt is taken up at the end of the last answer, or at a checkpoint', async () => {
  const [warm, cold] = await Promise.all([resident(model), resident(model)]);
  async function reusedOf(tokens) {
    const { ids, cachedTokens } = await answer(warm, { tokens, sampling, reusePrefix: true });
    expect(ids).toEqual((await answer(cold, { tokens, sampling })).ids);
    return cachedTokens;
  }
  const { ids } = await answer(warm, { sampling });
  expect(await reusedOf(PROMPT), 'the same again').toBe(142);
  expect(await reusedOf([...PROMPT, ...ids, 3]), 'the next turn').toBe(161);
  expect(await reusedOf([...PROMPT.slice(0, 146), ...other(30)]), 'a rewritten ending').toBe(142);
  expect(await reusedOf([...PROMPT.slice(0, 70), ...other(40)]), 'a new fork').toBe(0);
  expect(await reusedOf([...PROMPT.slice(0, 70), ...other(60).slice(20)]), 'the same fork').toBe(69);
  expect(await reusedOf(PROMPT.slice(0, 69)), 'up to the fork').toBe(0);
});

describe.each([
  ['qwen35', { spec: 4, suffixDraft: 1 }],
  ['qwen35moe', { spec: 3, drafter: 'layer', arenaMb: 0.1 }],
])('%s with %j', (name, options) => {
  const edit = fc.record({
    base: fc.nat(),
    cut: fc.oneof(fc.nat(12), fc.nat(60)),
    added: fc.array(fc.nat(VOCABULARY - 1), { minLength: 1, maxLength: 40, size: 'max' }),
    maxTokens: fc.integer({ min: 1, max: 9 }),
    stopTokens: fc.array(fc.nat(VOCABULARY - 1), { maxLength: 9 }),
  });

  test('neighbours, earlier requests and drafts change no answer', async () => {
    const path = await written(seededModel(SHAPES[name], 'Q8_0'));
    const [busy, alone] = await Promise.all([resident(path, { ...options, slots: 3, chunk: 19 }), resident(path)]);
    let texts = [PROMPT.slice(0, 60)];
    let reused = 0;
    for (const batch of fc.sample(fc.array(edit, { minLength: 1, maxLength: 4 }), { seed: 1, numRuns: 25 })) {
      const answers = batch.map(async ({ base, cut, added, ...changes }) => {
        const text = texts[base % texts.length];
        const tokens = [...text.slice(0, Math.max(0, Math.min(300, text.length - cut))), ...added];
        const { ids, cachedTokens } = await answer(busy, { ...changes, tokens, sampling, reusePrefix: true });
        expect(ids).toEqual((await answer(alone, { ...changes, tokens, sampling })).ids);
        reused += Number(cachedTokens > 0);
        return [...tokens, ...ids];
      });
      texts = await Promise.all(answers);
    }
    expect(reused).toBeGreaterThan(15);
  });
});

test('after a reused prefix, the draft layer is as sure of each guess as after a cold start', async () => {
  async function guessesAfter(earlier, tokens) {
    let log = '';
    const engine = await resident(model, { spec: 3, drafter: 'layer', trace: true, onLog: (text) => (log += text) });
    if (earlier) await answer(engine, { tokens: earlier, maxTokens: 3 });
    const { cachedTokens } = await answer(engine, { tokens, reusePrefix: true });
    await engine.close();
    return { cachedTokens, guesses: log.match(/guess \d.*/g).slice(-12) };
  }
  const start = PROMPT.slice(0, 30);
  const { ids } = await generate({ model, 'tokens-file': start, 'n-gen': 3 });
  for (const [tokens, cachedTokens] of [
    [[...start, ...ids, 1], 32],
    [[...start, ...ids.slice(0, 2), ids[2] ^ 1], 22],
  ]) {
    expect(await guessesAfter(start, tokens)).toEqual({ ...(await guessesAfter(null, tokens)), cachedTokens });
  }
});

test("neighbours change none of the draft layer's guesses", async () => {
  async function guessesWith(slots) {
    let log = '';
    const onLog = (text) => (log += text);
    const engine = await resident(model, { slots, spec: 4, specMinP: 0.1, chunk: 30, trace: true, onLog });
    await Promise.all([20, 50, 90].map((length) => answer(engine, { tokens: other(length), maxTokens: 25 })));
    await engine.close();
    return log.match(/pos \d+, guess.*/g).sort();
  }
  expect(await guessesWith(3)).toEqual(await guessesWith(1));
});

test('a stop token among accepted drafts leaves a state that the next turn can use', async () => {
  const engine = await resident(await written(countingModel()), { spec: 8 });
  expect(await answer(engine, { tokens: [0], stopTokens: [5] })).toMatchObject({
    ids: [1, 2, 3, 4, 5],
    draft: { rounds: 1, drafted: 7, accepted: 3 },
  });
  const next = await answer(engine, { tokens: [0, 1, 2, 3, 4, 5, 9], maxTokens: 2, reusePrefix: true });
  expect(next).toMatchObject({ ids: [10, 11], cachedTokens: 5 });
});

test('the plan counts the state of every slot with its checkpoints, and a KV cache only where layers attend', async () => {
  const recurrent = { interval: 4, keyHeads: 1, valueHeads: 4, headDim: 256, taps: 4 };
  const path = await written(seededModel({ ...SHAPES.qwen35, width: 32, recurrent }, 'Q8_0'));
  let log = '';
  const engine = await resident(path, { slots: 5, context: 2048, onLog: (text) => (log += text) });
  await engine.close();
  // Three layers, each with four states of 256 x 256 and four rows of 1,536 channels, three times in each slot.
  const stateMb = (5 * 3 * 3 * (4 * 256 * 256 + 4 * 1536) * 4) / 2 ** 20;
  expect(log).toContain(`KV cache 5.0 MiB (5 x 2048 tokens) + recurrent state ${stateMb.toFixed(1)} MiB`);
  expect(engine.info.residentBytes).toBeGreaterThan(stateMb * 2 ** 20);
});

test('matrices that a file joins give the same logits as those that it keeps apart', async () => {
  const contents = seededModel(SHAPES.qwen35moe);
  let { tensors } = contents;
  function join(joined, ...parts) {
    for (const first of tensors.filter(({ name }) => name.endsWith(`.${parts[0]}.weight`))) {
      const named = (part) => first.name.replace(parts[0], part);
      const members = parts.map((part) => tensors.find(({ name }) => name === named(part)));
      const [columns, , experts = 1] = first.shape;
      const ofExpert = (expert) =>
        members.map(({ data }) =>
          data.subarray((expert * data.length) / experts, ((expert + 1) * data.length) / experts),
        );
      const shape = [columns, members.reduce((rows, { shape }) => rows + shape[1], 0), experts];
      const data = () => Array.from({ length: experts }, (_, expert) => ofExpert(expert)).flat();
      tensors = [...tensors.filter((each) => !members.includes(each)), { ...first, name: named(joined), shape, data }];
    }
  }
  join('attn_qkv_gate', 'attn_qkv', 'attn_gate');
  join('ssm_beta_alpha', 'ssm_beta', 'ssm_alpha');
  join('attn_qkv', 'attn_q', 'attn_k', 'attn_v');
  join('ffn_gate_up_exps', 'ffn_gate_exps', 'ffn_up_exps');
  const flags = { 'n-prompt': 9, 'n-gen': 5, spec: 2 };
  const apart = await generateWithLogits({ ...flags, model: await written(contents) });
  const joined = await written({ ...contents, tensors });
  for (const setting of [{}, { 'arena-mb': 0.1 }])
    expect((await generateWithLogits({ ...flags, ...setting, model: joined })).bytes.equals(apart.bytes)).toBe(true);
});
