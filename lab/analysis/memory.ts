import { type Reducer, sampled } from './reducers.ts';
import { type Repetition, samplesOf } from './repetition.ts';
import { maximumOf } from './statistics/describe.ts';

/** What a figure of memory is of, unless it says otherwise. */
export const PROCESS_SCOPE = 'process';

// Every release has said these two things in a series' method, and nowhere else.
const rssScope = ({ samples }: Repetition): string =>
  samples.rss.method.includes('shared pages count in each') ? 'summed processes' : PROCESS_SCOPE;
const gpuScope = ({ samples }: Repetition): string =>
  samples.gpu_memory.method.includes('whole devices') ? 'whole device' : PROCESS_SCOPE;

export const peakRss: Reducer = { ...sampled('peak', 'rss'), scope: rssScope };
export const peakGpuMemory: Reducer = { ...sampled('peak', 'gpu_memory'), scope: gpuScope };

/** A Mac has a series for it, and RSS stands in elsewhere. The footprint is a lower bound too, and may see a higher peak. */
export function peakMemoryOf(repetition: Pick<Repetition, 'samples'>): number | null {
  const own = samplesOf(repetition, repetition.samples.series?.memory ? 'memory' : 'rss');
  if (own.length === 0) return null;
  return maximumOf([...own, ...samplesOf(repetition, 'phys_footprint')].map(([, bytes = 0]) => bytes));
}

export const peakMemory: Reducer = {
  byCase: false,
  series: 'memory',
  scope: (repetition) => (repetition.samples.series?.memory ? PROCESS_SCOPE : rssScope(repetition)),
  reason: ({ samples }) => (samples.series?.memory ?? samples.rss).reason,
  reduce: peakMemoryOf,
};
