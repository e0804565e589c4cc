import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { readYaml } from '../../lab/files/yaml.ts';
import { written } from '../workloads/support.ts';

const validator = new Ajv2020({ allErrors: true, verbose: true }).compile({
  type: 'object',
  additionalProperties: false,
  properties: { text: { type: 'string' }, count: { type: 'number' }, any: {} },
});
const read = async (text) => (await readYaml(written({ 'f.yaml': text }), validator, 'bad_workload')).value;

test.each(['1.10', '007', '1e3', '0x1F', 'true', 'null', 'no', '2024-01-02', '.inf', '12345678901234567890'])(
  '%s stays as it was written where text is wanted',
  async (source) => {
    expect(await read(`text: ${source}`)).toEqual({ text: source });
    expect(await read(`%YAML 1.1\n---\ntext: ${source}`)).toEqual({ text: source });
  },
);

test('where anything may stand, a number is one unless that would change it', async () => {
  expect(await read('any: [1.5, 007, 12345678901234567890, true]')).toEqual({
    any: [1.5, '007', '12345678901234567890', true],
  });
});

test('aliases, merges and ordinary comments work', async () => {
  expect(await read('any: [&a {x: 1}, {<<: *a, y: 2}]\ntext: a # 1 note\ncount: 2 #3')).toEqual({
    any: [{ x: 1 }, { x: 1, y: 2 }],
    text: 'a',
    count: 2,
  });
});

test('what only resembles a slip is read', async () => {
  const text = String.raw`{any: [[128,2048], '\bcat', "\\boxed\n", “a” or “b”], text: native #note
  }`;
  expect(await read(text)).toEqual({ any: [[128, 2048], '\\bcat', '\\boxed\n', '“a” or “b”'], text: 'native' });
  expect(await read('text: two words\n  #count: 1\n')).toEqual({ text: 'two words' });
});

test.each([
  ['count: "5"', /no quotes/],
  ['count: 0,7', /no quotes, commas/],
  ['text: #fff', /has no value/],
  ['{ text: Paris, France }', /a comma ends a value/],
])('the remedy for %s says how to write it', async (text, remedy) => {
  await expect(read(text)).rejects.toMatchObject({ remedy: expect.stringMatching(remedy) });
});

const laughs = Array.from({ length: 9 }, (_, at) => `  - &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);

test.each([
  ['a mistyped key', 'count: 1\ntxet: a', /f\.yaml:2:1: txet is not a known key/],
  ['a decimal comma', 'count: 1,5', /:1:1: count must be a number/],
  ['a repeated key', 'text: a\ntext: b', /:2:1: the key "text" stands twice/],
  ['text lost to a comment', 'text: Who is #1 here?', /:1:13: "#1 here\?" is a comment/],
  ['a colour lost to a comment', 'text: Name the colour #fff', /"#fff" is a comment/],
  ['a word boundary in double quotes', String.raw`text: "a\\b \bcat"`, /:1:13: \\b in double quotes is a control/],
  ['LaTeX in double quotes', String.raw`text: "Use \frac"`, /\\f in double quotes/],
  ['curly quotes', 'text: “Paris”', /:1:7: curly quotes/],
  ['grouped thousands in a list', 'any: [1,000]', /1,000 may be one value or two/],
  ['decimal commas in a list', 'any: [0,7, 0,9]', /0,7 may be one value or two/],
  ['a code fence', '```yaml\ntext: a\n```', /:1:1: a Markdown code fence/],
  ['a no-break space after a key', 'count: 1\ntext:\u00a0a', /:2:6: this is a no-break space/],
  ['indentation by no-break spaces', 'any:\n\u00a0\u00a0a: 1', /:2:1: this is a no-break space/],
  ['a tab', 'any:\n\t- a', /:2:1: Tabs/],
  ['two documents', 'text: a\n---\ntext: b', /:2:1: a second document/],
  ['a value that JSON lacks', 'any: [.nan]', /any\[0\] is not a finite number/],
  ['half a character', 'text: "\\ud83d"', /text holds half of a Unicode character/],
  ['a tag', 'any: !!binary aGk=', /:1:6: Unresolved tag/],
  ['an alias of itself', 'any: &a [*a]', /deeper than 32 levels/],
  ['deep nesting', `any: ${'['.repeat(40)}${']'.repeat(40)}`, /deeper than 32 levels/],
  ['nesting past the stack', `any: ${'['.repeat(9000)}${']'.repeat(9000)}`, /deeper than 32 levels/],
  ['aliases of aliases', `any:\n  - &a0 x\n${laughs.join('\n')}`, /alias count/],
  ['many aliases of a long text', `any: [&a ${'x'.repeat(100_000)}, ${Array(900).fill('*a')}]`, /grows past 64 MiB/],
  ['too many values', `any: [${'1,'.repeat(400_000)}]`, /more than 1000000 YAML tokens/],
])('%s is refused', async (_, text, message) => {
  await expect(read(text)).rejects.toMatchObject({ code: 'bad_workload', message: expect.stringMatching(message) });
});
