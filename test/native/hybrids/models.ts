import { SHAPES, seededModel } from '../support/models.ts';

function isOfDraftLayer({ metadata }, { name }) {
  const blocks = metadata[`${metadata['general.architecture']}.block_count`].value;
  return name.startsWith(`blk.${blocks - 1}.`);
}

/** As llama.cpp's converter writes a draft layer: with the whole model's metadata, and its embedding. */
export const draftLayerOf = (model) => ({
  ...model,
  tensors: model.tensors.filter((tensor) => isOfDraftLayer(model, tensor) || !tensor.name.startsWith('blk.')),
});

export const withoutDraftLayer = (model) => ({
  ...model,
  tensors: model.tensors.filter((tensor) => !isOfDraftLayer(model, tensor)),
});

/** After token t, both the model and its draft layer like t + 1 best and t + 2 next. No layer adds anything. */
export function countingModel() {
  const model = seededModel({ ...SHAPES.qwen35, width: 32, vocabulary: 32, layers: 2 });
  const matrices = {
    'token_embd.weight': (row, column) => Number(row === column),
    'output.weight': (row, column) => ({ 1: 2, 2: 1 })[(row - column) & 31] ?? 0,
    'blk.2.nextn.eh_proj.weight': (row, column) => Number(row === column),
  };
  for (const { name, shape, data } of model.tensors) {
    const valueAt = matrices[name] ?? (() => Number(name.endsWith('norm.weight')));
    for (const at of data.keys()) data[at] = valueAt(Math.floor(at / shape[0]), at % shape[0]);
  }
  return model;
}
