import fc from 'fast-check';
import { expect, test } from 'vitest';
import { metricReader } from '../../../lab/interop/engine-output/declared-metrics.ts';
import { fill, placeholdersIn } from '../../../lab/runtimes/command/placeholders.ts';
import { readResult } from '../../../lab/runtimes/command/result.ts';
import { RequestFailure } from '../../../lab/runtimes/runtime.ts';

const read = (stdout, { stderr = '', metrics = undefined } = {}) =>
  readResult(
    { stdout, stderr, exitCode: 0, failure: undefined, wallMs: 1500 },
    metricReader({ metrics }),
    Object.keys(metrics ?? {}),
  );

const RESULT =
  'MY_RESULT init_ms=120 prompt_tokens=200 prefill_ms=400.00 prefill_tok_s=500.00 decode_tokens=20 decode_ms=800.00';

test('finds records in the middle of a line, on either stream, and counts the first token', () => {
  const { usage, ids } = read('bye GEN_IDS: 5 6 7 12.5 ms', {
    stderr: `ready ${RESULT} MY_SPEC rounds=8 drafted=16 accepted=12 done`,
  });
  expect(usage).toEqual({
    ...{ prompt_tokens: 200, prompt_eval_ms: 400, completion_tokens: 21, decode_ms: 800, load_ms: 120 },
    draft: { rounds: 8, drafted: 16, accepted: 12 },
    process: { exit_code: 0, startup_ms: 300, rates_agree: true },
  });
  expect(ids).toEqual([5, 6, 7]);
});

test.each([
  ['25.00', true],
  ['25', true],
  ['26.25', false],
  ['nan', true],
])('a stated decode rate of %s agrees with 20 steps in 800 ms: %s', (rate, agrees) => {
  expect(read(`${RESULT} decode_tok_s=${rate}`).usage.process.rates_agree).toBe(agrees);
});

test.each([
  '',
  'X_RESULT decode_tok_s=30',
  'X_RESULT decode_tokens=5 decode_ms=nan',
  'X_RESULT decode_tokens=-5 decode_ms=4',
])('the output %j is a failure, not a rate', (output) =>
  expect(() => read(output)).toThrow(expect.objectContaining({ category: 'no_result' })),
);

test("reads llama-bench's JSON and JSONL, and refuses several tests", () => {
  const prompt = { n_prompt: 64, n_gen: 0, avg_ns: 2e8, avg_ts: 426.67, samples_ns: [1e8, 3e8] };
  const generation = { n_prompt: 0, n_gen: 16, avg_ns: 4e8 };
  const expected = {
    prompt_tokens: 64,
    prompt_eval_ms: 200,
    completion_tokens: 17,
    decode_ms: 400,
    process: { exit_code: 0, startup_ms: null, rates_agree: true },
  };
  expect(read(JSON.stringify([prompt, generation], null, 2)).usage).toEqual(expected);
  expect(read(`log {line}\n${JSON.stringify(prompt)}\n${JSON.stringify(generation)}`).usage).toEqual(expected);
  expect(() => read(JSON.stringify([prompt, prompt]))).toThrow(/several tests/);
});

test('a declared metric takes its last match, or what it says, and has no value without one', () => {
  const metric = (pattern, reduce?) => ({ pattern, unit: 'ms', reduce });
  const metrics = { last: metric('t=(\\S+)'), total: metric('t=(\\S+)', 'sum'), absent: metric('u=(\\d*)') };
  expect(read(`t=1 t=2.5 t=oops u= ${RESULT}`, { metrics }).usage.custom).toEqual({ last: 2.5, total: 3.5 });
  expect(read('t=1', { metrics: { last: metrics.last } }).usage.custom).toEqual({ last: 1 });
  expect(() => read('t=1', { metrics })).toThrow(/match every pattern under `metrics`/);
  expect(() => metricReader({ metrics: { bare: metric('t=\\d+') } })).toThrow(/without a group/);
  expect(() => metricReader({ metrics: { ttft_ms: metric('(1)') } })).toThrow(/built-in/);
});

test('any output gives finite figures or a categorised failure', () => {
  const word = fc.oneof(
    fc.string(),
    fc.constantFrom(
      ...RESULT.split(' '),
      'GEN_IDS:',
      'A_SPEC',
      'decode_ms=1e999',
      'decode_tokens=0',
      'decode_tok_s=0',
      '{"n_prompt":1,"n_gen":0,"avg_ns":0}',
    ),
  );
  fc.assert(
    fc.property(fc.array(word), (words) => {
      try {
        const figures = Object.values(read(words.join(' ')).usage).filter((value) => typeof value === 'number');
        return figures.every((value) => Number.isFinite(value) && value >= 0);
      } catch (error) {
        return error instanceof RequestFailure;
      }
    }),
    { numRuns: 500 },
  );
});

test("placeholders are filled once, and other braces are the user's", () => {
  expect(fill('{prompt} {{seed}} {"a":1} {seed}', { prompt: '$& {seed}', seed: 1 })).toBe('$& {seed} {seed} {"a":1} 1');
  expect(() => placeholdersIn(['{promt}'])).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining('"prompt"') }),
  );
});

test('prefill and decoding may come in two records', () => {
  const { usage } = read('A_RESULT prompt_tokens=9 prefill_ms=3\nB_RESULT decode_tokens=4 decode_ms=8');
  expect(usage).toMatchObject({ prompt_tokens: 9, prompt_eval_ms: 3, completion_tokens: 5, decode_ms: 8 });
});
