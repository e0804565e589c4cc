import type { JsonObject } from '../../files/json-object.ts';
import { cannotConvert } from '../checkpoint/files.ts';
import { isRecurrent, layerSizes, type Transformer, type Windows } from '../transformer.ts';
import { countReader, MAX_LAYERS } from './config-values.ts';

/** qwen4exp was published with the one name for its attention, and transformers saves it with the other. */
function listedTypes({ layer_types }: JsonObject): unknown[] | undefined {
  if (!Array.isArray(layer_types)) return undefined;
  return layer_types.map((type) => (type === 'indexed_attention' ? 'full_attention' : type));
}

/** Every so many layers one has full attention. Undefined if config.json does not list its layers. */
export function listedPeriod(config: JsonObject, layers: number): number | undefined {
  const types = listedTypes(config);
  return types && (types.indexOf('full_attention') + 1 || layers + 1);
}

export function parseWindows(config: JsonObject, { layers }: Transformer, usualPeriod: number, path: string): Windows {
  const count = countReader(config, path);
  return {
    size: count('sliding_window', 2 ** 31),
    period: listedPeriod(config, layers) ?? count('sliding_window_pattern', MAX_LAYERS, usualPeriod),
  };
}

/** A period is all that is kept of a list of layers, so it must give that list back. */
export function requireListedLayers(config: JsonObject, model: Transformer): void {
  const types = listedTypes(config);
  const typeOf = (layer: number): string => {
    if (isRecurrent(model, layer)) return 'linear_attention';
    return layerSizes(model, layer).hasWindow ? 'sliding_attention' : 'full_attention';
  };
  if (types && (types.length !== model.layers || types.some((type, layer) => type !== typeOf(layer))))
    throw cannotConvert('layer_types that follow no interval');
}
