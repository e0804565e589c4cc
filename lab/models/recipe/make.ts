import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { explainWriteError } from '../../base/errors.ts';
import type { Observed } from '../../base/progress.ts';
import { sha256OfFile } from '../../files/sha256.ts';
import { type ModelRecord, modelsPath } from '../cache.ts';
import { readGguf } from '../gguf/read.ts';
import { SHARD_SUFFIX } from '../gguf/shards.ts';
import type { ModelFile } from '../resolve.ts';
import type { Quantizer } from './llama-quantize.ts';

/** llama-quantize writes the matrix's path into the model, so it always gets the same relative one. */
const IMATRIX_NAME = 'imatrix';

export interface Order {
  /** Unquantised weights, and their type. */
  input: ModelFile;
  inputType: string;
  quant: string;
  imatrix?: { path: string; sha256: string };
}

/** Quantises into `home`, a path relative to the models folder. The caller must hold the lock on `home`. */
export async function makeIntoCache(
  quantizer: Quantizer,
  order: Order,
  home: string,
  options: Observed,
): Promise<ModelRecord> {
  const { input, inputType, quant, imatrix } = order;
  const stem = basename(input.path)
    .replace(SHARD_SUFFIX, '')
    .replace(/([-_.]b?fp?(16|32))?(\.gguf)?$/i, '');
  const path = join(home, `${stem}-${quant}.gguf`);
  const out = modelsPath(home, 'unfinished', 'model.gguf');
  const folder = dirname(out);
  const flags = imatrix ? ['--imatrix', IMATRIX_NAME] : [];
  try {
    await mkdir(folder, { recursive: true });
    if (imatrix) await copyFile(imatrix.path, join(folder, IMATRIX_NAME));
    const step = `Quantising ${stem} to ${quant}`;
    const version = await quantizer.run([...flags, input.path, out, quant], folder, step, options);
    // A file that a full disk cut short is refused here, whatever the program's exit code was.
    await readGguf(out);
    const sha256 = await sha256OfFile(out, options);
    await rename(out, modelsPath(path));
    return {
      path,
      sha256,
      source: input.source,
      recipe: {
        tool: 'llama-quantize',
        version,
        arguments: [...flags, quant],
        input: { quantization: inputType, digest: `sha256:${input.sha256}` },
        imatrix_digest: imatrix ? `sha256:${imatrix.sha256}` : null,
      },
    };
  } catch (error) {
    throw explainWriteError(error, modelsPath(path));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
