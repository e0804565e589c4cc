import { expect, test } from 'vitest';
import { impossibleFigures } from '../../lab/analysis/impossible.ts';
import { outcome, request, trial } from '../support/records.ts';

const LIMITS = { maxOutputTokens: 100, context: 100 };

test.each([
  ['completion_tokens', (value) => ({ completion_tokens: value }), 101],
  ['prompt_tokens', (value) => ({ prompt_tokens: value }), 100],
  ['prompt_cached_tokens', (value) => ({ prompt_cached_tokens: value }), 100],
  ['wall_ms', (value) => ({ wall_ms: 1000, prompt_eval_ms: 22, decode_ms: value }), 1000],
  ['runtime_total_ms', (value) => ({ runtime_total_ms: 1000, prompt_eval_ms: 22, decode_ms: value }), 1000],
  ['runtime_total_ms', (value) => ({ wall_ms: 2000, runtime_total_ms: value }), 2042],
  ['load_ms', (value) => ({ wall_ms: 2000, load_ms: value }), 2042],
])('%s is impossible just past its bound, and not at it', (key, changesFor, most) => {
  const pathsAt = (value) => {
    const outcomes = [outcome({ requests: [request(), request(changesFor(value))] })];
    return impossibleFigures([trial(0, { outcomes })], LIMITS).map(({ path }) => path.join('.'));
  };
  expect([pathsAt(most), pathsAt(most + 1)]).toEqual([[], [`repetitions.0.outcomes.0.requests.1.${key}`]]);
});

test('a limit that is unknown bounds nothing', () => {
  expect(impossibleFigures([trial(0)], { maxOutputTokens: null, context: null })).toEqual([]);
});
