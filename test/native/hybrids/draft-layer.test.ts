import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { float32, uint32 } from '../../../lab/models/gguf/write.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { attempt, generate, instructionSets, relativeError } from '../support/engine.ts';
import { fixture, PROMPT, SHAPES, seededModel, VOCABULARY, written } from '../support/models.ts';
import { countingModel, draftLayerOf, withoutDraftLayer } from './models.ts';

const REFERENCE = fixture('draft-logits');
const SHORT = { 'n-prompt': 9, 'n-gen': 8 };

/** Also returns the draft layer's guesses, by "position/depth". */
async function generateWithGuesses(flags) {
  const path = join(scratchFolder(), 'guesses.f32');
  const run = await generate({ ...flags, 'draft-logits-file': path, trace: true });
  const all = new Float32Array(new Uint8Array(readFileSync(path)).buffer);
  const lines = [...run.stderr.matchAll(/pos (\d+), guess (\d+): token \d+, confidence ([\d.]+)/g)];
  expect(all).toHaveLength(lines.length * VOCABULARY);
  const guesses = lines.map(([, position, depth, confidence], index) => ({
    key: `${position}/${depth}`,
    confidence: Number(confidence),
    logits: all.subarray(index * VOCABULARY, (index + 1) * VOCABULARY),
  }));
  return { ...run, guesses };
}

const confidenceOf = (logits) => 1 / logits.reduce((sum, logit) => sum + Math.exp(logit - Math.max(...logits)), 0);

describe.each(Object.keys(REFERENCE))('the draft layer of %s', async (name) => {
  const contents = seededModel(SHAPES[name]);
  const model = await written(contents);
  // The guesses cross from the first span of the KV cache into the second.
  const flags = { model, 'tokens-file': PROMPT.slice(0, 124), 'n-gen': 10, spec: 4, drafter: 'layer' };
  const plain = await generateWithGuesses(flags);

  function expectReference({ guesses }, least) {
    const known = guesses.filter(({ key }) => key in REFERENCE[name]);
    expect(known.length).toBeGreaterThanOrEqual(least);
    for (const { key, logits, confidence } of known) {
      expect(relativeError(logits, REFERENCE[name][key]), key).toBeLessThan(0.001);
      expect(confidence).toBeCloseTo(confidenceOf(REFERENCE[name][key]), 3);
    }
  }

  test("has the logits of transformers' modules, three guesses deep, on every instruction set", async () => {
    for (const isa of await instructionSets()) expectReference(await generateWithGuesses({ ...flags, isa }), 12);
  });

  test('has read the tokens of windows that another drafter filled, accepted or not', async () => {
    const { ids } = plain;
    for (const script of [
      ids.slice(0, 4),
      ids.slice(0, 4).with(2, Number(!ids[2])),
      ids.slice(0, 3).with(1, Number(!ids[1])),
    ]) {
      const run = await generateWithGuesses({ ...flags, 'draft-file': script });
      expect(run.drafts.script.drafted).toBeGreaterThan(1);
      expectReference(run, 3);
    }
  });

  test('guesses the same, bit for bit, for any threads and chunk, and from a file of its own', async () => {
    const apart = {
      model: await written(withoutDraftLayer(contents)),
      'mtp-gguf': await written(draftLayerOf(contents)),
    };
    const streamed = SHAPES[name].experts ? { 'arena-mb': 0.1 } : {};
    for (const setting of [{ threads: 1, chunk: 1 }, { threads: 3, chunk: 50 }, apart, { ...apart, ...streamed }])
      expect((await generateWithGuesses({ ...flags, ...setting })).guesses).toEqual(plain.guesses);
  });

  test('stops at the first guess that it is less sure of than --spec-min-p', async () => {
    const sorted = plain.guesses.map(({ confidence }) => confidence).sort();
    const least = sorted[sorted.length >> 1] - 0.00005;
    const { guesses, spec, ids } = await generateWithGuesses({ ...flags, 'spec-min-p': least });
    const sure = guesses.map(({ logits }) => confidenceOf(logits) >= least);
    expect(new Set(sure).size).toBe(2);
    expect(spec.drafted).toBe(sure.filter(Boolean).length);
    for (const [index, { key }] of guesses.entries()) if (sure[index - 1] === false) expect(key).toMatch(/\/1$/);
    expect(ids).toEqual(plain.ids);
  });
});

describe('a draft layer that is always right', async () => {
  const flags = { model: await written(countingModel()), 'tokens-file': [0], 'n-gen': 13 };

  test('fills every window, which the counts describe', async () => {
    const { ids, spec, drafts, windows } = await generate({ ...flags, spec: 5 });
    expect(ids).toEqual(Array.from({ length: 13 }, (_, index) => index + 1));
    expect(spec).toMatchObject({ rounds: 3, drafted: 9, accepted: 9, tok_per_round: 4 });
    expect(spec.draft_ms).toBeGreaterThan(0);
    const all = (drafted) => ({ drafted, accepted: drafted });
    expect(drafts).toEqual({ layer: all(9), suffix: all(0), 1: all(3), 2: all(2), 3: all(2), 4: all(2) });
    expect(windows).toEqual({ 2: 1, 5: 2 });
  });

  test('yields to a suffix match where there is one, unless it is to draft alone', async () => {
    const met = { ...flags, 'tokens-file': [4, 5, 6, 20, 21, 1], 'n-gen': 8, spec: 4 };
    expect((await generate(met)).drafts).toMatchObject({
      layer: { drafted: 4, accepted: 4 },
      suffix: { drafted: 2, accepted: 0 },
    });
    expect((await generate({ ...met, drafter: 'layer' })).drafts).toMatchObject({ layer: { accepted: 5 } });
    expect((await generate({ ...met, drafter: 'suffix' })).drafts).not.toHaveProperty('layer');
  });

  test("guesses under the request's penalties", async () => {
    const penalized = { ...flags, 'tokens-file': [3, 0], 'n-gen': 4, 'presence-penalty': 100, spec: 3 };
    const { ids, spec } = await generate(penalized);
    expect(ids).not.toContain(3);
    expect(spec).toMatchObject({ drafted: 2, accepted: 2 });
  });
});

describe('drafts that cannot be made', async () => {
  const contents = seededModel(SHAPES.qwen35);
  const layer = draftLayerOf(contents);
  const model = await written(withoutDraftLayer(contents));
  const withKeys = (keys) => ({ ...layer, metadata: { ...layer.metadata, ...keys } });

  test.each([
    ["its architecture is 'qwen3', not 'qwen35'", seededModel(SHAPES.qwen3)],
    ['its qwen35.embedding_length is 64, not 96', seededModel({ ...SHAPES.qwen35, width: 64 })],
    ['its qwen35.rope.freq_base is 500, not 100', withKeys({ 'qwen35.rope.freq_base': float32(500) })],
    ['it follows 8 layers, not 4', withKeys({ 'qwen35.block_count': uint32(9) })],
    ['its vocabulary has 80 tokens, not 77', seededModel({ ...SHAPES.qwen35, vocabulary: 80 })],
    ['it lacks blk.4.nextn.eh_proj', withoutDraftLayer(contents)],
    [
      "lacks the tensor 'blk.4.nextn.hnorm",
      { ...layer, tensors: layer.tensors.filter(({ name }) => !/hnorm/.test(name)) },
    ],
  ])('a draft layer is refused because %s', async (reason, other) => {
    const path = await written(other);
    const { exitCode, stderr } = await attempt({ ...SHORT, model, 'mtp-gguf': path });
    expect(exitCode).toBe(2);
    expect(stderr).toContain(path);
    expect(stderr).toContain(reason);
  });

  test('a draft layer is refused for other tokens, as a model, and for logits that are not finite', async () => {
    const tokens = (...list) => ({ 'tokenizer.ggml.tokens': list });
    const named = await written({ ...contents, metadata: { ...contents.metadata, ...tokens('a', 'b') } });
    const other = await attempt({ ...SHORT, model: named, 'mtp-gguf': await written(withKeys(tokens('a', 'c'))) });
    expect(other.stderr).toContain('tokenizer.ggml.tokens');
    expect((await attempt({ ...SHORT, model: await written(layer) })).stderr).toContain('holds only a draft layer');
    const broken = seededModel(SHAPES.qwen35);
    broken.tensors.find(({ name }) => name.includes('hnorm')).data.fill(Number.NaN);
    const run = await attempt({ ...SHORT, model: await written(broken), spec: 2 });
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("draft layer's logits") });
  });

  test.each([
    [{ 'spec-min-p': 0.5 }, '--spec-min-p is for a draft layer'],
    [{ drafter: 'layer', spec: 3 }, '--drafter layer is for a draft layer'],
    [{ drafter: 'suffix', 'mtp-gguf': 'any.gguf' }, '--mtp-gguf is for the draft layer'],
    [{ drafter: 'layer', 'suffix-draft': 2 }, '--suffix-draft is for suffix matches'],
    [{ drafter: 'mtp' }, '--drafter is suffix or layer'],
    [{ 'draft-file': [] }, 'has no tokens to draft'],
  ])('%j is an error', async (flags, message) => {
    const run = await attempt({ ...SHORT, model, ...flags });
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });

  test.each([
    [{ spec: 3 }, /has no draft layer\n.*up to 2 a window, from a suffix match of 3 or more tokens\n/s],
    [{ spec: 1, 'spec-min-p': 0.5 }, /drafts: none, whatever --spec-min-p says/],
  ])('%j is a stated fallback', async (flags, statement) => {
    expect((await generate({ ...SHORT, model, ...flags })).stderr).toMatch(statement);
  });
});
