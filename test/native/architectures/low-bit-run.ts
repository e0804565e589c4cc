import { closeSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { seededRandom } from '../../../lab/base/random.ts';
import { toHalf } from '../../../lab/models/gguf/half.ts';
import { readHeader } from '../../../lab/models/gguf/header.ts';
import { byteCount, elementCount, TENSOR_TYPES } from '../../../lab/models/gguf/tensor-types.ts';
import { uint32 } from '../../../lab/models/gguf/write.ts';
import { syntheticVocabulary } from '../../../lab/models/synth/vocabulary.ts';
import { randomWeights } from '../../../lab/models/synth/weights.ts';
import { tensorSlots } from '../../../lab/models/tensor-slots.ts';
import { vocabularyMetadata } from '../../../lab/models/tokenizer/vocabulary.ts';
import { firstRowsOf, transformerMetadata } from '../../../lab/models/transformer.ts';
import { aiglab } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { readJson } from '../../support/workspace.ts';
import { generate } from '../support/engine.ts';
import { written } from '../support/models.ts';

const TABLE = 'per_layer_token_embd.weight';
const PUBLISHED_TABLE_ROWS = 320_001_536;

/** The first that matches a tensor's name. Any other matrix is IQ3_S. */
const TYPES = [
  [/hc_|indexer/, 'BF16'],
  [/^token_embd/, 'IQ4_XS'],
  [/^per_layer/, 'IQ4_NL'],
  [/ffn_down/, 'Q2_0'],
  [/blk\.[^0].*_exps/, 'IQ2_XS'],
];
/** Roughly, of the weights in a block of random bytes whose scale is 1. */
const DEVIATIONS = { IQ2_XS: 50, IQ3_S: 130, Q2_0: 1.2, IQ4_NL: 70, IQ4_XS: 1300 };

/** The lab has no encoder for these types. In each, a block is a scale and then bytes that may have any value. */
function* randomBlocks(type, shape, deviation, random) {
  const [, , blockBytes] = TENSOR_TYPES[type];
  let left = byteCount(type, elementCount(shape));
  const pool = Buffer.alloc(Math.min(left, 20_011 * blockBytes)).map(() => random() * 256);
  for (let at = 0; at < pool.length; at += blockBytes)
    pool.writeUInt16LE(toHalf(((random() < 0.5 ? -1 : 1) * deviation) / DEVIATIONS[type]), at);
  for (; left > 0; left -= pool.length) yield pool.subarray(0, left);
}

/** A model whose table comes last, and its draft layer in a file of its own. */
export async function lowBitFiles(shape) {
  const random = seededRandom(1);
  const isDraft = ({ name }) => name.startsWith(`blk.${shape.layers}.`);
  const tensors = tensorSlots(shape, 'F16').map((slot) => {
    const { name, shape: sizes } = slot;
    const usual =
      isDraft(slot) && !name.includes('hc_') ? 'Q2_0' : (TYPES.find(([pattern]) => pattern.test(name))?.[1] ?? 'IQ3_S');
    const type = slot.type === 'F32' ? 'F32' : usual;
    if (!(type in DEVIATIONS)) return { ...slot, type, data: () => randomWeights(slot, shape, random) };
    const deviation = name.startsWith('blk.') ? sizes[0] ** -0.5 : 1;
    return { ...slot, type, data: () => randomBlocks(type, sizes, deviation, random) };
  });
  const metadata = {
    ...transformerMetadata(shape, 'low-bit', 'F16'),
    'general.file_type': undefined,
    ...vocabularyMetadata(syntheticVocabulary(shape.vocabularySize, shape.preTokenizer)),
  };
  const trunk = tensors.filter((tensor) => !isDraft(tensor));
  return {
    model: await written({
      metadata: {
        ...metadata,
        'qwen4exp.block_count': uint32(shape.layers),
        'qwen4exp.nextn_predict_layers': undefined,
      },
      tensors: trunk.toSorted((a, b) => Number(a.name === TABLE) - Number(b.name === TABLE)),
    }),
    draft: await written({ metadata, tensors: tensors.filter(isDraft) }),
  };
}

/** Moves each head's rows apart until the table has its published length. The rest is a hole, which takes no disk. */
async function spreadTable(path, { rowCounts }) {
  const { tensors } = await readHeader(path);
  const { offset, sizeBytes, shape } = tensors.at(-1);
  const rowBytes = sizeBytes / shape[1];
  const file = openSync(path, 'r+');
  const read = (position, length) => {
    const bytes = Buffer.alloc(length);
    readSync(file, bytes, { position });
    return bytes;
  };
  const [header, table] = [read(0, tensors[0].offset), read(offset, sizeBytes)];
  ftruncateSync(file, offset);
  ftruncateSync(file, offset + Math.ceil((PUBLISHED_TABLE_ROWS * rowBytes) / 32) * 32);
  const after = (text, skipped) => header.indexOf(text) + text.length + skipped;
  for (const [head, firstRow] of firstRowsOf(rowCounts).entries()) {
    const moved = ((head + 1) * PUBLISHED_TABLE_ROWS) / rowCounts.length - rowCounts[head];
    writeSync(file, table, firstRow * rowBytes, rowCounts[head] * rowBytes, offset + moved * rowBytes);
    header.writeBigUInt64LE(BigInt(moved), after('ple.head_offsets', 16 + 8 * head));
  }
  header.writeBigUInt64LE(BigInt(PUBLISHED_TABLE_ROWS), after(TABLE, 12));
  writeSync(file, header, { position: 0 });
  closeSync(file);
}

/** The lab's own run of such files: measured, sealed and verified. */
export async function checkMeasuredRun({ model, draft }, { arenaMb, labPrompt }) {
  const cwd = scratchFolder();
  const flags = { runtime: 'native', model, 'mtp-gguf': draft, 'arena-mb': arenaMb, warmups: 0, repetitions: 1 };
  const args = Object.entries({ ...flags, 'max-output-tokens': 8 }).flatMap(([flag, value]) => [
    `--${flag}`,
    `${value}`,
  ]);
  const run = await aiglab(['run', `prompt-ladder:${labPrompt}`, ...args, '--json'], { cwd });
  expect(run.exitCode, run.stderr).toBe(0);
  const result = JSON.parse(run.stdout);
  expect(result).toMatchObject({ status: 'completed', metrics: { decode_tokens_per_s: { status: 'measured' } } });
  const { runtime } = readJson(cwd, result.extract_dir, 'detail.json').record.identity;
  expect(runtime).toMatchObject({ draft: { kind: 'suffix+layer' }, expert_stream: { prefetch: 2 } });
  expect((await aiglab(['verify', result.extract_dir], { cwd })).stdout).toContain('1 verified');
}

/**
 * A qwen4exp in the types that people run it in, with all that its size calls for at once, against a run with none of
 * it. The model's table has its published length afterwards.
 */
export async function checkEngineRun(files, shape, { prompt, chunk, arenaMb }) {
  const profile = join(scratchFolder(), 'profile');
  const flags = { model: files.model, 'n-prompt': prompt, 'n-gen': 32, trace: true };
  const plain = await generate({ ...flags, 'write-expert-profile': profile });
  await spreadTable(files.model, shape.qwen4.ngrams);
  const streaming = { 'arena-mb': arenaMb, prefetch: 6, 'io-threads': 8, 'expert-profile': profile };
  const run = await generate({ ...flags, ...streaming, chunk, 'mtp-gguf': files.draft });

  const firstLogits = ({ stderr }) => /\(top .*\)/.exec(stderr)[0];
  expect([run.ids, firstLogits(run)]).toEqual([plain.ids, firstLogits(plain)]);
  expect(run.result).toMatchObject({ prompt_tokens: prompt, decode_tokens: 31 });
  expect(run.drafts.layer.drafted).toBeGreaterThan(0);
  expect(run.experts.prefill.passes).toBe(Math.ceil(prompt / chunk));
  expect(run.experts.decode.hits * run.experts.decode.misses).toBeGreaterThan(0);
  expect(run.stderr).toMatch(/in [23] size classes/);
  const [planned, peak] = /planned ([\d.]+) MiB, measured ([\d.]+) MiB/.exec(run.stderr).slice(1).map(Number);
  return { planned, peak, log: run.stderr };
}
