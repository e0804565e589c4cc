import { mean, standardDeviation } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { verify } from '../../lab/library/index.ts';
import { planLoad } from '../../lab/load/plan.ts';
import { readTrace } from '../../lab/load/trace.ts';
import { workspace } from '../support/workspace.ts';
import { loadTest, queue } from './support.ts';

const traceFile = (rows) =>
  workspace({ 'trace.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') }).path('trace.jsonl');
const row = (timestamp, input_length, hash_ids, output_length = 3) => ({
  timestamp,
  input_length,
  output_length,
  hash_ids,
});

describe('lengths', () => {
  async function lengths(settings) {
    const { cells } = await planLoad('essay', { runtime: 'native', model: 'a.gguf', rate: 1, ...settings });
    const { definition } = cells[0].workload;
    return { ...definition, of: (key) => definition.tasks.map((task) => task[key]) };
  }

  test('follow their distributions, in a cold workload of another name', async () => {
    const own = await lengths({ prompt_tokens: '8000~1000', output_tokens: '10-73' });
    expect(own).toMatchObject({ id: 'essay-sized', cache: 'cold' });
    expect(mean(own.of('prompt_tokens'))).toBe(8000);
    expect(standardDeviation(own.of('prompt_tokens')) / 1000).toBeCloseTo(1, 1);
    expect(own.of('max_output_tokens').sort((a, b) => a - b)).toEqual(
      Array.from({ length: 32 }, (_, at) => 11 + 2 * at),
    );
    expect(own.context).toBeGreaterThan(Math.max(...own.of('prompt_tokens')) + 73);
  });

  test('reach the server', async () => {
    const { load } = await loadTest(
      await queue(),
      { rate: 20, prompt_tokens: 300, output_tokens: 5 },
      { workload: 'essay' },
    );
    const [{ requests }] = load.record.steps;
    expect(requests.length).toBeGreaterThan(3);
    for (const { prompt_tokens, completion_tokens } of requests) {
      expect(Math.abs(prompt_tokens - 300)).toBeLessThan(6);
      expect(completion_tokens).toBe(5);
    }
  });
});

describe('a file of prompts', () => {
  const prompts = { 'prompts.jsonl': JSON.stringify({ prompt: 'Name a river. '.repeat(100) }) };

  test('is not answered from the cache, though each prompt is sent many times', async () => {
    const workload = workspace(prompts).path('prompts.jsonl');
    const { load, steps } = await loadTest(
      await queue({ caches: true }),
      { rate: 30, max_output_tokens: 4 },
      { workload },
    );
    expect(load.record.workload.cache).toBe('cold');
    expect(steps[0].requests).toBe(6);
    expect(steps[0].cached_share).toBeLessThan(0.05);
  });

  test('may be, if its workload asks for that', async () => {
    const own = {
      id: 'mine',
      version: '1.0.0',
      cache: 'warm',
      max_output_tokens: 4,
      dataset: { file: 'prompts.jsonl' },
    };
    const workload = workspace({ ...prompts, 'mine.yaml': own }).path('mine.yaml');
    const { steps } = await loadTest(await queue({ caches: true }), { rate: 30 }, { workload });
    expect(steps[0].cached_share).toBeGreaterThan(0.9);
  });
});

describe('a trace', () => {
  test('is replayed at its times and lengths, with its shared prefixes, and not from the cache of an earlier replay', async () => {
    const server = await queue({ caches: true });
    const trace = traceFile([
      row(5400, 1500, [0, 1, 3], 7),
      row(5000, 1200, [0, 1, 2]),
      row(5800, 700, [4, 5]),
      row(5800, 600, [0, 6]),
    ]);
    for (const _ of ['first', 'second']) {
      const { steps, load, out } = await loadTest(server, { trace, time_scale: 0.25 });
      const { requests } = load.record.steps[0];
      expect(requests.map(({ due_s, completion_tokens }) => [due_s, completion_tokens])).toEqual([
        [0, 3],
        [0.1, 7],
        [0.2, 3],
        [0.2, 3],
      ]);
      for (const [at, [tokens, cached]] of [
        [1200, 0],
        [1500, 1024],
        [700, 0],
        [600, 512],
      ].entries()) {
        expect(Math.abs(requests[at].prompt_tokens - tokens)).toBeLessThan(0.04 * tokens);
        expect(Math.abs(requests[at].prompt_cached_tokens - cached)).toBeLessThan(5 + 0.04 * cached);
      }
      expect(steps[0].requests_per_s * steps[0].duration_s).toBeCloseTo(4, 6);
      expect((await verify([out])).ok).toBe(true);
    }
  });

  test('is cut by a duration, and says so', async () => {
    const trace = traceFile([row(0, 50, [0]), row(50, 50, [1]), row(9000, 50, [2])]);
    const { steps, findings } = await loadTest(await queue(), { trace, duration: 1 });
    expect(steps[0].requests).toBe(2);
    expect(findings).toContainEqual(expect.objectContaining({ parameters: { rows: 3, replayed: 2 } }));
  });

  test.each([
    [{ input_length: 5, output_length: 5 }, /:2: timestamp is missing/],
    [row(0, 0, []), /:2: input_length must be a whole number/],
    [row(0, 5, [0], '7'), /:2: output_length must be/],
    [row(0, 5, [2 ** 60]), /:2: hash_ids must be/],
    [row(0, 64, [0, 1, 2, 3]), /4 hash_ids are too many for 64 tokens/],
    [{ ...row(0, 5, [0]), session_id: 'a' }, /"session_id" cannot be replayed/],
  ])('with the row %j is refused', async (bad, message) => {
    await expect(readTrace(traceFile([row(0, 5, [0]), bad]), 512)).rejects.toThrow(message);
  });
});
