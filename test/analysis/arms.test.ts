import { expect, test } from 'vitest';
import { compareArms } from '../../lab/analysis/arms.ts';
import { detailOf, outcome, trial, trialAt } from '../support/records.ts';

const DESIGN = { baseline: 'old', margin: 0.03, family: 1, shard: null };

test.each([
  [[0, 1, 2, 3], 4],
  [[0, 1, 2, 3, 4], 8],
  [[0, 2, 4, 6], 8],
])('with pairs %j of 8 disturbed, %i count: the clean ones must be four, and of both orders', (busy, pairs) => {
  const arms = [100, 200].map((rate, arm) => {
    const trials = Array.from({ length: 8 }, (_, pair) => {
      const checks = busy.includes(pair) ? { no_contention_during_run: 'busy_process' } : {};
      return trialAt(pair, rate + pair, { pair, slot: 2 * pair + ((pair + arm) % 2), checks });
    });
    return detailOf(trials);
  });
  const { comparisons } = compareArms(arms, { ...DESIGN, metric: 'decode_tokens_per_s' });
  expect(comparisons).toMatchObject([{ pairs, verdict: 'better' }]);
});

test.each([
  [5, 1, 'inconclusive'],
  [6, 1, 'better'],
  [6, 2, 'inconclusive'],
])('%i tasks gained and none lost, in a family of %i, is %s', (tasks, family, verdict) => {
  const arms = ['checker_failure', null].map((failure_category, slot) => {
    const outcomes = Array.from({ length: tasks }, (_, at) => outcome({ task_id: `task-${at}`, failure_category }));
    return detailOf([trial(0, { pair: 0, slot, outcomes })]);
  });
  expect(compareArms(arms, { ...DESIGN, family, metric: 'success_rate' }).comparisons).toMatchObject([{ verdict }]);
});
