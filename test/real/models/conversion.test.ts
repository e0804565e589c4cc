import { expect, test } from 'vitest';
import { loadChatCodec } from '../../../lab/models/chat.ts';
import { checkpointFiles, convert } from '../../models/support/checkpoint.ts';
import { fixture, TEXTS, TOKENIZERS } from '../../models/support/fixtures.ts';
import { llamaServer } from './servers.ts';

test.each(Object.keys(fixture('checkpoints')))(
  'llama.cpp predicts from the converted %s what transformers does from the original',
  async (name) => {
    const { prompt, top } = fixture('checkpoints')[name];
    const post = await llamaServer((await convert(checkpointFiles(name))).path);
    // A forced ASCII token keeps the server from failing on random bytes; the probabilities are from before the bias.
    const reply = await post('/completion', {
      prompt,
      n_predict: 1,
      temperature: 0,
      n_probs: 10,
      logit_bias: [['o', 100]],
    });
    const logprobs = new Map(
      reply.completion_probabilities[0].top_logprobs.map(({ id, logprob }) => [`${id}`, logprob]),
    );
    for (const [id, expected] of Object.entries<number>(top)) expect(logprobs.get(id)).toBeCloseTo(expected, 2);
  },
);

test.each(TOKENIZERS)('llama.cpp tokenizes with a converted %s vocabulary as we do', async (tokenizer) => {
  const { path } = await convert(checkpointFiles('qwen2', { tokenizer }));
  const [post, codec] = await Promise.all([llamaServer(path), loadChatCodec(path)]);
  // llama.cpp leaves out the composition that Qwen's own tokenizer does first.
  const composed = TEXTS.map((text) => text.normalize('NFC'));
  // It also approximates the patterns of Tekken and gpt-4o, and splits combining marks where the original does not.
  for (const content of composed.filter((text) => !/tekken|gpt-4o/.test(tokenizer) || !/\p{M}/u.test(text))) {
    expect.soft((await post('/tokenize', { content })).tokens, JSON.stringify(content)).toEqual(codec.encode(content));
  }
});
