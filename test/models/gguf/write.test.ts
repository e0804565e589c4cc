import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gguf } from '@huggingface/gguf';
import { expect, test } from 'vitest';
import { sha256 } from '../../../lab/files/sha256.ts';
import { readHeader } from '../../../lab/models/gguf/header.ts';
import { float32, type TensorSource, writeGguf } from '../../../lab/models/gguf/write.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { ones } from '../support/gguf.ts';

test('an independent reader and ours find what was written', async () => {
  const path = join(scratchFolder(), 'm.gguf');
  const raw = new Uint8Array(144).map((_, index) => index);
  const written = await writeGguf(path, {
    metadata: {
      text: 'né 東',
      yes: true,
      half: float32(0.5),
      list: ['a', ''],
      ids: { type: 'int32', value: [-1, 2] },
      no: undefined,
    },
    tensors: [
      ones('odd', 3),
      { name: 'chunks', shape: [32, 2], type: 'Q8_0', data: () => [new Float32Array(32), new Float32Array(32)] },
      { name: 'raw', shape: [256], type: 'Q4_K', data: raw },
    ],
  });
  const bytes = readFileSync(path);
  expect(written).toEqual({ path, sizeBytes: bytes.length, sha256: sha256(bytes) });

  const theirs = await gguf(path, { allowLocalFile: true });
  expect(theirs.metadata).toMatchObject({
    version: 3,
    kv_count: 5n,
    text: 'né 東',
    yes: true,
    half: 0.5,
    list: ['a', ''],
    ids: [-1, 2],
  });
  expect(theirs.tensorInfos).toMatchObject([
    { name: 'odd', shape: [3n], dtype: 0, offset: 0n },
    { name: 'chunks', shape: [32n, 2n], dtype: 8, offset: 32n },
    { name: 'raw', shape: [256n], dtype: 12, offset: 128n },
  ]);
  const ours = await readHeader(path);
  expect([ours.metadata.string('text'), ours.metadata.numbers('ids')]).toEqual(['né 東', [-1, 2]]);
  expect(ours.tensors[2].offset).toBe(Number(theirs.tensorDataOffset) + 128);
  expect([...bytes.subarray(ours.tensors[2].offset).subarray(0, 144)]).toEqual([...raw]);
});

test.each<[string, Partial<TensorSource>, RegExp]>([
  ['too little data', { shape: [65] }, /256 bytes where its shape needs 260/],
  ['rows of broken blocks', { shape: [16, 4], type: 'Q8_0' }, /not whole Q8_0 blocks/],
  ['floats for a type with no encoder', { type: 'Q5_0' }, /no Q5_0 encoder/],
])('%s leaves no file', async (_, change, message) => {
  const folder = scratchFolder();
  await expect(
    writeGguf(join(folder, 'm.gguf'), { metadata: {}, tensors: [{ ...ones('a'), ...change }] }),
  ).rejects.toThrow(message);
  expect(readdirSync(folder)).toEqual([]);
});
