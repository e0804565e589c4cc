import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { float32, uint32 } from '../../lab/models/gguf/write.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attempt, generate, instructionSets } from './support/engine.ts';
import { SHAPES, seededModel, written } from './support/models.ts';

const sound = seededModel(SHAPES.llama, 'Q8_0');
const bytes = readFileSync(await written(sound));
const short = { 'n-prompt': 4, 'n-gen': 8 };

async function expectRefusal(model, message, flags = {}) {
  const run = await attempt({ model, ...short, ...flags });
  expect(run).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringMatching(message) });
  return run.stderr;
}

function fileOf(contents) {
  const path = join(scratchFolder(), 'damaged.gguf');
  writeFileSync(path, contents);
  return path;
}

function patched(offset, hex) {
  const copy = Buffer.from(bytes);
  copy.write(hex, offset, 'hex');
  return copy;
}

const after = (text) => bytes.indexOf(text) + text.length;
const EMBEDDING = after('token_embd.weight');
const HUGE = 'ffffffffffffff7f';

test.each([
  ['nothing', '', /not a GGUF file/],
  ['a web page', '<!doctype html><title>404</title>', /not a GGUF file/],
  ['version 1', patched(4, '01000000'), /GGUF version 1/],
  ['big-endian numbers', patched(4, '00000003'), /big-endian/],
  ['too many tensors', patched(8, HUGE), /impossible number/],
  ['too many keys', patched(16, HUGE), /impossible number/],
  ['an endless key', patched(24, HUGE), /cut short/],
  ['an unknown kind of value', patched(after('general.architecture'), '0d'), /unknown type 13/],
  ['an endless array', patched(after('general.architecture'), `090000000a000000${HUGE}`), /cut short/],
  [
    'arrays in arrays',
    patched(after('general.architecture'), `09000000${'090000000100000000000000'.repeat(9)}`),
    /nest/,
  ],
  ['five dimensions', patched(EMBEDDING, '05'), /impossible number of dimensions/],
  ['a size that overflows', patched(EMBEDDING + 4, '00000000000000400000000000000040'), /impossible size/],
  ['half a block', patched(EMBEDDING + 4, '10'), /not whole blocks/],
  ['an unknown weight type', patched(EMBEDDING + 20, '63'), /type number 99 in 'token_embd.weight'/],
  ['IQ1_S weights', patched(EMBEDDING + 20, '13'), /type IQ1_S.*--runtime llama-server/],
  ['an offset that wraps round', patched(EMBEDDING + 24, 'e0ffffffffffffff'), /lies beyond/],
  ['an odd offset', patched(EMBEDDING + 24, '01'), /not aligned/],
  ['tensors that overlap', patched(EMBEDDING + 12, '0004'), /overlap/],
])('a file with %s is refused by name', async (_, contents, message) => {
  const path = fileOf(contents);
  expect(await expectRefusal(path, message)).toContain(path);
});

test('a file that is cut anywhere is refused', async () => {
  for (let size = 4; size < bytes.length; size = Math.ceil(size * 1.9)) {
    await expectRefusal(fileOf(bytes.subarray(0, size)), /cut short/);
  }
  await expectRefusal(fileOf(bytes.subarray(0, -32)), /cut short: tensor 'output.weight'/);
});

test('a missing file and a folder are refused', async () => {
  await expectRefusal(join(scratchFolder(), 'absent.gguf'), /Cannot open .*absent\.gguf/);
  await expectRefusal(scratchFolder(), /not a GGUF file/);
});

test.each([
  ['general.architecture', 'mamba', /architecture 'mamba'.*--runtime llama-server/],
  ['general.architecture', '\u001b[2Jllama', /architecture '\?\[2Jllama'/],
  ['general.architecture', undefined, /names no architecture/],
  ['general.alignment', uint32(0), /alignment/],
  ['llama.expert_count', uint32(8), /mixture of experts/],
  ['llama.rope.scaling.type', 'longrope', /rope scaling of the type 'longrope'/],
  ['llama.block_count', uint32(3), /lacks the tensor 'blk.2.attn_norm.weight'/],
  ['llama.block_count', uint32(1), /has the tensor 'blk.1\./],
  ['llama.block_count', { type: 'int32', value: -1 }, /negative/],
  ['llama.attention.head_count', uint32(0), /head_count is missing or not from 1/],
  ['llama.attention.head_count_kv', uint32(4), /evenly/],
  ['llama.attention.head_count_kv', { type: 'uint32', value: [1, 2] }, /not one whole number/],
  ['llama.attention.key_length', uint32(24), /heads of 24 dimensions/],
  ['llama.feed_forward_length', uint32(192), /'blk.0.ffn_gate.weight' is 160 by 96, where its metadata says 192 by 96/],
  ['llama.rope.freq_base', float32(Number.NaN), /freq_base is missing or not a positive number/],
])('%s = %j is refused', async (key, value, message) => {
  await expectRefusal(await written({ ...sound, metadata: { ...sound.metadata, [key]: value } }), message);
});

test.each(['blk.0.attn_k.weight', 'blk.0.ffn_gate.weight', 'output.weight'])(
  'a NaN in %s ends in a refusal, not in tokens',
  async (name) => {
    const { tensors, metadata } = seededModel(SHAPES.llama, 'Q8_0');
    const tensor = tensors.find((candidate) => candidate.name === name);
    tensor.type = 'F32';
    tensor.data[100] = Number.NaN;
    const model = await written({ metadata, tensors });
    for (const isa of await instructionSets()) await expectRefusal(model, /not finite/, { isa });
  },
);

describe('a split model', () => {
  function split() {
    const folder = scratchFolder();
    const parts = [0, 1, 2].map((part) => {
      const numbers = { 'split.no': { type: 'uint16', value: part }, 'split.count': { type: 'uint16', value: 3 } };
      const metadata = { ...(part === 0 && sound.metadata), ...numbers };
      const tensors = sound.tensors.filter((_, index) => index % 3 === part);
      return written({ metadata, tensors }, join(folder, `m-0000${part + 1}-of-00003.gguf`));
    });
    return Promise.all(parts);
  }

  test('runs as the whole does', async () => {
    const [first] = await split();
    expect((await generate({ model: first, ...short })).ids).toEqual(
      (await generate({ model: fileOf(bytes), ...short })).ids,
    );
  });

  test('is refused from a later part, without a part, and with a part in the wrong place', async () => {
    const [first, second, third] = await split();
    await expectRefusal(second, /Name the file that ends in -00001-of-00003\.gguf/);
    rmSync(second);
    await expectRefusal(first, /Cannot open .*m-00002-of-00003\.gguf/);
    renameSync(third, second);
    await expectRefusal(first, /m-00002-of-00003\.gguf is not the part that its name says/);
  });
});
