import { LabError } from '../../base/errors.ts';
import { DEFAULT_QUANT, isWritableType } from '../gguf/quantize.ts';
import { SHARD_SUFFIX, shardNames } from '../gguf/shards.ts';
import { UNQUANTIZED } from '../gguf/tensor-types.ts';
import type { HubReference } from './reference.ts';

/** Vision projectors, importance matrices, drafters and tables of n-grams are GGUF files too. */
const NOT_A_MODEL = /(^|[-_./])mmproj|(^|\/)(mtp|dflash|dspark|eagle3|ple)[-_][^/]*$|(^|[./])imatrix[^/-]*\.gguf$/i;

function modelsAmong(names: readonly string[]): string[] {
  return names.filter((name) => /\.gguf$/i.test(name) && !NOT_A_MODEL.test(name) && shardNames(name)[0] === name);
}

function isCheckpoint(names: readonly string[]): boolean {
  return modelsAmong(names).length === 0 || names.some((name) => /^model.*\.safetensors$/.test(name));
}

/** The unquantised type to make the named quantisation from, if there is no such file and conversion cannot write it. */
export function chooseInput(names: readonly string[], { quant, file }: HubReference): string | undefined {
  const has = (type: string): boolean => modelsAmong(names).some((name) => hasQuant(name, type));
  if (quant === undefined || file !== undefined || UNQUANTIZED.includes(quant) || has(quant)) return undefined;
  if (isCheckpoint(names)) return isWritableType(quant) ? undefined : 'F16';
  return UNQUANTIZED.find(has);
}

/** The GGUF that a reference means (the first part of a split one), or undefined if it must be converted. */
export function chooseGguf(names: readonly string[], { repository, quant, file }: HubReference): string | undefined {
  if (file !== undefined) return shardNames(file)[0];
  const models = modelsAmong(names);
  const matching = models.filter((name) => hasQuant(name, quant ?? DEFAULT_QUANT));
  if (matching.length === 1) return matching[0];
  if (matching.length === 0 && isCheckpoint(names)) return undefined;
  if (models.length === 1 && quant === undefined) return models[0];
  const choices = matching.length > 0 ? matching : models;
  throw new LabError(
    'model_not_found',
    `${repository} has ${matching.length > 0 ? 'several' : 'no'} ${quant ?? DEFAULT_QUANT} files.`,
    `Name one as ${repository}:QUANT or ${repository}/FILE. It has ${choices.join(', ')}.`,
  );
}

/** Whether a GGUF's name says that it is unquantised, and so that `quant` is to be made from it. */
export function isInputOf(file: string, quant: string): boolean {
  const isUnquantized = UNQUANTIZED.some((type) => hasQuant(file, type));
  return isUnquantized && !hasQuant(file, quant) && !UNQUANTIZED.includes(quant.toUpperCase());
}

export function hasQuant(name: string, quant: string): boolean {
  const words = (text: string): string =>
    `-${text
      .toUpperCase()
      .replace(/[./]/g, '-')
      .replace(/FP(16|32)/, 'F$1')}-`;
  const stem = words(name.replace(SHARD_SUFFIX, '').replace(/\.gguf$/i, ''));
  return stem.includes(words(quant)) || stem.endsWith(`_${words(quant).slice(1)}`);
}
