import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collectPair, parseNumber } from '../../lab/cli/flags.ts';

test('a number comes back from its text, and with a comma or a unit it is refused', () => {
  fc.assert(
    fc.property(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.constantFrom(',5', 'k', ' 1'),
      (value, more) => {
        expect(parseNumber(String(value)) === value).toBe(true);
        expect(() => parseNumber(value + more)).toThrow('Give a number');
      },
    ),
  );
});

test('a pair is divided at its first sign', () => {
  const value = fc.string({ unit: fc.constantFrom(...'a= \n') });
  fc.assert(fc.property(value, (text) => collectPair(`key=${text}`).key === text));
});
