import { describe, expect, test } from 'vitest';
import { loadChatCodec } from '../../lab/models/chat.ts';
import { uint32 } from '../../lab/models/gguf/write.ts';
import { inspectModel } from '../../lab/models/inspect.ts';
import { syntheticVocabulary } from '../../lab/models/synth/vocabulary.ts';
import { vocabularyMetadata } from '../../lab/models/tokenizer/vocabulary.ts';
import { converted } from '../native/architectures/models.ts';
import { checkpointFiles, convert, json } from './support/checkpoint.ts';
import { fixture, TEXTS, TOKENIZERS } from './support/fixtures.ts';
import { smallGguf } from './support/gguf.ts';

const HELLO = [{ role: 'user', content: 'Hi' }];

async function codecWith(changes: object) {
  return loadChatCodec(await smallGguf({ ...vocabularyMetadata(syntheticVocabulary(300, 'gpt-2')), ...changes }));
}
const withTemplate = (template?: string) => codecWith({ 'tokenizer.chat_template': template });

describe.each(TOKENIZERS)('a converted %s tokenizer', async (tokenizer) => {
  const { path } = await convert(checkpointFiles('qwen2', { tokenizer }));
  const codec = await loadChatCodec(path);

  test('is recognised, and gives the ids of the original', async () => {
    expect((await inspectModel(path)).preTokenizer).toBe(/sentencepiece|gemma/.test(tokenizer) ? 'default' : tokenizer);
    expect(TEXTS.map(codec.encode)).toEqual(fixture(`tokenizer-${tokenizer}`).ids);
  });

  test('decodes them to the text, in whole characters', () => {
    for (const text of TEXTS.filter((candidate) => !/<\|im_|s>/.test(candidate))) {
      const decoder = codec.streamDecoder();
      const pieces = [...codec.encode(text).map(decoder.push), decoder.flush()];
      expect(pieces.join('')).toBe(tokenizer.startsWith('qwen') ? text.normalize('NFC') : text);
    }
  });
});

test('control tokens decode to nothing, added words to themselves, and half a character to U+FFFD', async () => {
  const codec = await loadChatCodec((await convert(checkpointFiles('qwen2'))).path);
  expect(codec.decode(codec.encode('<|im_start|><think>a</think><|im_end|>'))).toBe('<think>a</think>');
  expect(codec.decode(codec.encode('𝄞').slice(0, -1))).toBe('\ufffd');
});

test('Gemma 4 keeps its merges, and gives the ids of the original', async () => {
  const path = await converted('gemma4-experts');
  const codec = await loadChatCodec(path);
  expect((await inspectModel(path)).tokenizer).toBe('gemma4');
  expect(TEXTS.map(codec.encode)).toEqual(fixture('tokenizer-gemma').ids);
  expect(codec.decode(codec.encode(' é𝄞  a\n\n'))).toBe(' é𝄞  a\n\n');
});

test("gpt-oss's <|end|> stops no reply, and its channels can be read", async () => {
  const { scheme, tokens, types } = syntheticVocabulary(300, 'gpt-4o');
  const codecOf = (controls) =>
    codecWith(
      vocabularyMetadata({ scheme, tokens: [...tokens, ...controls], types: [...types, ...controls.map(() => 3)] }),
    );
  const codec = await codecOf(['<|end|>', '<|return|>', '<|channel|>', '<|message|>']);
  expect(codec.stopTokens.filter((id) => id >= 300)).toEqual([301]);
  expect(codec.decode([302, ...codec.encode('final'), 303, 301])).toBe('<|channel|>final<|message|>');
  expect((await codecOf(['<|end|>'])).stopTokens).toContain(300);
});

test('SentencePiece joins equal pairs from the left', async () => {
  const scheme = { kind: 'sentencepiece', scores: [0, -1, -2], addSpacePrefix: false } as const;
  const path = await smallGguf(
    vocabularyMetadata({ scheme, tokens: ['a', 'aa', 'aaa'], types: [1, 1, 1], addBos: false }),
  );
  expect((await loadChatCodec(path)).encode('aaaaa')).toEqual([1, 2]);
});

test.each([
  ['llama-bpe', '{{ bos_token }}x', 1],
  ['llama-bpe', 'x', 1],
  ['sentencepiece', '{{ bos_token }}x', 1],
  ['qwen2', '{{ bos_token }}x', 1],
  ['qwen2', 'x', 0],
])('%s with the template %s has %i BOS', async (tokenizer, chat_template, count) => {
  const codec = await loadChatCodec(
    (await convert(checkpointFiles('qwen2', { tokenizer, settings: { chat_template } }))).path,
  );
  expect(codec.encodeChat(HELLO)).toEqual(codec.encode(`${'<s>'.repeat(count)}x`));
});

test('every end token of the checkpoint stops a reply', async () => {
  const files = { ...checkpointFiles('qwen2'), 'generation_config.json': json({ eos_token_id: [7, 602, 9] }) };
  const codec = await loadChatCodec((await convert(files)).path);
  expect(codec.stopTokens).toEqual([...codec.encode('</s>'), 7, 9, ...codec.encode('<|im_end|>')]);
});

test('the template gets the thinking switch, tools, parsed arguments and a fixed date', async () => {
  const codec = await withTemplate(
    '{{ enable_thinking if enable_thinking is defined else "unset" }}|{% if tools %}{{ tools[0].name }}{% endif %}|' +
      '{% for m in messages if m.tool_calls is defined %}{{ m.tool_calls[0].function.arguments.city }}{% endfor %}|{{ strftime_now("%d %b %Y") }}',
  );
  const call = { role: 'assistant', content: '', tool_calls: [{ function: { arguments: '{"city":"Oslo"}' } }] };
  expect(codec.renderChat([{ ...HELLO[0], tool_calls: undefined }])).toBe('unset|||26 Jul 2024');
  expect(codec.renderChat([call], { think: false, tools: [{ name: 'weather' }] })).toMatch(/^false\|weather\|Oslo\|/i);
  expect(codec).toMatchObject({ supportsTools: true, supportsThinking: true });
  expect(await codecWith({})).toMatchObject({ supportsTools: false, supportsThinking: false });
});

test("a template's ranges are Python's", async () => {
  const codec = await withTemplate(
    '\n{{ range(3)|join }} {{ range(1, 6, 2)|join }} {{ range(2, -1, -1)|join }} {{ range(3, 1)|join }}.',
  );
  expect(codec.renderChat(HELLO)).toBe('\n012 135 210 .');
});

test.each([
  [undefined, /has no chat template/],
  ['{{ range(10000000000) }}', /a range of 10000000000/],
  ['{% for %}', /chat template of .* failed/],
  ['{{ raise_exception("Roles must alternate") }}', /Roles must alternate/],
])('the template %s is refused, and raw text still works', async (template, message) => {
  const codec = await withTemplate(template);
  expect(() => codec.encodeChat(HELLO)).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringMatching(message) }),
  );
  expect(codec.decode(codec.encode('Hi'))).toBe('Hi');
});

test.each([
  [{ 'tokenizer.ggml.pre': 'novel' }, /pre-tokenizer "novel"/],
  [{ 'tokenizer.ggml.pre': undefined }, /names no pre-tokenizer/],
  [{ 'tokenizer.ggml.model': 'bert' }, /tokenizer "bert"/],
  [{ 'tokenizer.ggml.tokens': uint32(1) }, /tokens is not a list of strings/],
  [{ 'tokenizer.ggml.tokens': ['a'] }, /differ in length/],
  [{ 'tokenizer.ggml.eos_token_id': uint32(300) }, /eos_token_id is 300/],
])('%j is refused, never guessed', async (changes, message) => {
  await expect(codecWith(changes)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});
