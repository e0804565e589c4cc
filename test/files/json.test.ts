import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalDigest, formatJson, formatJsonInPieces, parseJson } from '../../lab/files/json.ts';

test('any value comes back from its formatted text', () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 4 }),
      (value) => JSON.stringify(parseJson(formatJson(value), 'f')) === JSON.stringify(value),
    ),
  );
});

test('the pieces of a text add up to it, at any depth', () => {
  const { nested } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 9, depthSize: 'xlarge' },
      fc.oneof(fc.constant(undefined), fc.string(), fc.tuple(fc.double(), fc.nat()), fc.jsonValue({ maxDepth: 1 })),
      tie('nested'),
    ),
    nested: fc.oneof(
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.string(), tie('value'), { maxKeys: 3 }),
    ),
  }));
  const buried = fc
    .tuple(nested, fc.nat(7))
    .map(([value, depth]) => Array.from({ length: depth }).reduce((inner) => ({ inner }), value));
  fc.assert(fc.property(buried, (value) => [...formatJsonInPieces(value)].join('') === formatJson(value)));

  const long = { samples: Array.from({ length: 20_000 }, (_, at) => [at / 4, at]) };
  const pieces = [...formatJsonInPieces(long)];
  expect(pieces.join('') === formatJson(long)).toBe(true);
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(formatJson(long).length / 10);
});

test.each([
  ['{"a": {"b": 1},\n "c": "a",\n "\\u0061": 2}', /f:3: the key "a" stands twice/],
  [`${'['.repeat(65)}${']'.repeat(65)}`, /nests deeper than 64/],
  ['{\n"a": 1,\n}', /f:3: this is not JSON/],
])('refuses %j', (text, message) => expect(() => parseJson(text, 'f')).toThrow(message));

test('a repeated key is found wherever it stands, however the text is spaced and whatever its strings hold', () => {
  const space = fc.constantFrom('', ' ', '\n\t');
  const word = fc.constantFrom('"a"', '"b"', '"__proto__"', '":"', '"\\":"', '"\\\\"');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word.map((text) => ({ text, repeats: false })),
      fc.array(tie('value'), { maxLength: 2 }).map((items) => ({
        text: `[${items.map(({ text }) => text)}]`,
        repeats: items.some(({ repeats }) => repeats),
      })),
      fc.array(fc.tuple(word, space, tie('value')), { maxLength: 3 }).map((entries) => ({
        text: `{${entries.map(([key, gap, { text }]) => `${key}${gap}:${text}`)}}`,
        repeats: new Set(entries.map(([key]) => key)).size < entries.length || entries.some((own) => own[2].repeats),
      })),
    ),
  }));
  const check = ({ text, repeats }) =>
    repeats ? expect(() => parseJson(text, 'f')).toThrow('stands twice') : expect(parseJson(text, 'f')).toBeDefined();
  fc.assert(
    fc.property(value, (own) => void check(own)),
    { seed: 1, numRuns: 500 },
  );
});

test('a digest does not depend on the order of keys', () => {
  expect(canonicalDigest({ a: 1, b: [2] })).toBe(canonicalDigest({ b: [2], a: 1 }));
  expect(canonicalDigest({ a: 1, b: [2] })).not.toBe(canonicalDigest({ a: 2, b: [1] }));
});
