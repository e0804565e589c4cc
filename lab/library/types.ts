import type { RunStatus } from '../analysis/status.ts';
import type { Observed } from '../base/progress.ts';
import type { BenchOutline } from '../bench/outline.ts';
import type { GateAnswer } from '../experiment/gate.ts';
import type { Obstacle } from '../experiment/plan/obstacles.ts';
import type { PublishedExperiment } from '../experiment/result.ts';
import type { RunOptions } from '../measure/options.ts';
import type { Detail } from '../record/generated/detail.ts';
import type { Shard } from '../record/generated/experiment.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { Import } from '../record/generated/import.ts';
import type { LoadAnalysis, LoadTest } from '../record/generated/load.ts';
import type { CompareOptions as InnerCompareOptions } from '../report/compare/compare.ts';

export interface RunResult {
  /** Wrong answers and a noisy host are results, so they leave a run `completed`. */
  status: RunStatus;
  /** The content of `extract.json`. */
  extract: Extract;
  /** The content of `detail.json`. Its `analysis` has every metric and warning. */
  detail: Detail;
  /** Public: `<out>/extracts/<run_id>`. */
  folder: string;
  /** Private: `<out>/runs/<run_id>`. */
  runFolder: string;
  /** Private: the runtime's own words for the first few requests that failed. */
  errors: string[];
}

export interface LoadResult extends Pick<RunResult, 'folder' | 'runFolder' | 'errors'>, LoadAnalysis {
  /** A missed objective is a result, and so is a request that failed under load: both leave a test `completed`. */
  status: RunStatus;
  /** The content of `load.json`, with every request. Its `analysis` is repeated here, key by key. */
  load: LoadTest;
}

export interface ExperimentOptions extends RunOptions {
  /** Run only this share of the cells. `index` counts from 1. */
  shard?: Shard;
  /** Called before measuring, with the cells that cannot run, and the places of all the cells. */
  onObstacles?: (obstacles: Obstacle[], places: Obstacle['place'][]) => void;
}

export interface ExperimentResult extends PublishedExperiment {
  /** Any verdict leaves it `completed`, and so does a cell that is skipped, unsupported or out of context. */
  status: 'completed' | 'interrupted' | 'failed';
  /** What `--gate` would answer. */
  gate: GateAnswer;
  /** Why it would not pass. What was not run, or not shown, is no pass. */
  objections: string[];
}

export interface BenchOptions extends Observed, Pick<RunOptions, 'out' | 'resume'> {
  /** Called before measuring, with the estimate and the combinations that cannot run. */
  onOutline?: (outline: BenchOutline) => void;
}

export type CompareOptions = Omit<InnerCompareOptions, 'samples' | 'auditor'>;

export interface ImportOptions extends Pick<Observed, 'signal'>, Pick<RunOptions, 'out'> {}

export interface ImportResult {
  /** The content of `import.json`. */
  imported: Import;
  /** `<out>/extracts/<id>`. The same file always gives the same folder. */
  folder: string;
}
