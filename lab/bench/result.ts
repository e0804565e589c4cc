import type { PublishedExperiment } from '../experiment/result.ts';
import type { ComparisonTable } from '../report/compare/compare.ts';
import type { BenchOutline } from './outline.ts';

export interface BenchResult extends Pick<PublishedExperiment, 'folder' | 'runFolder' | 'errors'> {
  /** A combination that cannot run leaves it `completed`. */
  status: 'completed' | 'interrupted' | 'failed';
  outline: BenchOutline;
  /** What `compare` gives for the folders: `configurations` and `choices` are the answer. */
  comparison: ComparisonTable;
  /** Public: a measurement of quality for each reference. */
  qualityFolders: string[];
}
