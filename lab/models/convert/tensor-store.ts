import { brokenCheckpoint, cannotConvert } from '../checkpoint/files.ts';
import { isFloatType, type StoredTensor } from '../checkpoint/safetensors.ts';

/** A checkpoint's tensors. It notes which were taken, since to pass over one would give a plausible, wrong model. */
export interface TensorStore {
  has(name: string): boolean;
  shapeOf(name: string): number[] | undefined;
  /** The tensor must have this shape, and hold floats unless a type is named. */
  take(name: string, shape: readonly number[], type?: StoredTensor['type']): StoredTensor;
  untaken(): string[];
}

export function tensorStore(stored: Map<string, StoredTensor>, folder: string): TensorStore {
  const untaken = new Set(stored.keys());
  return {
    has: (name) => stored.has(name),
    shapeOf: (name) => stored.get(name)?.shape,
    take(name, shape, type): StoredTensor {
      const tensor = stored.get(name);
      if (tensor === undefined) throw brokenCheckpoint(folder, `lacks the tensor ${name}`);
      if (type ? tensor.type !== type : !isFloatType(tensor.type))
        throw cannotConvert(`${tensor.type} weights (${name})`);
      untaken.delete(name);
      if (tensor.shape.join() === shape.join()) return tensor;
      const [found, expected] = [tensor.shape, shape].map((sizes) => sizes.toReversed().join(' x '));
      throw brokenCheckpoint(tensor.path, `has ${name} as ${found}, where config.json implies ${expected}`);
    },
    untaken: () => [...untaken],
  };
}
