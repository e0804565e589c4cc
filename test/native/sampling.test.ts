import { expect, test } from 'vitest';
import { generate, instructionSets } from './support/engine.ts';
import { productModel, written } from './support/models.ts';

const LOGITS = [0.5, 2, -1, 1.5, 0, 1, -3, -0.5];

/** A model that gives these logits after any token. */
function constantModel(logits) {
  const column = (values) => ({
    type: 'F32',
    shape: [32, values.length],
    data: Float32Array.from(values.flatMap((value) => [value, ...Array(31).fill(0)])),
  });
  return written(productModel(column(logits.map(() => 1)), column(logits)));
}

const model = await constantModel(LOGITS);

// The likeliest tokens are 1, 3, 5, 0, 4, with 42%, 25%, 15%, 9% and 6% less a little.
test.each([
  [{ temperature: 1 }, [0, 1, 2, 3, 4, 5, 6, 7]],
  [{ temperature: 0.5 }, [0, 1, 2, 3, 4, 5, 6, 7]],
  [{ temperature: 2, 'top-k': 3 }, [1, 3, 5]],
  [{ temperature: 2, 'top-k': 100 }, [0, 1, 2, 3, 4, 5, 6, 7]],
  [{ temperature: 3, 'top-p': 0.8 }, [1, 3, 5, 0]],
  [{ temperature: 1, 'top-p': 0 }, [1]],
  [{ temperature: 3, 'min-p': 0.3 }, [1, 3, 5]],
  [{ temperature: 1, 'top-k': 3, 'top-p': 0.8 }, [1, 3]],
])('%j draws from %j in the right shares', async (sampling, kept) => {
  const draws = 2000;
  const { ids } = await generate({ model, 'n-prompt': 1, 'n-gen': draws, threads: 1, ...sampling });
  const weights = LOGITS.map((logit, token) => (kept.includes(token) ? Math.exp(logit / sampling.temperature) : 0));
  const total = weights.reduce((sum, weight) => sum + weight);
  weights.forEach((weight, token) => {
    const share = weight / total;
    const deviation = Math.abs(ids.filter((id) => id === token).length - draws * share);
    expect(deviation, `token ${token}`).toBeLessThanOrEqual(4 * Math.sqrt(draws * share * (1 - share)));
  });
});

test('a seed repeats its output, and another seed does not', async () => {
  const idsOf = async (seed) => (await generate({ model, 'n-prompt': 1, 'n-gen': 40, temperature: 1, seed })).ids;
  expect(await idsOf(5)).toEqual(await idsOf(5));
  expect(await idsOf(6)).not.toEqual(await idsOf(5));
});

test.each([
  [3, 0, 0],
  [1, 1.25, 0],
  [1, 0, 0.1875],
  [2, 0.25, 0.125],
])('penalties (repeat %d, presence %d, frequency %d) cover the last 64 tokens', async (repeat, presence, frequency) => {
  const history = [1, 1, 3, 7];
  const penalties = { 'repeat-penalty': repeat, 'presence-penalty': presence, 'frequency-penalty': frequency };
  const { ids } = await generate({ model, 'tokens-file': history, 'n-gen': 150, ...penalties });
  expect(ids).toHaveLength(150);
  for (const id of ids) {
    const penalized = LOGITS.map((logit, token) => {
      const count = history.slice(-64).filter((seen) => seen === token).length;
      return count === 0 ? logit : (logit > 0 ? logit / repeat : logit * repeat) - presence - count * frequency;
    });
    expect(id).toBe(penalized.indexOf(Math.max(...penalized)));
    history.push(id);
  }
});

test.each([[[0]], [[255, 256]], [[300, 40]], [[599]]])('greedy takes the first of the peaks at %j', async (peaks) => {
  const wide = await constantModel(Array.from({ length: 600 }, (_, token) => (peaks.includes(token) ? -1 : -2)));
  for (const isa of await instructionSets()) {
    expect((await generate({ model: wide, 'n-prompt': 1, 'n-gen': 1, isa })).ids).toEqual([Math.min(...peaks)]);
  }
});
