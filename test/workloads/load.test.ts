import { expect, test } from 'vitest';
import { loadWorkload } from '../../lab/workloads/load.ts';
import { load } from './support.ts';

const task = (keys) => `tasks:\n  - { id: a, ${keys} }\n`;

test('the digest covers the content of named files, and not how anything was saved', async () => {
  const body = (prompt, schema, tokens, document) =>
    `corpus: [{ title: T, ${document} }]\ntasks:\n  - { id: a, ${prompt}, check: { json: { ${schema} } } }\n  - { id: b, ${tokens} }`;
  const inline = await load(body('prompt: "one\\ntwo"', 'schema: { type: object }', 'tokens: [1, 2]', 'text: Text.'));
  const named = body('prompt_file: p', 'schema_file: s', 'tokens_file: t', 'file: d');
  const files = {
    p: Buffer.from('\ufeffone\r\ntwo\r\n', 'utf16le'),
    s: '{ "type": "object" }',
    t: '[1, 2]\n',
    d: 'Text.\n',
  };
  expect((await load(named, files)).digest).toBe(inline.digest);
  for (const change of [{ p: 'one' }, { s: '{}' }, { t: '1 3' }, { d: 'Other.' }]) {
    expect((await load(named, { ...files, ...change })).digest).not.toBe(inline.digest);
  }
});

test.each(['5 6 7 8', '5,6,7,8,', '[5, 6,\n 7, 8]\n', '5\r\n6\r\n\r\n7\t8'])(
  'the tokens file %j is cut to prompt_tokens',
  async (t) => {
    const { tasks } = await load(task('tokens_file: t, prompt_tokens: 3, max_output_tokens: 9'), { t });
    expect(tasks[0].firstQuestion()).toMatchObject({ tokenIds: [5, 6, 7], promptTokens: 3, maxOutputTokens: 9 });
  },
);

test.each([
  ['', {}, /:1:1: tasks is missing/],
  [task('case: c'), {}, /:4:5: tasks\[0\]\.prompt is missing/],
  [task('promt: x'), {}, /:4:14: tasks\[0\]\.promt is not a known key/],
  [`${task('prompt: x')}  - { id: a, prompt: y }`, {}, /:5:7: tasks\[1\]\.id repeats "a"/],
  [task('prompt_file: gone'), {}, /:4:14: .*gone: it does not exist/],
  [task('prompt_file: p'), { p: '\n' }, /names an empty file/],
  [task('prompt: x, prompt_file: p'), { p: 'y' }, /stands beside a prompt/],
  [task('tokens_file: t'), { t: '1 2\n3 4.5' }, /t:2: "4.5" is not a token id/],
  [task('tokens_file: t'), { t: '-1' }, /t:1: "-1" is not a token id/],
  [task('tokens_file: t'), { t: '[]' }, /holds no token ids/],
  [task('tokens_file: t, prompt_tokens: 3'), { t: '1 2' }, /is more than the 2 token ids/],
  [task('tokens: [1], prompt: x'), {}, /prompt stands beside token ids/],
  [task('prompt_tokens: 262145'), {}, /prompt_tokens must be <= 262144/],
  [task('prompt: x, needle: { text: y, position: 0 }'), {}, /needle has no text to hide in/],
  [task('prompt: x, retrieve: 1'), {}, /retrieve has nothing to search/],
  [task('prompt: x, calls: []'), {}, /calls has no tools/],
  [task('prompt: x, follow_ups: [{ prompt: y, check: { regex: "(" } }]'), {}, /follow_ups\[0\]\.check\.regex does not/],
  [`corpus: [{ title: T }]\n${task('prompt: x')}`, {}, /corpus\[0\] needs a text or a file/],
  [`tools: [{ name: t, description: d }]\n${task('prompt: x')}`, {}, /:3:9: tools\[0\] needs results or a builtin/],
  [
    `tools: [{ name: t, description: d, builtin: calculator }]\n${task('prompt: x, calls: [{ tool: u }]')}`,
    {},
    /tool cannot be "u"/,
  ],
  [`dataset: { file: f }\n${task('prompt: x')}`, {}, /dataset stands beside tasks/],
])('%j is refused with its line and cause', async (body, files, message) => {
  await expect(load(body, files)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});

test('a mistyped name gets the nearest one', async () => {
  await expect(loadWorkload('prompt-lader:512')).rejects.toMatchObject({
    remedy: expect.stringContaining('"prompt-ladder"'),
  });
});

test('other sizes make another workload, with a case for each', async () => {
  const { definition, tasks } = await loadWorkload('prompt-ladder@1.0.0:300,2k');
  expect(definition.id).toBe('prompt-ladder-sized');
  expect(tasks.map((sized) => [sized.case, sized.size.tokens, sized.firstQuestion().fixedLength])).toEqual([
    ['tokens-300', 300, true],
    ['tokens-2048', 2048, true],
  ]);
  expect((await loadWorkload('retrieval:8k')).tasks.map(({ id }) => id)).toEqual([
    'needle-early-8192',
    'needle-midway-8192',
    'needle-late-8192',
  ]);
  for (const bad of ['prompt-ladder:', 'prompt-ladder:257k', 'prompt-ladder:1.5k', 'quick:512']) {
    await expect(loadWorkload(bad)).rejects.toMatchObject({ code: 'bad_usage' });
  }
});
