import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalDigest, formatJson, parseJson } from '../../lab/files/json.ts';

test('any value comes back from its formatted text', () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 4 }),
      (value) => JSON.stringify(parseJson(formatJson(value), 'f')) === JSON.stringify(value),
    ),
  );
});

test.each([
  ['{"a": {"b": 1},\n "c": "a",\n "\\u0061": 2}', /f:3: the key "a" stands twice/],
  [`${'['.repeat(65)}${']'.repeat(65)}`, /nests deeper than 64/],
  ['{\n"a": 1,\n}', /f:3: this is not JSON/],
])('refuses %j', (text, message) => expect(() => parseJson(text, 'f')).toThrow(message));

test('a digest does not depend on the order of keys', () => {
  expect(canonicalDigest({ a: 1, b: [2] })).toBe(canonicalDigest({ b: [2], a: 1 }));
  expect(canonicalDigest({ a: 1, b: [2] })).not.toBe(canonicalDigest({ a: 2, b: [1] }));
});
