import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/scratch.ts';
import { converted } from '../architectures/models.ts';
import { executable, generate } from '../support/engine.ts';
import { SHAPES, seededModel, written } from '../support/models.ts';

// A seed that the engine refuses would leave the fuzzer at the door. .ci/engine names a folder to keep them in.
const folder = process.env.AIGLAB_FUZZ_SEEDS ?? scratchFolder();
const SMALLEST = { width: 32, hidden: 32, heads: 2, kvHeads: 1, headDim: 16, vocabulary: 5, layers: 1 };
const RECURRENT = { interval: 2, keyHeads: 1, valueHeads: 2, headDim: 16, taps: 2 };

function seedModel(name, shape, type) {
  const { metadata, tensors } = seededModel({ ...SMALLEST, ...shape }, type);
  const arrays = {
    'tokenizer.ggml.tokens': ['a', 'bc'],
    'tokenizer.ggml.token_type': { type: 'int32', value: [1, 3] },
  };
  return written({ metadata: { ...metadata, ...arrays }, tensors }, join(folder, 'gguf', `${name}.gguf`));
}

test.each([
  ['llama-3', { architecture: 'llama', rope: 'llama3', tied: true }, 'Q4_0'],
  ['llama-stretched', { architecture: 'llama', rope: 'linear' }, 'Q8_0'],
  ['qwen2', { architecture: 'qwen2' }, 'F16'],
  ['qwen3', { architecture: 'qwen3' }, 'Q4_0'],
  ['qwen2moe', { architecture: 'qwen2moe', experts: { count: 3, used: 2, hidden: 32 } }, 'Q4_0'],
  ['qwen35', { architecture: 'qwen35', headDim: 64, recurrent: RECURRENT }, 'Q4_0'],
  [
    'qwen4exp',
    { ...SHAPES.qwen4exp, layers: 2, recurrent: RECURRENT, indexer: { heads: 2, headDim: 32, block: 4, budget: 4 } },
    'Q4_0',
  ],
])('the GGUF seed %s runs', async (name, shape, type) => {
  const model = await seedModel(name, shape, type);
  expect((await generate({ model, 'n-prompt': 3, 'n-gen': 2 })).ids).toHaveLength(2);
});

test.each(['gemma3', 'gemma4-small', 'gpt-oss-mxfp4'])('the GGUF seed %s runs', async (name) => {
  const model = join(folder, 'gguf', `${name}.gguf`);
  mkdirSync(dirname(model), { recursive: true });
  copyFileSync(await converted(name, 'Q4_0'), model);
  expect((await generate({ model, 'n-prompt': 3, 'n-gen': 2 })).ids).toHaveLength(2);
});

test('the protocol seed is obeyed', async () => {
  const commands = `generate id=1 max_tokens=30 tokens=1,2,3,1,2,3,1,2 stop_tokens=7,8
generate id=2 max_tokens=9 tokens=0,1 seed=-5 temperature=0.7 top_k=3 top_p=0.9 min_p=0.05
cancel id=2
generate id=3 max_tokens=40 reuse_prefix=1 tokens=1,2,3,4 repeat_penalty=1.1 presence_penalty=1 frequency_penalty=0.5
`;
  mkdirSync(join(folder, 'protocol'), { recursive: true });
  writeFileSync(join(folder, 'protocol', 'commands.txt'), commands);
  const model = await seedModel(
    'hybrid',
    { architecture: 'qwen35', headDim: 64, layers: 2, recurrent: RECURRENT },
    'Q8_0',
  );
  const child = execa(executable, ['--resident', '--model', model]);
  child.stdin.write(commands);
  const replies = [];
  for await (const line of child) {
    replies.push(JSON.parse(line));
    if (line.startsWith('{"id":3,"type":"done"')) child.stdin.end();
  }
  expect(replies.filter(({ type }) => type === 'refused')).toEqual([]);
  expect(replies.at(-1)).toMatchObject({ id: 3, completionTokens: 40 });
});
