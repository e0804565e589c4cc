// A checkpoint is a folder with config.json and safetensors weights, as transformers, vLLM, SGLang and MLX load it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Observed } from '../../base/progress.ts';
import { type JsonObject, objectOf } from '../../files/json-object.ts';
import { type ArtifactDigest, digestArtifact, digestOfParts } from '../digest.ts';
import { elementCount } from '../gguf/tensor-types.ts';
import type { Tokenizer } from '../tokenizer/tokenizer.ts';
import { readObject, readOptionalObject } from './files.ts';
import { readTensorTable, weightFileNames } from './safetensors.ts';

export interface CheckpointInfo {
  family: string | null;
  /** Null where the weights are packed in a way that the lab cannot count. */
  parameters: number | null;
  /** Such as 4bit, AWQ-4bit or BF16. */
  quantization: string | null;
}

/** The weight files of a checkpoint, or undefined if `folder` is none, or lacks one of them. */
export async function shardsOf(folder: string): Promise<string[] | undefined> {
  if (!existsSync(join(folder, 'config.json'))) return undefined;
  const shards = (await weightFileNames(folder).catch(() => [])).map((name) => join(folder, name));
  return shards.length > 0 && shards.every((shard) => existsSync(shard)) ? shards : undefined;
}

/** Each server downloads other files beside the weights, so a checkpoint's digest is that of its shards alone. */
export async function digestShards(files: string[], options: Observed = {}): Promise<ArtifactDigest> {
  const parts: ArtifactDigest[] = [];
  for (const file of files) parts.push(await digestArtifact(file, options));
  const sizeBytes = parts.reduce((sum, part) => sum + part.sizeBytes, 0);
  return { sha256: digestOfParts(parts.map(({ sha256 }) => sha256)), sizeBytes, files };
}

const wordOf = (value: unknown): string | null =>
  typeof value === 'string' && /^[\w.-]{1,32}$/.test(value) ? value : null;

/** MLX states a width for the model, and may state another for each layer. */
function mlxLabel({ bits, mode = 'affine', ...layers }: JsonObject): string | null {
  const isMixed = Object.values(layers).some((layer) => (objectOf(layer).bits ?? bits) !== bits);
  return wordOf(`${mode === 'affine' ? `${bits}bit` : mode}${isMixed ? '-mixed' : ''}`);
}

/** Describes a checkpoint from its configuration and its shards' headers. */
export async function inspectCheckpoint(folder: string, shards: readonly string[]): Promise<CheckpointInfo> {
  const config = await readObject(join(folder, 'config.json'));
  const family = wordOf(config.model_type);
  const mlx = objectOf(config.quantization);
  const packed = objectOf(config.quantization_config ?? objectOf(config.text_config).quantization_config);
  if (!mlx.bits && Object.keys(packed).length > 0) {
    const method = wordOf(packed.quant_method)?.toUpperCase();
    return {
      family,
      parameters: null,
      quantization: wordOf(method && packed.bits ? `${method}-${packed.bits}bit` : method),
    };
  }
  const byType = new Map<unknown, number>();
  for (const shard of shards) {
    for (const [name, entry] of Object.entries((await readTensorTable(shard)).table)) {
      if (mlx.bits && /\.(scales|biases)$/.test(name)) continue;
      const { dtype, shape } = objectOf(entry);
      const bits = Number(objectOf(mlx[name.replace(/\.weight$/, '')]).bits ?? mlx.bits);
      const count = elementCount(shape as number[]) * (dtype === 'U32' && bits ? 32 / bits : 1);
      byType.set(dtype, (byType.get(dtype) ?? 0) + count);
    }
  }
  const [commonest] = [...byType].sort(([, a], [, b]) => b - a)[0] ?? [];
  const isCountable = mlx.bits || /^B?F\d/.test(String(commonest));
  const parameters = (isCountable && Math.round([...byType.values()].reduce((sum, count) => sum + count, 0))) || null;
  return { family, parameters, quantization: mlx.bits ? mlxLabel(mlx) : isCountable ? wordOf(commonest) : null };
}

export async function loadCheckpointTokenizer(folder: string): Promise<Pick<Tokenizer, 'encode'>> {
  const library = await import('@huggingface/tokenizers');
  const settings = (await readOptionalObject(join(folder, 'tokenizer_config.json'))) ?? {};
  const tokenizer = new library.Tokenizer(await readObject(join(folder, 'tokenizer.json')), settings);
  return { encode: (text) => tokenizer.encode(text, { add_special_tokens: false }).ids };
}
