/** The standard suite. A released version never changes: to change it, add a workload with a new version. */
export const SUITE = {
  id: 'standard',
  version: '1.0.0',
  depths: [0, 4096],
  /** A deep prompt is read anew in every repetition, which takes most of a bench's time. */
  deep: { from: 2048, repetitions: 3 },
} as const;
