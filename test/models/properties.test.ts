import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LabError } from '../../lab/base/errors.ts';
import { listStoredTensors } from '../../lab/models/checkpoint/safetensors.ts';
import { parseHubReference } from '../../lab/models/hub/reference.ts';
import { written } from '../workloads/support.ts';

test('a file on the hub is the same by its short name and by the address of its page', () => {
  const name = fc.stringMatching(/^[A-Za-z0-9][A-Za-z0-9_-]{0,8}$/);
  fc.assert(
    fc.property(name, name, name, name, (owner, model, stem, revision) => {
      const [repository, file] = [`${owner}/${model}`, `${stem}.gguf`];
      for (const ref of [
        `${repository}/${file}@${revision}`,
        `https://huggingface.co/${repository}/blob/${revision}/${file}?download=true`,
      ])
        expect(parseHubReference(ref)).toEqual({ repository, revision, file });
    }),
  );
});

test('no reference names a file or a revision outside its repository', () => {
  const tail = fc.string({ unit: fc.constantFrom('/', '..', '%2e%2e', '%2f', '\\', '@', ':', 'a', '.gguf', '/blob/') });
  fc.assert(
    fc.property(fc.constantFrom('a/b', 'hf.co/a/b'), tail, (start, rest) => {
      let found = {};
      try {
        found = parseHubReference(start + rest);
      } catch (error) {
        expect(error).toBeInstanceOf(LabError);
      }
      for (const part of [found.file ?? 'a', found.revision ?? 'a'])
        expect(part).not.toMatch(/^\/|\\|(^|\/)\.\.(\/|$)/);
    }),
    { numRuns: 500 },
  );
});

test('a damaged safetensors header is refused, or its tensors lie inside the file', async () => {
  const header = Buffer.from('{"a":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]}}');
  const whole = Buffer.concat([Buffer.from([header.length, 0, 0, 0, 0, 0, 0, 0]), header, Buffer.alloc(24)]);
  const read = (bytes) => listStoredTensors(dirname(written({ 'model.safetensors': bytes })));
  expect((await read(whole)).get('a')).toMatchObject({ shape: [3, 2], offset: 8 + header.length });
  await fc.assert(
    fc.asyncProperty(fc.nat(7 + header.length), fc.constantFrom(...Buffer.from('09-e"[ \xff')), async (at, byte) => {
      const tensors = await read(Buffer.from(whole).fill(byte, at, at + 1)).catch((error) => {
        expect(error).toBeInstanceOf(LabError);
        return new Map();
      });
      for (const { offset, shape } of tensors.values())
        expect(offset + shape.reduce((bytes, size) => bytes * size, 4)).toBeLessThanOrEqual(whole.length);
    }),
    { numRuns: 60 },
  );
});
