// A true digest beside a false name is the cheapest lie: the tokens would fit, and readers see only the name.
import { FILE_TYPES } from '../models/gguf/tensor-types.ts';
import type { ModelInfo } from '../models/inspect.ts';
import type { ModelIdentity } from '../record/generated/identity.ts';
import type { Reason } from './reasons.ts';

const UNITS: Record<string, number> = { K: 1e3, M: 1e6, B: 1e9, T: 1e12 };
/** Servers round a size, and some count shared or unused tensors otherwise. */
const SIZE_TOLERANCE = 1.5;

function statedParameters(size: string | null): number | undefined {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?)([KMBT])$/.exec(size ?? '') ?? [];
  return number === undefined ? undefined : Number(number) * (UNITS[unit] as number);
}

/** Holds what a result says of its weights against the file that has their digest. */
export function labelFaults(stated: ModelIdentity, file: ModelInfo): Reason[] {
  const faults: Reason[] = [];
  const label = stated.quantization?.toUpperCase();
  const bits = file.bitsPerWeight.toFixed(1);
  const [statedBits = '0'] = /\d+/.exec(label ?? '') ?? [];
  if (label !== undefined && label !== file.quantization) {
    const isContradicted = Object.hasOwn(FILE_TYPES, label) && file.quantization !== null;
    faults.push({
      code: isContradicted ? 'mislabelled' : 'doubtful_label',
      message: `It says ${stated.quantization}, and the file with its digest is ${file.quantization ?? 'unlabelled'}, at ${bits} bits a weight.`,
    });
  } else if (file.bitsPerWeight < Number(statedBits) - 0.5) {
    faults.push({
      code: 'doubtful_label',
      message: `The file calls itself ${label}, and holds ${bits} bits a weight.`,
    });
  }
  const ratio = (statedParameters(stated.parameter_size) ?? file.parameters) / file.parameters;
  if (ratio > SIZE_TOLERANCE || ratio < 1 / SIZE_TOLERANCE) {
    const message = `It says ${stated.parameter_size} parameters, and the file with its digest has ${file.parameterSize}.`;
    faults.push({ code: 'mislabelled', message });
  }
  return faults;
}
