import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { loadChatCodec } from '../../../lab/models/chat.ts';
import { inspectModel } from '../../../lab/models/inspect.ts';
import { resolveModel } from '../../../lab/models/resolve.ts';
import { fixture, TEXTS } from '../../models/support/fixtures.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { llamaServer, ollamaWith } from './servers.ts';

const NAME = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const messages = [{ role: 'user', content: 'What is the capital of France?' }];
const model = await resolveModel(NAME);
const codec = await loadChatCodec(model.path);

test('the conversion is the same file on every machine', () => {
  expect(model.sha256).toBe('ea900cfb411d3e0f36a01d1fd90642847756b95db2b44c21f73489193469c91a');
});

test("the tokenizer and the template agree with the model's own", () => {
  const { ids, chats } = fixture('smollm2');
  expect(TEXTS.map(codec.encode)).toEqual(ids);
  for (const chat of chats) expect(codec.encodeChat(chat.messages)).toEqual(chat.ids);
});

test.each(['Q8_0', 'Q4_0', 'F16'])(
  'llama-server chats with the %s file, from the prompt that we would build',
  async (quant) => {
    const post = await llamaServer((await resolveModel(NAME, { quant })).path);
    const reply = await post('/v1/chat/completions', { messages, temperature: 0, max_tokens: 12 });
    expect(reply.choices[0].message.content).toContain('Paris');
    const { prompt } = await post('/apply-template', { messages });
    expect((await post('/tokenize', { content: prompt, add_special: true })).tokens).toEqual(
      codec.encodeChat(messages),
    );
  },
);

test('llama-server tokenizes as we do', async () => {
  const post = await llamaServer(model.path);
  for (const content of TEXTS) {
    expect.soft((await post('/tokenize', { content })).tokens, JSON.stringify(content)).toEqual(codec.encode(content));
  }
});

test('Ollama chats with it', async () => {
  const post = await ollamaWith(model.path);
  const options = { temperature: 0, num_predict: 12, num_thread: 1, num_ctx: 256 };
  expect((await post('/api/chat', { model: 'subject', messages, stream: false, options })).message.content).toContain(
    'Paris',
  );
});

test('parts made by llama-gguf-split read as one model', async () => {
  const stem = join(scratchFolder(), 'm');
  await execa(realProgram('llama', 'llama-gguf-split'), ['--split-max-tensors', '100', model.path, stem]);
  const { path, files } = await resolveModel(`${stem}-00001-of-00003.gguf`);
  expect(files).toHaveLength(3);
  expect(await inspectModel(path)).toMatchObject({
    parameters: 134_515_008,
    quantization: 'Q8_0',
    vocabularySize: 49_152,
  });
});
