import { max, mean, medianSorted, min, sampleStandardDeviation } from 'simple-statistics';

/** A statistic that is undefined is null: anything of no values, stdev of one, cv about a mean of 0. */
export interface Description {
  cv: number | null;
  max: number | null;
  mean: number | null;
  median: number | null;
  min: number | null;
  n: number;
  stdev: number | null;
}

/** For the handful of values that a run has, sorting is quicker than the library's selection. */
export function median(values: readonly number[]): number {
  return medianSorted(values.toSorted((a, b) => a - b));
}

export function describe(values: number[]): Description {
  if (values.length === 0) return { cv: null, max: null, mean: null, median: null, min: null, n: 0, stdev: null };
  const [least, most] = [min(values), max(values)];
  // Summing equal values can round, and would give them a spread that they do not have.
  const average = least === most ? least : mean(values);
  const stdev = values.length < 2 ? null : least === most ? 0 : sampleStandardDeviation(values);
  const cv = stdev === null || average === 0 ? null : stdev / Math.abs(average);
  return { cv, max: most, mean: average, median: median(values), min: least, n: values.length, stdev };
}

export function known(values: readonly (number | null | undefined)[]): number[] {
  return values.filter((value) => typeof value === 'number');
}

/** The median of the values that are known. */
export function medianOf(values: readonly (number | null | undefined)[]): number | null {
  const present = known(values);
  return present.length === 0 ? null : median(present);
}

/** The largest of the values that are known. */
export function maximumOf(values: readonly (number | null | undefined)[]): number | null {
  const present = known(values);
  return present.length === 0 ? null : max(present);
}

/** A total with an unknown part is unknown, and so is a total of nothing. */
export function totalOf(values: readonly (number | null | undefined)[]): number | null {
  const present = known(values);
  return present.length === 0 || present.length < values.length ? null : present.reduce((sum, value) => sum + value);
}

export function quotient(dividend: number | null, divisor: number | null): number | null {
  return dividend === null || divisor === null || divisor <= 0 ? null : dividend / divisor;
}
