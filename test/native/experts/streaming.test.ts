import { describe, expect, test } from 'vitest';
import { attempt, generate, generateWithLogits } from '../support/engine.ts';
import { SHAPES, seededModel, written } from '../support/models.ts';
import { EXPERTS, LAYERS, mixed, predictable, SLOT_MB, USED, uniform } from './models.ts';

const model = await written(uniform());
const SHORT = { 'n-prompt': 20, 'n-gen': 8, threads: 2 };

const leastArena = async (path) =>
  Number(/--arena-mb ([\d.]+) or more/.exec((await attempt({ ...SHORT, model: path, 'arena-mb': 0.001 })).stderr)[1]);

function expectToAddUp(counts) {
  const { lookups, hits, misses, read_ahead_hits: ahead, unused_read_aheads: unused } = counts;
  expect(hits + ahead + misses).toBe(lookups);
  expect(ahead + unused + counts.dropped_read_aheads).toBe(counts.read_aheads);
  expect(3 * (misses + ahead + unused)).toBe(counts.reads);
  expect(counts.late_read_aheads).toBeLessThanOrEqual(ahead);
}

describe.each([
  ['qwen3moe', model],
  ['qwen2moe of mixed types', await mixed()],
  ['qwen35moe', await written(uniform('qwen35moe'))],
  ['qwen4exp', await written(uniform('qwen4exp'))],
])('%s', async (_, path) => {
  const least = await leastArena(path);
  const flags = { ...SHORT, model: path };
  const resident = await generateWithLogits({ ...flags, threads: 1 });

  test.each([
    { 'arena-mb': least, prefetch: 0, 'io-threads': 1 },
    { 'arena-mb': least, prefetch: 50, 'io-threads': 8, chunk: 7 },
    { 'arena-mb': 3 * least, prefetch: 3, 'read-delay-us': 300, threads: 3 },
    { 'arena-mb': 0.5, prefetch: 4, 'io-threads': 16, 'read-delay-us': 1000, chunk: 9 },
    { 'arena-mb': 0.5, prefetch: 1, 'io-threads': 2, 'io-mode': 'buffered', chunk: 1 },
    { 'arena-mb': 0.7, 'read-delay-us': 200, 'draft-file': resident.ids.with(4, 0), spec: 3 },
    { 'arena-mb': 1000 },
  ])('has the logits of the resident run, and counts that add up, with %j', async (setting) => {
    const run = await generateWithLogits({ ...flags, ...setting });
    expect(run.bytes.equals(resident.bytes)).toBe(true);
    for (const counts of Object.values(run.experts)) expectToAddUp(counts);
    expect(run.experts.prefill.read_aheads > 0).toBe(setting.prefetch !== 0);
    expect(run.experts.decode.passes).toBe(run.spec.rounds);
  });

  test('has no counts when resident, and refuses an arena just below the least that it names', async () => {
    expect(resident.experts).toBeUndefined();
    expect((await attempt({ ...flags, 'arena-mb': least - 0.01 })).exitCode).toBe(2);
  });
});

test('a chunk reads each expert once, however small the arena', async () => {
  const { prefill } = (await generate({ model, 'n-prompt': 300, 'n-gen': 1, 'arena-mb': SLOT_MB, prefetch: 0 }))
    .experts;
  // The last layer serves only the last token.
  expect(prefill.lookups).toBeLessThanOrEqual((LAYERS - 1) * EXPERTS + USED);
  expect(prefill).toMatchObject({ passes: 1, misses: prefill.lookups, reads: 3 * prefill.lookups });
});

describe('where every token takes the same experts', async () => {
  const flags = { ...SHORT, model: await predictable(), 'n-gen': 13, prefetch: 0 };
  const perToken = LAYERS * USED;

  test('a verify window shares its reads', async () => {
    const { ids, experts: plain } = await generate({ ...flags, 'arena-mb': SLOT_MB });
    const { experts: drafted } = await generate({ ...flags, 'arena-mb': SLOT_MB, 'draft-file': ids, spec: 4 });
    expect([plain.decode.reads, drafted.decode.reads]).toEqual([12 * 3 * perToken, 3 * 3 * perToken]);
  });

  test("an arena smaller than one token's experts still hits", async () => {
    const { decode } = (await generate({ ...flags, 'arena-mb': (perToken - 1.5) * SLOT_MB })).experts;
    expect(decode.hits / decode.lookups).toBeGreaterThan(0.4);
  });

  test('no read-ahead is in vain', async () => {
    const { decode } = (await generate({ ...flags, 'arena-mb': 4.5 * SLOT_MB, prefetch: USED, 'read-delay-us': 2000 }))
      .experts;
    expect(decode.read_ahead_hits).toBeGreaterThan(0);
    expect(decode.unused_read_aheads).toBe(0);
    expect(decode.wait_us).toBeGreaterThan(2000);
  });
});

test('without --arena-mb, experts that do not fit get what memory is left', async () => {
  const experts = { count: 64, used: 2, hidden: 256 };
  const flags = { ...SHORT, model: await written(seededModel({ ...SHAPES.qwen3moe, layers: 1, experts })) };
  const roomy = await generate(flags);
  const limit = Math.floor(/memory plan: ([\d.]+)/.exec(roomy.stderr)[1] - 4);
  const tight = await generate({ ...flags, 'memory-mb': limit });
  const [, planned, arena] = /memory plan: ([\d.]+) .* expert arena ([\d.]+)/.exec(tight.stderr).map(Number);
  expect(planned).toBeLessThan(limit);
  expect(arena).toBeGreaterThan(2);
  expect(tight.ids).toEqual(roomy.ids);
  expect(await attempt({ ...flags, 'memory-mb': limit, 'arena-mb': 100 })).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/smaller arena/),
  });
});

test('a dense model refuses the flags of experts', async () => {
  const refusal = await attempt({ ...SHORT, model: await written(seededModel(SHAPES.llama)), prefetch: 2 });
  expect(refusal).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/--prefetch is for models with experts/),
  });
});
