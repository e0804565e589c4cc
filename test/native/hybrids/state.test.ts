import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GREEDY } from '../../support/sampling.ts';
import { attempt, generate, generateWithLogits } from '../support/engine.ts';
import { integers, PROMPT, SHAPES, seededModel, VOCABULARY, written } from '../support/models.ts';
import { answer, request, resident } from '../support/resident.ts';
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

test.each([
  ['its first question', [0, ...other(30)], [0, 0, 59, 59]],
  ['a prompt that is only that start', [], [0, 52, 52, 52]],
])('conversations that share a start keep its checkpoint, from %s on', async (_, first, expected) => {
  const engine = await resident(model);
  const reused = [];
  for (const question of [first, ...[1, 2, 3].map((id) => [id, ...other(30)])]) {
    let tokens = [...PROMPT.slice(0, 60), ...question];
    for (let turn = 0; turn < (question.length ? 3 : 1); turn++) {
      const { ids, cachedTokens } = await answer(engine, { tokens, maxTokens: 30, reusePrefix: true });
      if (turn === 0) reused.push(cachedTokens);
      else expect(cachedTokens).toBeGreaterThan(70);
      // As text, an answer may come back as other tokens.
      tokens = [...tokens, ...ids.with(20, (ids[20] + 1) % VOCABULARY), ...other(20)];
    }
  }
  expect(reused).toEqual(expected);
});

test('a cancelled request leaves a state that the next can use', async () => {
  const [warm, cold] = await Promise.all([resident(model, { spec: 3, context: 9000 }), resident(model)]);
  for await (const _ of warm.generate(request({ maxTokens: 8000 }))) break;
  const { ids } = await answer(cold, { sampling });
  expect(await answer(warm, { sampling, reusePrefix: true })).toMatchObject({ ids, cachedTokens: 142 });
});

describe.each([
  ['qwen35', { spec: 4, suffix_draft: 1 }],
  ['qwen35moe', { spec: 3, drafter: 'layer', arena_mb: 0.1 }],
  ['qwen4exp', { spec: 3, drafter: 'layer' }],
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
    const engine = await resident(model, { slots, spec: 4, chunk: 30, trace: true, onLog });
    await Promise.all(
      [20, 50, 90].map((length) =>
        answer(engine, { tokens: integers(`neighbour ${length}`, length, VOCABULARY), maxTokens: 25 }),
      ),
    );
    await engine.close();
    return log.match(/pos \d+, guess.*/g).sort();
  }
  expect(await guessesWith(3)).toEqual(await guessesWith(1));
});

test('drafts from a stop token on are not counted', async () => {
  const engine = await resident(await written(countingModel()), { spec: 8 });
  const { ids, draft } = await answer(engine, { tokens: [0], stopTokens: [5] });
  expect(ids).toEqual([1, 2, 3, 4, 5]);
  expect(draft).toMatchObject({ rounds: 1, drafted: 3, accepted: 3 });
  expect(draft.byWindowSize[7].rounds).toBe(1);
});

test('a stop token among accepted drafts leaves a state that the next turn can use', async () => {
  const [warm, cold] = await Promise.all([
    resident(model, { spec: 8, suffix_draft: 1, drafter: 'suffix' }),
    resident(model),
  ]);
  const text = [...PROMPT, ...(await answer(cold, { maxTokens: 200 })).ids];
  let stopsInWindows = 0;
  for (let length = 300; length < 340 && stopsInWindows < 2; length++) {
    const start = text.slice(0, length);
    const { ids, draft } = await answer(warm, { tokens: start, stopTokens: [text[length + 2]] });
    if (draft.rounds !== 1 || draft.accepted === 0) continue;
    stopsInWindows++;
    const next = { tokens: [...start, ...ids, 9], sampling };
    const expected = { ids: (await answer(cold, next)).ids, cachedTokens: length + 2 };
    expect(await answer(warm, { ...next, reusePrefix: true })).toMatchObject(expected);
  }
  expect(stopsInWindows).toBe(2);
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
  const { stderr } = await attempt({ model: path, resident: true, slots: 200, ctx: 128, 'memory-mb': 1000 });
  expect(stderr).toMatch(/A concurrency of \d+ would fit/);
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
