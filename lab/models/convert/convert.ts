import { join } from 'node:path';
import type { Observed } from '../../base/progress.ts';
import { cannotConvert, readObject } from '../checkpoint/files.ts';
import { listStoredTensors, readValues, rowsOf, WEIGHTS_INDEX } from '../checkpoint/safetensors.ts';
import type { WritableType } from '../gguf/quantize.ts';
import { type TensorSource, type WrittenFile, writeGguf } from '../gguf/write.ts';
import { type TensorSlot, tensorSlots } from '../tensor-slots.ts';
import { type Vocabulary, vocabularyMetadata } from '../tokenizer/vocabulary.ts';
import { layerSizes, type Transformer, transformerMetadata } from '../transformer.ts';
import { type CheckpointConfig, parseConfig, textModelConfig } from './config.ts';
import { gptOssExperts } from './gpt-oss-experts.ts';
import { layoutOf } from './layout.ts';
import { qwen4Source, withHashing } from './qwen4exp-tensors.ts';
import { type TensorStore, tensorStore } from './tensor-store.ts';
import { textTensors } from './text-tensors.ts';
import { convertVocabulary } from './vocabulary.ts';

/** The files that conversion reads besides the weights. */
export const DESCRIPTION_FILES = {
  required: ['config.json', 'tokenizer.json'],
  optional: ['tokenizer_config.json', 'generation_config.json', 'chat_template.jinja', WEIGHTS_INDEX],
} as const;

export interface ConversionOptions extends Observed {
  folder: string;
  name: string;
  quant: WritableType;
  out: string;
}

/** Needs no weights, so a model that cannot be converted is refused before they are downloaded. */
export async function describeCheckpoint(folder: string): Promise<CheckpointConfig & { vocabulary: Vocabulary }> {
  const path = join(folder, 'config.json');
  const config = textModelConfig(await readObject(path));
  const configuration = parseConfig(config, path);
  return { ...configuration, vocabulary: await convertVocabulary(folder, config, configuration.model) };
}

/** Converts a transformers checkpoint to a GGUF. The same files, name and type always give the same bytes. */
export async function convertCheckpoint(options: ConversionOptions): Promise<WrittenFile> {
  const { folder, name, quant, out } = options;
  const { model, scaling, vocabulary } = await describeCheckpoint(folder);
  const store = tensorStore(textTensors(await listStoredTensors(folder), model), folder);
  // transformers drops a draft layer when it saves, and leaves config.json saying that there is one.
  if (model.hybrid) model.hybrid.hasDraftLayer = store.has('mtp.pre_fc_norm_hidden.weight');
  if (model.qwen4) model.qwen4.ngrams = await withHashing(model.qwen4.ngrams, store);
  const tensors = tensorSlots(model, quant).map((slot) => tensorSource(slot, store, model));
  const unused = store.untaken().find((key) => !isRedundant(key, model));
  if (unused !== undefined) throw cannotConvert(`the tensor ${unused}`);
  const metadata = {
    ...transformerMetadata(model, name, quant),
    ...scaling.metadata,
    ...vocabularyMetadata(vocabulary),
  };
  return writeGguf(out, { metadata, tensors: [...scaling.tensors, ...tensors] }, options);
}

/**
 * Some checkpoints store what nothing reads: a tied output matrix, rope frequencies, and weights for keys and values in
 * a layer that makes none.
 */
function isRedundant(name: string, model: Transformer): boolean {
  const layer = /^model\.layers\.(\d+)\.self_attn\.[kv]_(proj|norm)\.weight$/.exec(name)?.[1];
  if (layer !== undefined) return Number(layer) < model.layers && layerSizes(model, Number(layer)).sharesCache;
  return /^lm_head\.weight$|\.rotary_emb\.inv_freq$/.test(name);
}

function tensorSource(slot: TensorSlot, store: TensorStore, model: Transformer): TensorSource {
  if (model.architecture === 'gpt-oss' && slot.name.includes('_exps.')) return gptOssExperts(slot, store);
  const rearranged = model.qwen4 && qwen4Source(slot, store, model.qwen4);
  if (rearranged) return rearranged;
  const parts = slot.checkpointNames.map((name) => store.take(name, slot.shape.slice(0, 2)));
  const { ranges, convert } = layoutOf(slot, model);
  return {
    ...slot,
    async *data(): AsyncIterable<Float32Array> {
      for (const part of parts) {
        for (const { firstRow, rows } of ranges) yield convert(await readValues(rowsOf(part, firstRow, rows)));
      }
    },
  };
}
