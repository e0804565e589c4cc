import { join } from 'node:path';
import { type MetadataEntries, type TensorSource, writeGguf } from '../../../lab/models/gguf/write.ts';
import { scratchFolder } from '../../support/scratch.ts';

export const ones = (name: string, length = 64): TensorSource => ({
  name,
  shape: [length],
  type: 'F32',
  data: new Float32Array(length).fill(1),
});

export async function smallGguf(
  metadata: MetadataEntries = {},
  tensors = [ones('a')],
  path = join(scratchFolder(), 'm.gguf'),
) {
  await writeGguf(path, { metadata: { 'general.architecture': 'llama', ...metadata }, tensors });
  return path;
}

export function splitGguf(stem = 'm') {
  const folder = scratchFolder();
  const part = (index: number) =>
    smallGguf(
      {
        'split.no': { type: 'uint16', value: index },
        'split.count': { type: 'uint16', value: 2 },
        'split.tensors.count': { type: 'int32', value: 2 },
      },
      [ones(`t${index}`)],
      join(folder, `${stem}-0000${index + 1}-of-00002.gguf`),
    );
  return Promise.all([part(0), part(1)]);
}
