import { median } from './describe.ts';

const LEAST_VALUES = 5;
const MODIFIED_Z_LIMIT = 3.5;
const MAD_PER_SIGMA = 0.6745;
/** Modified z alone flags a fifth of clean samples of five, so a value must also be far in plain terms. */
const LEAST_RELATIVE_DISTANCE = 0.1;

export function flagOutliers(values: number[]): boolean[] {
  if (values.length < LEAST_VALUES) return values.map(() => false);
  const middle = median(values);
  const spread = median(values.map((value) => Math.abs(value - middle)));
  return values.map((value) => {
    const distance = Math.abs(value - middle);
    const isFar = distance > LEAST_RELATIVE_DISTANCE * Math.abs(middle);
    return isFar && (spread === 0 || (MAD_PER_SIGMA * distance) / spread > MODIFIED_Z_LIMIT);
  });
}
