import { expect, test } from 'vitest';
import { clientWatcher } from '../../../lab/runtimes/llama-server/clients.ts';
import { request } from '../../support/records.ts';

const OUR_SEED = 42;
const slot = (id_task, rest = {}) => ({ id_task, is_processing: false, params: { seed: OUR_SEED }, ...rest });
const busy = (task) => slot(task, { is_processing: true });
const foreign = (task) => slot(task, { params: { seed: 7 } });

/** Takes at most 8 + 100 + 320 / 32 = 118 task numbers. */
const ours = request({ prompt_tokens: 320, completion_tokens: 100 });
const uncounted = request({ completion_tokens: null });

/** Each repetition is its slots before, its slots after and its requests. Gives the check of the last. */
async function lastCheck(repetitions, seeds = [OUR_SEED]) {
  const answers = repetitions.flatMap((repetition) => repetition.slice(0, 2));
  const watch = clientWatcher({ probe: async () => ({ text: JSON.stringify(answers.shift()) }) }, '/slots');
  let code = '';
  for (const [, , requests = [ours]] of repetitions) code = await (await watch(new Set(seeds)))(requests);
  return code;
}

const FIRST = [[slot(0)], [slot(100)]];
/** After the first: 118 for its last request, 8 for the lab's questions, and 118 for the next request. */
const MOST = 100 + 118 + 8 + 118;

// biome-ignore format: one case to a line
test.each([
  ['our own tasks alone', [FIRST], 'passed'],
  ['a server whose first task is ours', [[[slot(-1)], [slot(0)]]], 'passed'],
  ['slots without task numbers', [[[{}], [{}]]], 'not_reported'],
  ['no slots before', [[[], [slot(100)]]], 'not_reported'],
  ['no slots after', [[[busy(0)], []]], 'not_reported'],
  ['a slot that is busy before', [[[slot(0), busy(1)], [slot(100), slot(1)]]], 'other_client'],
  ['a slot that is busy after', [[[slot(0), slot(1)], [slot(100), busy(101)]]], 'other_client'],
  ['a new task with a foreign seed', [[[slot(0), slot(1)], [slot(100), foreign(2)]]], 'other_client'],
  ['an old task with a foreign seed', [[[slot(0), foreign(1)], [slot(100), foreign(1)]]], 'passed'],
  ['a new task that shows no seed', [[[slot(0)], [slot(100, { params: {} })]]], 'passed'],
  ['as many task numbers as ours can take', [FIRST, [[slot(100), slot(1)], [slot(MOST), slot(1)]]], 'passed'],
  ['more task numbers than that', [FIRST, [[slot(100), slot(1)], [slot(MOST + 4), slot(1)]]], 'other_client'],
  ['as many as two requests can take', [FIRST, [[slot(100)], [slot(MOST + 118)], [ours, ours]]], 'passed'],
  ['many, for a request that was not counted', [FIRST, [[slot(100)], [slot(9999)], [uncounted]]], 'passed'],
  ['many, with no earlier repetition to count from', [[[slot(100)], [slot(9999)]]], 'passed'],
  ['many, after tasks between the repetitions', [FIRST, [[slot(500)], [slot(9999)]]], 'passed'],
])('other clients are judged from %s', async (_, repetitions, code) => {
  expect(await lastCheck(repetitions)).toBe(code);
});

test('no seed is foreign where the lab does not know its own', async () => {
  expect(await lastCheck([[[slot(0)], [foreign(100)]]], [])).toBe('passed');
});

test.each([
  ['timeout', 'passed'],
  ['stalled', 'passed'],
  ['oversized_stream', 'passed'],
  ['server_error', 'other_client'],
])(
  'a slot that stays busy after a request that ended in %s is %s, then and at the next start',
  async (failure, code) => {
    const abandoned = [[slot(0)], [busy(100)], [ours, request({ failure })]];
    expect([await lastCheck([abandoned]), await lastCheck([abandoned, [[busy(100)], [slot(200)]]])]).toEqual([
      code,
      code,
    ]);
  },
);
