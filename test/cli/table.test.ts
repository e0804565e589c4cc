import fc from 'fast-check';
import { expect, test } from 'vitest';
import { table } from '../../lab/cli/table.ts';

const ROWS = [
  ['', 'median', 'range', 'cv', ''],
  ['Decode', '178 tokens/s', '145 to 225', '16.0%', ''],
  ['First token', '26.7 ms', '25.2 to 34.7', '12.9%', 'none of the prompt was cached'],
];
const at = (width) => table(ROWS, { headings: 1, rightAligned: [3], width }).split('\n');

test('the last column wraps where there is room for it', () => {
  expect(at(70).slice(2)).toEqual([
    'First token  26.7 ms       25.2 to 34.7  12.9%  none of the prompt was',
    '                                                cached',
  ]);
});

test('a table that is too wide is cut into parts, which repeat its first column', () => {
  expect(at(50)).toEqual([
    '             median        range            cv',
    'Decode       178 tokens/s  145 to 225    16.0%',
    'First token  26.7 ms       25.2 to 34.7  12.9%',
    '',
    'First token  none of the prompt was cached',
  ]);
});

test('with no room for that, each figure stands beside its heading', () => {
  expect(at(24).slice(0, 4)).toEqual(['Decode', '  median: 178 tokens/s', '  range: 145 to 225', '  cv: 16.0%']);
});

test('at any width, no line is too long and no word is lost', () => {
  const cell = fc.array(fc.stringMatching(/^[a-z]{1,12}$/), { minLength: 1, maxLength: 5 }).map((own) => own.join(' '));
  const rows = fc
    .integer({ min: 2, max: 7 })
    .chain((length) => fc.array(fc.array(cell, { minLength: length, maxLength: length }), { minLength: 2 }));
  fc.assert(
    fc.property(rows, fc.integer({ min: 20, max: 120 }), fc.nat(1), (given, width, headings) => {
      const text = table(given, { width, headings, indent: '  ' });
      expect(text.split('\n').filter((line) => line.length > width)).toEqual([]);
      const shown = new Set(text.split(/\s+/));
      const words = given.slice(headings).flatMap((row) => row.flatMap((own) => own.split(' ')));
      expect(words.filter((word) => !shown.has(word))).toEqual([]);
    }),
  );
});
