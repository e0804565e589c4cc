import { SHAPES, seededModel, written } from '../support/models.ts';

export const LAYERS = 4;
export const { count: EXPERTS, used: USED } = SHAPES.qwen3moe.experts;

export const uniform = (shape = 'qwen3moe') => seededModel({ ...SHAPES[shape], layers: LAYERS }, 'Q8_0');

/** Three matrices of less than a sector, each with a sector to spare. */
export const SLOT_MB = (3 * 2 * 4096) / 2 ** 20;

/** With a shared expert, and with experts of three types and sizes. */
export function mixed() {
  const model = uniform('qwen2moe');
  for (const tensor of model.tensors) {
    if (/^blk\.1\..*_exps/.test(tensor.name)) tensor.type = 'Q4_0';
    if (tensor.name === 'blk.2.ffn_down_exps.weight') tensor.type = 'F32';
  }
  return written(model);
}

/** All scores tie, so every token takes the first experts of every layer. */
export function predictable() {
  const model = uniform();
  for (const { name, data } of model.tensors) if (name.includes('ffn_gate_inp')) data.fill(0);
  return written(model);
}
