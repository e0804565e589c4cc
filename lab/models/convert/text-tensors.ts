import { rowsOf, type StoredTensor } from '../checkpoint/safetensors.ts';
import type { Transformer } from '../transformer.ts';

const OTHER_MODALITIES = /^(model\.)?(visual|(vision|audio)_tower|multi_modal_projector|embed_(vision|audio))\./;

/** The tensors of the text model, under uniform names. Drops those for images and sound, and splits stacked experts. */
export function textTensors(stored: Map<string, StoredTensor>, model: Transformer): Map<string, StoredTensor> {
  const named = [...stored]
    .filter(([name]) => !OTHER_MODALITIES.test(name))
    .map(([name, tensor]) => [name.replace('language_model.', '').replace(/^model\.mtp\./, 'mtp.'), tensor] as const);
  // gpt-oss stacks its experts in a way of its own.
  return new Map(model.architecture === 'gpt-oss' ? named : named.flatMap(([name, tensor]) => unpacked(name, tensor)));
}

/** Splits a stack of experts into one matrix for each, and drops the middle dimension of a convolution. */
function unpacked(name: string, tensor: StoredTensor): [string, StoredTensor][] {
  const [columns = 1, rows = 1, stacked = 0] = tensor.shape;
  if (name.endsWith('.conv1d.weight') && rows === 1) return [[name, { ...tensor, shape: [columns, stacked] }]];
  const [, module, kinds] = /^(.*\.experts)\.(gate_up|down)_proj(?:\.weight)?$/.exec(name) ?? [];
  const matrices = kinds?.split('_') ?? [];
  const each = rows / matrices.length;
  if (!Number.isInteger(each) || each * columns === 0 || stacked > 1024) return [[name, tensor]];
  return Array.from({ length: stacked }, (_, expert) =>
    matrices.map((kind, index): [string, StoredTensor] => [
      `${module}.${expert}.${kind}_proj.weight`,
      rowsOf(tensor, expert * rows + index * each, each),
    ]),
  ).flat();
}
