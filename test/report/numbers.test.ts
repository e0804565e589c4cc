import { expect, test } from 'vitest';
import { bareValue, withUnit } from '../../lab/report/numbers.ts';

test('a share is shown as all or nothing only if it is', () => {
  const shown = [0, 0.004, 0.005, 0.994, 0.996, 1].map((share) => bareValue(share, 'fraction'));
  expect(shown).toEqual(['0%', '<1%', '1%', '99%', '>99%', '100%']);
});

test('one token is singular', () => {
  expect([1, 2].map((value) => withUnit(value, 'tokens'))).toEqual(['1 token', '2 tokens']);
});
