import { describe, expect, test } from 'vitest';
import { generate, generateWithLogits } from './support/engine.ts';
import { productModel, SHAPES, seededModel, VOCABULARY, written } from './support/models.ts';

const WINDOW = 4;

/** The counts that a verify loop must report when the drafts at `wrong` places are the only wrong ones. */
function expectedCounts(length, wrong) {
  const drafts = Object.fromEntries(['script', 1, 2, 3].map((key) => [key, { drafted: 0, accepted: 0 }]));
  const windows = {};
  let rounds = 0;
  for (let done = 1; done < length; done++, rounds++) {
    const size = Math.min(WINDOW, length - done);
    windows[size] = (windows[size] ?? 0) + 1;
    for (let position = 1, isRight = true; position < size; position++) {
      isRight &&= !wrong.includes(done);
      done += Number(isRight);
      for (const tally of [drafts.script, drafts[position]]) {
        tally.drafted++;
        tally.accepted += Number(isRight);
      }
    }
  }
  return { spec: { rounds, ...drafts.script }, drafts, windows };
}

describe.each([
  ['greedy', { 'repeat-penalty': 1.5 }],
  ['seeded', { temperature: 1.2, 'top-k': 20, 'repeat-penalty': 1.3, 'frequency-penalty': 0.2, seed: 7 }],
])('%s output', (_, sampling) => {
  test.each(['llama', 'qwen35'])(
    'of %s has the same logits for every pattern of acceptance, which the counts describe',
    async (name) => {
      const length = 12;
      const flags = { model: await written(seededModel(SHAPES[name])), 'n-prompt': 122, 'n-gen': length, ...sampling };
      const { ids, bytes } = await generateWithLogits(flags);
      expect(new Set(ids).size).toBeGreaterThan(3);
      const places = ids.map((_, place) => place);
      for (const wrong of [[], places, [1, 2, 5, 9], ...places.slice(1, 9).map((place) => [place])]) {
        const script = ids.map((id, place) => (wrong.includes(place) ? (id + 1) % VOCABULARY : id));
        const drafted = await generateWithLogits({ ...flags, spec: WINDOW, 'draft-file': script });
        expect(drafted).toMatchObject({ ids, ...expectedCounts(length, wrong) });
        expect(drafted.bytes.equals(bytes)).toBe(true);
      }
    },
  );
});

describe('the suffix drafter', async () => {
  // After token t comes t + 1, and after 31 comes 0.
  const shifted = (by) => ({
    type: 'F32',
    shape: [32, 32],
    data: Float32Array.from({ length: 1024 }, (_, at) => Number((at + by) % 32 === at >> 5)),
  });
  const model = await written(productModel(shifted(0), shifted(1)));
  const countsOf = async (prompt, flags) => (await generate({ model, 'tokens-file': prompt, spec: 4, ...flags })).spec;

  test('copies from the prompt', async () => {
    expect(await countsOf([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1, 2], { 'n-gen': 9 })).toMatchObject({
      rounds: 2,
      drafted: 6,
      accepted: 6,
      accept_pct: 100,
      tok_per_round: 4,
    });
  });

  test('copies from the output so far', async () => {
    expect(await countsOf([0], { 'n-gen': 42, 'suffix-draft': 3 })).toMatchObject({ rounds: 35, accepted: 6 });
  });

  test('needs a match as long as --suffix-draft', async () => {
    const prompt = [2, 3, 4, 9, 2];
    expect(await countsOf(prompt, { 'n-gen': 3, 'suffix-draft': 2 })).toMatchObject({ drafted: 1, accepted: 1 });
    expect(await countsOf(prompt, { 'n-gen': 3, 'suffix-draft': 3 })).toMatchObject({ drafted: 0, accept_pct: null });
  });

  test('prefers a longer match to a later one', async () => {
    const prompt = [1, 2, 3, 4, 20, 2, 3, 9, 1, 2];
    expect(await countsOf(prompt, { 'n-gen': 3, 'suffix-draft': 2 })).toMatchObject({ drafted: 1, accepted: 1 });
  });
});
