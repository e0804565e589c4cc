import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadChatCodec } from '../../../lab/models/chat.ts';
import { syntheticVocabulary } from '../../../lab/models/synth/vocabulary.ts';
import { vocabularyMetadata } from '../../../lab/models/tokenizer/vocabulary.ts';
import { promptTokens, streamText } from '../../../lab/runtimes/native/stream.ts';
import { requireToolCalling, toolCallReader } from '../../../lab/runtimes/native/tool-calls.ts';
import { smallGguf } from '../../models/support/gguf.ts';
import { toolTemplate } from './tool-template.ts';

async function codecWith(chatTemplate) {
  return loadChatCodec(await smallGguf(vocabularyMetadata({ ...syntheticVocabulary(300, 'gpt-2'), chatTemplate })));
}

const codec = await codecWith(toolTemplate());
const TOOLS = [{ name: 'find', description: 'Finds.', parameters: { type: 'object' } }];
const REQUEST = { messages: [{ role: 'user', content: 'Hi' }], tools: TOOLS, think: null };
const CALL = '<tool_call>\n{"name": "find", "arguments": {"q": "é"}}\n</tool_call>';

async function streamed(text, request = REQUEST) {
  const ids = codec.encode(text);
  async function* generate() {
    for (const id of ids) yield { type: 'tokens', ids: [id] };
    yield { type: 'done', reason: 'stop', prefillMs: 1, decodeMs: 1 };
  }
  const events = [];
  for await (const event of streamText({ generate }, codec, request, new AbortController().signal)) events.push(event);
  const { reason, toolCalls } = events.pop();
  expect(events.flatMap((chunk) => chunk.ids)).toEqual(ids);
  const content = events.map((chunk) => (chunk.kind === 'content' ? chunk.text : '')).join('');
  return { content, reason, first: events[0].kind, calls: toolCalls?.map((call) => [call.name, call.arguments]) };
}

const FOUND = ['find', '{"q":"é"}'];

test.each([
  [CALL, { content: '', first: 'tool_call', reason: 'tool_calls', calls: [FOUND] }],
  [`One moment. ${CALL}\n${CALL}`, { content: 'One moment. ', first: 'content', calls: [FOUND, FOUND] }],
  ['<tool_call>{"name": "find"}', { calls: [['find', '{}']] }],
  ['<tool_call>find(q)</tool_call>', { calls: [['', 'find(q)']] }],
  ['<tool_call>null</tool_call>', { calls: [['', 'null']] }],
  ['1 < 2, <tool> and <tool_', { content: '1 < 2, <tool> and <tool_', reason: 'stop', calls: [] }],
])('the reply %j is read as %j', async (text, expected) => {
  expect(await streamed(text)).toMatchObject(expected);
});

test.each([
  [
    { code: '007', count: '7', exact: 'True' },
    { code: '007', count: 7, exact: true },
  ],
  [
    { code: '12', where: '{"shelf": [1]}' },
    { code: '12', where: { shelf: [1] } },
  ],
  [
    { code: ' two\n\nlines <b>', count: 'many' },
    { code: ' two\n\nlines <b>', count: 'many' },
  ],
  [{}, {}],
])("a call in tags has the types of its tool's schema: %j", async (written, expected) => {
  const properties = { code: { type: 'string' }, count: { type: 'integer' } };
  const request = { ...REQUEST, tools: [{ ...TOOLS[0], parameters: { type: 'object', properties } }] };
  const parameters = Object.entries(written).map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`);
  const reply = (body) => `<tool_call>\n<function=find>\n${body}</function>\n</tool_call>`;
  expect((await streamed(reply(parameters.join('')), request)).calls).toEqual([['find', JSON.stringify(expected)]]);
  expect((await streamed(reply(`${parameters.join('')}<parameter=cut>`), request)).calls[0][0]).toBe('');
});

test('without tools, a call is only text', async () => {
  expect(await streamed(CALL, { ...REQUEST, tools: undefined })).toMatchObject({ content: CALL, calls: undefined });
});

test('however tokens divide a call, it is found, and every chunk keeps its order and time', () => {
  const text = `a < b ${CALL}`;
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: text.length - 1 })), (cuts) => {
      const starts = [0, ...cuts.sort((a, b) => a - b)];
      const reader = toolCallReader(TOOLS);
      const chunks = starts.flatMap((at, index) =>
        reader.push({ at, kind: 'content', text: text.slice(at, starts[index + 1]) }),
      );
      expect(chunks.map(({ at }) => at)).toEqual(starts);
      expect(reader.end()).toEqual({ held: [], toolCalls: [{ id: 'call_0', name: 'find', arguments: FOUND[1] }] });
    }),
  );
});

test('a call in the reasoning is none', () => {
  const reader = toolCallReader(TOOLS);
  expect(reader.push({ kind: 'reasoning', text: CALL })).toMatchObject([{ kind: 'reasoning' }]);
  expect(reader.end().toolCalls).toEqual([]);
});

test('tools, calls and results reach the template', () => {
  const call = { id: 'c', name: 'find', arguments: '{"q":1}' };
  const messages = [
    { role: 'assistant', content: '', toolCalls: [call] },
    { role: 'tool', content: 'here', answers: call },
  ];
  const prompt = codec.decode(promptTokens(codec, { ...REQUEST, messages }));
  expect(prompt).toContain('{"type": "function", "function": {"name": "find", "description": "Finds."');
  expect(prompt).toContain('<tool_call>{"name": "find", "arguments": {"q": 1}}</tool_call>tool here');
});

test.each([
  ['{# tools #}{{ messages[0].content }}', 'of m.gguf ignores tools'],
  [toolTemplate('{{ call.function | tojson }}'), 'a syntax that the lab does not read'],
  [toolTemplate('<tool_call><function={{ call.function.name }}></tool_call>'), 'a syntax that the lab does not read'],
])('a template whose calls cannot be read is refused: %#', async (template, message) => {
  const other = await codecWith(template);
  expect(() => requireToolCalling(other, 'm.gguf')).toThrow(message);
  expect(() => requireToolCalling(codec, 'm.gguf')).not.toThrow();
});
