import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadChatCodec } from '../../../lab/models/chat.ts';
import { syntheticVocabulary } from '../../../lab/models/synth/vocabulary.ts';
import { TOKEN_TYPE, vocabularyMetadata } from '../../../lab/models/tokenizer/vocabulary.ts';
import { readCall } from '../../../lab/runtimes/native/call-syntax.ts';
import { streamText } from '../../../lab/runtimes/native/stream.ts';
import { requireToolCalling } from '../../../lab/runtimes/native/tool-calls.ts';
import { smallGguf } from '../../models/support/gguf.ts';

/** Its markers are control tokens, as checkpoints have them. */
async function codecWith(markers, call, opening) {
  const { tokens, types, ...rest } = syntheticVocabulary(300, 'gpt-2');
  const chatTemplate = `{{ tools | tojson }}{% for m in messages %}{% for c in m.tool_calls or [] %}${call}{% endfor %}{% endfor %}${opening}`;
  const added = markers.split(' ');
  const vocabulary = { tokens: [...tokens, ...added], types: [...types, ...added.map(() => TOKEN_TYPE.control)] };
  return loadChatCodec(await smallGguf(vocabularyMetadata({ ...rest, ...vocabulary, chatTemplate })));
}

const gemma = await codecWith(
  '<|channel> <channel|> <|tool_call> <tool_call|> <|"|> <|tool_response> <turn|>',
  '<|tool_call>call:{{ c.function.name }}{key:<|"|>value<|"|>}<tool_call|>',
  '<turn|>{{ "\\n" }}',
);
const gptOss = await codecWith(
  '<|start|> <|channel|> <|constrain|> <|message|> <|end|> <|call|> <|return|>',
  '<|start|>assistant to=functions.{{ c.function.name }}<|channel|>commentary json<|message|>{}<|call|>',
  '<|start|>assistant',
);

/** The engine writes `text` up to its first stop token. */
async function replyOf(codec, text) {
  async function* generate({ stopTokens }) {
    for (const id of codec.encode(text)) {
      yield { type: 'tokens', ids: [id] };
      if (stopTokens.includes(id)) return yield { type: 'done', reason: 'stop' };
    }
    yield { type: 'done', reason: 'length' };
  }
  const request = { messages: [], tools: [{ name: 'find', parameters: {} }], think: null };
  let content = '';
  for await (const event of streamText({ generate }, codec, request, new AbortController().signal)) {
    if (event.kind === 'content') content += event.text;
    if (event.type === 'done')
      return [content, event.reason, ...event.toolCalls.map((call) => `${call.name} ${call.arguments}`)];
  }
}

test("Gemma 4's and gpt-oss's templates may take tools", () => {
  for (const codec of [gemma, gptOss]) expect(() => requireToolCalling(codec, 'm.gguf')).not.toThrow();
});

test('a turn that Gemma 4 ended is followed by a new one', () => {
  expect(gemma.renderChat([])).toMatch(/<turn\|>\n<\|turn>model\n$/);
});

const CALL = '<|tool_call>call:find{q:<|"|>é<|"|>}<tool_call|>';
const FOUND = 'find {"q":"é"}';

test.each([
  [`${CALL}${CALL}<|tool_response>made up${CALL}`, ['', 'tool_calls', FOUND, FOUND]],
  [`<|channel>thought\nhm<channel|>Wait.${CALL}<|tool_response>`, ['Wait.', 'tool_calls', FOUND]],
  [`<|channel>thought\nhm${CALL}<|tool_response>`, ['', 'tool_calls', FOUND]],
  ['<|tool_call>call:find{q:<|"|>cut', ['', 'length', ' call:find{q:<|"|>cut']],
  ['call:find{}<turn|>', ['call:find{}', 'stop']],
])("Gemma 4's %j is %j", async (text, expected) => {
  expect(await replyOf(gemma, text)).toEqual(expected);
});

test.each([
  [`{ a b : 1, 'c':"x, y: z", "d":[], <|"|>e:<|"|>:null }`, '{ "a b": 1, "c":"x, y: z", "d":[], "e:":null }'],
  ['{q:bare}', '{q:bare}'],
])("Gemma 4's arguments %s are %s", (written, expected) => {
  expect(readCall(`call:find${written}`, [])).toEqual({ name: 'find', arguments: expected });
});

test('any arguments come back as Gemma 4 writes them', () => {
  const write = (value) => {
    if (typeof value === 'string') return `<|"|>${value}<|"|>`;
    if (Array.isArray(value)) return `[${value.map(write)}]`;
    if (value === null || typeof value !== 'object') return JSON.stringify(value);
    return `{${Object.entries(value).map(([key, inner]) => `${key}:${write(inner)}`)}}`;
  };
  const key = fc.stringMatching(/^[a-z_][\w.-]{0,5}$/);
  const text = fc.string({ unit: fc.constantFrom(...`a{}[],:"'\\\n <|>é`) }).filter((one) => !/<\|"/.test(one));
  const values = [text, fc.integer(), fc.constantFrom(true, null, -1.5e-7)];
  fc.assert(
    fc.property(fc.object({ key, values, maxDepth: 3 }), (given) => {
      expect(readCall(`call:f${write(given)}`, []).arguments).toBe(JSON.stringify(given));
    }),
  );
});

const THOUGHT = '<|channel|>analysis<|message|>Send it to=functions.other<|end|><|start|>assistant';
const ARGUMENTS = '<|message|>{"q":"é"}<|call|>';

test.each([
  [`${THOUGHT}<|channel|>commentary to=functions.find <|constrain|>json${ARGUMENTS}`, ['', 'tool_calls', FOUND]],
  [`<|channel|>analysis to=functions.find<|constrain|>json${ARGUMENTS}`, ['', 'tool_calls', FOUND]],
  [` to=functions.find<|channel|>commentary json${ARGUMENTS}`, ['', 'tool_calls', FOUND]],
  [
    `<|channel|>commentary<|message|>Wait.<|end|><|start|>assistant to=functions.find<|channel|>commentary${ARGUMENTS}`,
    ['Wait.', 'tool_calls', FOUND],
  ],
  ['<|channel|>analysis to=python code<|message|>1 + 1<|call|>', ['', 'tool_calls', 'python 1 + 1']],
  [`${THOUGHT}<|channel|>final<|message|>4<|return|>`, ['4', 'stop']],
  ['<|channel|>commentary to=functions.fi', ['', 'length']],
])("gpt-oss's %j is %j", async (text, expected) => {
  expect(await replyOf(gptOss, text)).toEqual(expected);
});
