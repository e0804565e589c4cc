import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { seededRandom } from '../../../lab/base/random.ts';
import { convertCheckpoint } from '../../../lab/models/convert/convert.ts';
import { readHeader } from '../../../lab/models/gguf/header.ts';
import { quantize, type WritableType } from '../../../lab/models/gguf/quantize.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { fixture } from './fixtures.ts';

export type Files = Record<string, Buffer>;
type Shapes = Record<string, number[]>;

interface Changes {
  config?: object;
  tokenizer?: string;
  settings?: object;
  shapes?: (shapes: Shapes) => Shapes;
  dtype?: 'F32' | 'F16' | 'BF16';
  sharded?: boolean;
}

export const json = (value: unknown) => Buffer.from(JSON.stringify(value));

/** The same weights as fixtures/generate.py and test/native/architectures/generate.py gave to transformers. */
export function weightsOf(name: string, shape: number[]) {
  const random = seededRandom(crc32(name));
  const length = shape.reduce((count, size) => count * size);
  const step = () => Math.floor(random() * 64) - 32;
  if (name.endsWith('_blocks')) return Uint8Array.from({ length }, () => random() * 256);
  if (name.endsWith('_scales')) return Uint8Array.from({ length }, () => 120 + random() * 4);
  if (/(gate_up_proj_bias|sinks)$/.test(name)) return Float32Array.from({ length }, () => step() / 4);
  if (name.endsWith('router.scale')) return Float32Array.from({ length }, () => step() / 8 + 16);
  return Float32Array.from({ length }, () => step() / 128 + Number(/norm|scal/.test(name)));
}

function safetensors(shapes: [string, number[]][], dtype: WritableType, integers: Record<string, string[]>) {
  const table: Record<string, object> = { __metadata__: { format: 'pt' } };
  let offset = 0;
  const data = shapes.map(([name, shape]) => {
    const weights = integers[name]
      ? new Uint8Array(BigInt64Array.from(integers[name], BigInt).buffer)
      : weightsOf(name, shape);
    const bytes = weights instanceof Uint8Array ? weights : quantize(weights, dtype);
    table[name] = {
      dtype: integers[name] ? 'I64' : bytes === weights ? 'U8' : dtype,
      shape,
      data_offsets: [offset, offset + bytes.length],
    };
    offset += bytes.length;
    return bytes;
  });
  const length = Buffer.alloc(8);
  length.writeUInt32LE(json(table).length);
  return Buffer.concat([length, json(table), ...data]);
}

export function checkpointFiles(name: string, changes: Changes = {}): Files {
  return filesOfCheckpoint(fixture('checkpoints')[name], changes);
}

export function filesOfCheckpoint({ config, tokenizer, shapes, integers = {} }, changes: Changes = {}): Files {
  const tensors = Object.entries<number[]>(changes.shapes?.(shapes) ?? shapes);
  const chat_template = '{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}';
  const files: Files = {
    'config.json': json({ ...config, ...changes.config }),
    'tokenizer.json': json(fixture(`tokenizer-${changes.tokenizer ?? tokenizer}`).tokenizer),
    'tokenizer_config.json': json({
      bos_token: '<s>',
      eos_token: { content: '</s>' },
      chat_template,
      ...changes.settings,
    }),
  };
  const dtype = changes.dtype ?? 'BF16';
  if (!changes.sharded) return { ...files, 'model.safetensors': safetensors(tensors, dtype, integers) };
  const shardOf = (index: number) => `model-0000${1 + (index % 2)}-of-00002.safetensors`;
  for (const shard of [0, 1])
    files[shardOf(shard)] = safetensors(
      tensors.filter((_, index) => index % 2 === shard),
      dtype,
      integers,
    );
  const weight_map = Object.fromEntries(tensors.map(([tensor], index) => [tensor, shardOf(index)]));
  return { ...files, 'model.safetensors.index.json': json({ weight_map }) };
}

export function folderOf(files: Files) {
  const folder = scratchFolder();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return folder;
}

export function convert(files: Files, quant: WritableType = 'F32') {
  return convertCheckpoint({ folder: folderOf(files), name: 'test', quant, out: join(scratchFolder(), 'out.gguf') });
}

export async function tensorOf(path: string, name: string) {
  const { offset, sizeBytes } = (await readHeader(path)).tensors.find((tensor) => tensor.name === name);
  return [...new Float32Array(new Uint8Array(readFileSync(path).subarray(offset, offset + sizeBytes)).buffer)];
}
