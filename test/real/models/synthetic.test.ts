import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadChatCodec } from '../../../lab/models/chat.ts';
import { SHAPES } from '../../../lab/models/synth/shapes.ts';
import { synthesizeModel } from '../../../lab/models/synth/synthesize.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { llamaServer, ollamaWith } from './servers.ts';

const say = (content: string) => [{ role: 'user', content }];

// These are slow to write. The benchmarks run them on llama.cpp.
const LARGE = ['llama-8b-slice', 'moe-4gb', 'qwen3.5-0.8b'];
// This llama.cpp is too old for it. test/by-hand/ runs it on a newer one.
const LEFT_OUT = [...LARGE, 'qwen4exp-tiny'];

describe.each(Object.keys(SHAPES).filter((shape) => !LEFT_OUT.includes(shape)))('the synthetic %s', async (shape) => {
  const { path } = await synthesizeModel({ shape, out: join(scratchFolder(), 'm.gguf') });
  const codec = await loadChatCodec(path);

  test('writes varied, printable text on llama-server, which depends on the start of the prompt', async () => {
    const post = await llamaServer(path);
    const greedy = (content: string) =>
      post('/completion', {
        prompt: codec.encodeChat(say(content)),
        n_predict: 24,
        temperature: 0,
        return_tokens: true,
      });
    const [first, second] = [await greedy('A cat'), await greedy('I cat')];
    expect(first.tokens).not.toEqual(second.tokens);
    for (const { tokens, content } of [first, second]) {
      expect(new Set(tokens).size).toBeGreaterThanOrEqual(8);
      expect(content).toMatch(/^[ -~]+$/);
      expect(codec.decode(tokens)).toBe(content);
    }
    const { usage } = await post('/v1/chat/completions', { messages: say('é東🙂'), max_tokens: 2, temperature: 0 });
    expect(usage).toMatchObject({ prompt_tokens: codec.encodeChat(say('é東🙂')).length, completion_tokens: 2 });
  });

  // Ollama takes a draft layer for a recurrent one, and refuses the file.
  if (SHAPES[shape].hybrid) return;
  test('chats on Ollama', async () => {
    const post = await ollamaWith(path);
    const options = { temperature: 0, num_predict: 4, num_thread: 1, num_ctx: 256 };
    const reply = await post('/api/chat', { model: 'subject', messages: say('A cat'), stream: false, options });
    expect(reply).toMatchObject({ done: true, eval_count: 4 });
    // Ollama gives every Gemma 4 a template of its own.
    if (!SHAPES[shape].gemma4) expect(reply.prompt_eval_count).toBe(codec.encodeChat(say('A cat')).length);
  });
});
