import { expect, test } from 'vitest';
import { loadChatCodec } from '../../../lab/models/chat.ts';
import { resolveModel } from '../../../lab/models/resolve.ts';
import { generate } from '../../native/support/engine.ts';
import { compareWithLlamaCpp, quantized } from './llama-cpp.ts';

const pulled = async (quant) => (await resolveModel('HuggingFaceTB/SmolLM2-135M-Instruct', { quant })).path;

test.each([
  ['Q8_0', () => pulled('Q8_0')],
  ['Q4_K_M', async () => quantized(await pulled('F16'), 'Q4_K_M')],
])("perplexity at %s is within 1% of llama.cpp's", async (quant, fileOf) => {
  const { perplexity, peerPerplexity, distance } = await compareWithLlamaCpp(await fileOf(), {
    context: 256,
    chunks: 3,
  });
  console.log(
    `${quant}: perplexity ${perplexity.toFixed(3)}, llama.cpp's ${peerPerplexity}, distance ${distance.toFixed(4)}`,
  );
  expect(Math.abs(perplexity / peerPerplexity - 1)).toBeLessThan(0.01);
  expect(distance).toBeLessThan(0.05);
});

test('it answers a question, and drafts change nothing', async () => {
  const model = await pulled('Q8_0');
  const codec = await loadChatCodec(model);
  const prompt = codec.encodeChat([{ role: 'user', content: 'What is the capital of France?' }]);
  const plain = await generate({ model, 'tokens-file': prompt, 'n-gen': 24 });
  expect(codec.decode(plain.ids)).toContain('Paris');
  const drafted = await generate({ model, 'tokens-file': prompt, 'n-gen': 24, 'suffix-draft': 1 });
  expect(drafted.ids).toEqual(plain.ids);
  expect(drafted.spec.accepted).toBeGreaterThan(0);
});
