import { expect, test } from 'vitest';
import { figuresOfCell } from '../../lab/analysis/experiment.ts';
import { detailOf, outcome, request, trial } from '../support/records.ts';

test.each([
  ['temperature', 900],
  ['repetitions', 900],
  ['cooldown', 900],
  ['depth', 20],
])('the second cell along %s has a cold first token of %i ms', (axis, cold) => {
  const cells = [900, 20].map((ttft_ms, slot) => {
    const outcomes = [outcome({ requests: [request({ ttft_ms, prompt_cached_tokens: null })] })];
    const detail = detailOf([trial(0, { slot, outcomes })], (own) => Object.assign(own.workload, { cache: 'warm' }));
    return { variant: 'only', axes: { [axis]: slot + 1 }, detail };
  });
  expect(figuresOfCell(cells[1], cells, null).cold_ttft_ms).toBe(cold);
});
