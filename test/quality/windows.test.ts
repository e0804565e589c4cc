import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bundledText, ownText } from '../../lab/quality/text.ts';
import { scoredIn, windowsOf } from '../../lab/quality/windows.ts';
import { RELEASED_CORPORA } from '../../lab/record/released-corpora.ts';
import { bareFile } from '../verify/support.ts';

const BOS = -1;
/** A token for each character. */
const encode = (text) => Array.from(text, (character: string) => character.codePointAt(0));
const codec = (opening = [BOS]) => ({ encode, opening, hasTemplate: false });
const counting = (length) => String.fromCodePoint(...Array.from({ length }, (_, at) => 256 + at));
const cut = (text, sizes = {}, opening = [BOS]) =>
  windowsOf({ corpus: null, ...text }, codec(opening), { longestContext: 4096, limit: 16384, ...sizes });
const all = ({ units }) => units.flatMap(({ windows }) => windows);
const scored = (found) => all(found).flatMap(({ tokens, from }) => tokens.slice(from));

test.each(RELEASED_CORPORA)('$name is as it was released', async ({ name, digest, kinds, documents }) => {
  const text = await bundledText(name);
  expect(text.digest).toBe(digest);
  expect(text.documents.map(({ id, kind }) => [id, kind])).toEqual(documents.map((id, at) => [id, kinds[at % 4]]));
});

test("running text has llama-perplexity's windows: BOS in the place of each first token, and second halves", () => {
  const tokens = [BOS, ...encode(counting(150))];
  const found = cut({ running: counting(150) }, { context: 64 });
  expect(all(found)).toEqual(
    [0, 64].map((start) => ({ tokens: [BOS, ...tokens.slice(start + 1, start + 64)], from: 33 })),
  );
  expect(found.isWhole).toBe(true);
  const limited = cut({ running: counting(9000) }, { context: 64, limit: 100 });
  expect([scoredIn(all(limited)), limited.isWhole]).toEqual([100, false]);
});

test('a short text gets smaller windows unless their size was given, and too short a text is refused', () => {
  expect(cut({ running: counting(600) })).toMatchObject({ context: 64, units: { length: 9 } });
  expect(() => cut({ running: counting(400) }, { context: 512 })).toThrow('less than one window of 512');
  expect(() => cut({ running: '' })).toThrow('too short');
  expect(() => cut({ documents: [{ text: 'Hi' }] })).toThrow('too short');
});

test('each token of a document is scored once, in windows that fit, and no published sum is of a few tokens', () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 200 }), { maxLength: 80 });
  fc.assert(
    fc.property(lengths, fc.integer({ min: 32, max: 100 }), fc.boolean(), (own, context, hasBos) => {
      const documents = [20, ...own].map((length) => ({ text: counting(length) }));
      const found = cut({ documents }, { context }, hasBos ? [BOS] : []);
      expect(scored(found).join()).toBe(documents.flatMap(({ text }) => encode(text).slice(hasBos ? 0 : 1)).join());
      expect(Math.max(...all(found).map(({ tokens }) => tokens.length))).toBeLessThanOrEqual(context);
      expect(Math.min(...found.units.map(({ tokens }) => tokens))).toBeGreaterThanOrEqual(15);
      expect(found.units.length).toBeLessThanOrEqual(32);
    }),
    { numRuns: 30 },
  );
});

test('of a conversation only the reply is scored, after as much of the prompt as fits', () => {
  const reply = 'Twenty letters, say.';
  const messages = [
    { role: 'user', content: counting(500) },
    { role: 'assistant', content: reply },
  ];
  const found = cut({ documents: [{ messages }] }, { context: 64 });
  expect(all(found)).toMatchObject([{ from: 32, tokens: { 0: BOS } }]);
  expect(scored(found)).toEqual(encode(reply));
});

test('a small limit is shared among the kinds of the corpus', async () => {
  const { units, isWhole } = cut(await bundledText(), { limit: 256 });
  expect([units.length, new Set(units.map(({ kind }) => kind)).size, isWhole]).toEqual([8, 4, false]);
});

test('a text is the same however it was saved', async () => {
  const read = (content, name = 'a.txt') => ownText(bareFile(content, name));
  const clean = await read('één\ntwee');
  for (const saved of ['\ufefféén\r\ntwee\r\n', Buffer.from('\ufefféén\ntwee\n', 'utf16le')])
    expect(await read(saved)).toEqual(clean);
  const rows = await read('{"text":"a"}\n{"text":""}\n{"Text":"b"}', 'a.jsonl');
  expect(rows.documents).toEqual([{ text: 'a' }, { text: 'b' }]);
  expect(await read('id,text\n1,a\n2,b\n', 'a.csv')).toEqual(rows);
  const chat =
    '{"conversations":[{"from":"human","value":"q"},{"from":"gpt","value":"r"},{"from":"human","value":"x"}]}';
  expect((await read(chat, 'a.jsonl')).documents[0].messages.at(-1)).toEqual({ role: 'assistant', content: 'r' });
  for (const [content, name] of [
    ['{"body":"a"}', 'a.jsonl'],
    ['body\na', 'a.csv'],
  ])
    await expect(read(content, name)).rejects.toMatchObject({
      remedy: expect.stringContaining('Give each row a "text"'),
    });
});
