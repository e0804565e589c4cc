import { expect, test } from 'vitest';
import { attempt, generate } from '../../../native/support/engine.ts';
import { SHAPES, seededModel, written } from '../../../native/support/models.ts';

// These measure the process itself, so they stand apart from the tests that also run under sanitizers and emulators.
const model = await written(seededModel(SHAPES['llama-3'], 'Q8_0'));

function memoryOf({ stderr }) {
  const [, planned, peak, now] = /planned ([\d.]+) MiB, measured ([\d.]+) MiB at the peak and ([\d.]+)/.exec(stderr);
  return { planned: Number(planned), peak: Number(peak), now: Number(now) };
}

test('the peak is within a tenth of the plan, and the scratch of a prompt is given back', async () => {
  const run = await generate({ model, 'n-prompt': 2048, 'n-gen': 4, ctx: 32_768, chunk: 2048 });
  const { planned, peak, now } = memoryOf(run);
  // 2 layers, keys and values, 2 heads of 64 halves.
  expect(run.stderr).toContain(`KV cache ${((32_768 * 2 * 2 * 2 * 64 * 2) / 2 ** 20).toFixed(1)} MiB`);
  expect(Math.abs(peak / planned - 1)).toBeLessThan(0.1);
  expect(peak - now).toBeGreaterThan(0.8 * Number(/scratch ([\d.]+)/.exec(run.stderr)[1]));
});

test('a context that cannot fit is refused with one that does', async () => {
  const flags = { model, 'n-prompt': 4, 'n-gen': 1, 'memory-mb': 50 };
  const { exitCode, stderr } = await attempt({ ...flags, ctx: 100_000 });
  expect(exitCode).toBe(3);
  const ctx = Number(/A context of (\d+) would fit/.exec(stderr)[1]);
  for (let again = 0; again < 5; again++) {
    expect(memoryOf(await generate({ ...flags, ctx })).planned).toBeGreaterThan(45);
  }
  expect((await attempt({ ...flags, ctx, 'memory-mb': 1 })).stderr).toContain('No context would fit');
});
