import { brokenGguf } from './cursor.ts';
import { type GgufHeader, readHeader } from './header.ts';
import { shardNames } from './shards.ts';

export interface Gguf extends GgufHeader {
  files: string[];
}

/** The header of a whole model: the first part's metadata, and the tensors of all parts. */
export async function readGguf(path: string): Promise<Gguf> {
  const files = shardNames(path);
  const parts: GgufHeader[] = [];
  for (const [index, file] of files.entries()) {
    const part = await readHeader(file);
    const number = (part.metadata.number('split.no') ?? 0) + 1;
    const count = part.metadata.number('split.count') || 1;
    if (number !== index + 1 || count !== files.length) {
      throw brokenGguf(file, `is part ${number} of ${count}, but is not named so (NAME-00001-of-0000N.gguf)`);
    }
    parts.push(part);
  }
  const { metadata } = parts[0] as GgufHeader;
  const tensors = parts.flatMap((part) => part.tensors);
  const promised = metadata.number('split.tensors.count') ?? tensors.length;
  const distinct = new Set(tensors.map(({ name }) => name)).size;
  if (distinct !== tensors.length || distinct !== promised) {
    throw brokenGguf(
      path,
      `is damaged: it promises ${promised} tensors and has ${distinct} different ones in ${tensors.length}`,
    );
  }
  return { metadata, tensors, files, sizeBytes: parts.reduce((sum, part) => sum + part.sizeBytes, 0) };
}
