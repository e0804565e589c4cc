import { stat } from 'node:fs/promises';
import { LabError } from '../../base/errors.ts';
import { canonicalDigest } from '../../files/json.ts';
import { sha256 } from '../../files/sha256.ts';
import type { Experiment } from '../../record/generated/experiment.ts';
import type { Extract } from '../../record/generated/extract.ts';
import type { Import } from '../../record/generated/import.ts';
import type { LoadTest } from '../../record/generated/load.ts';
import type { Quality } from '../../record/generated/quality.ts';
import type { ReviewOptions } from '../../review/options.ts';
import { openResults } from '../../review/review.ts';
import type { Opened } from '../../verify/answers.ts';
import { firstProblem } from '../../verify/answers.ts';
import { curveOf, type LoadCurve } from '../load/curves.ts';
import { Collection, type Duplicate } from './collection.ts';
import { withExperiments } from './from-experiment.ts';
import { fromExtract, type RowOptions } from './from-extract.ts';
import { fromImport, judgeImport } from './from-import.ts';
import { fromQuality, type QualityRows, rowsOfQualities } from './from-quality.ts';
import { withOneNamePerMachine } from './machine-names.ts';
import type { Judgement, Row, Source } from './row.ts';

/** An input that is left out of the comparison. */
interface Rejected {
  path: string;
  reason: 'failed_verification' | 'unreadable';
  message: string;
}

export interface Inputs {
  sources: Source[];
  rows: Row[];
  judgements: Judgement[];
  load_tests: LoadCurve[];
  duplicates: Duplicate[];
  rejected: Rejected[];
}

type Foreign = { path: string; foreign: Import };

/** Samples are charted for a few results, so they are not kept for thousands. */
const MOST_WITH_SAMPLES = 100;

async function asForeign(path: string): Promise<Foreign | LabError | undefined> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return undefined;
  try {
    return { path, foreign: await (await import('../../interop/importers/import.ts')).readImport(path) };
  } catch (error) {
    if (error instanceof LabError) return error;
    throw error;
  }
}

/** A file that was named, and is none of ours, may be another tool's. */
async function* openAny(paths: readonly string[], options: ReviewOptions): AsyncGenerator<Opened | Foreign> {
  const named = new Set(paths);
  for await (const opened of openResults(paths, options)) {
    const isUnknown = 'error' in opened || opened.verification.schema.status === 'failed';
    const foreign = isUnknown && named.has(opened.path) ? await asForeign(opened.path) : undefined;
    if (!(foreign instanceof LabError)) yield foreign ?? opened;
    // Of JSON or an archive, the verifier knows better what is wrong.
    else yield /\.(json|tgz|gz|tar)$/i.test(opened.path) ? opened : { path: opened.path, error: foreign };
  }
}

function measurementsDigest({ repetitions }: Extract): string {
  return sha256(
    JSON.stringify(repetitions.map(({ wall_s, metrics }) => [wall_s, metrics.decode_tokens_per_s, metrics.ttft_ms])),
  );
}

/** Verifies each input, and keeps only its rows: a thousand extracts are never in memory together. */
export async function readInputs(
  paths: readonly string[],
  options: RowOptions & ReviewOptions,
): Promise<Inputs & { qualities: Quality[] }> {
  const { named, policy, auditor, signal, onProgress } = options;
  const collection = new Collection();
  const experiments = new Map<string, Experiment>();
  const judgements: Judgement[] = [];
  const rejected: Rejected[] = [];
  const qualities = new Map<string, QualityRows>();
  const curves = new Map<string, LoadCurve>();
  function addLoadTest(load: LoadTest, path: string): void {
    const key = canonicalDigest(load.analysis.steps);
    const earlier = curves.get(key);
    if (earlier) collection.duplicates.push({ path, same_as: earlier.path });
    else curves.set(key, curveOf(path, load));
  }
  function addImport(imported: Import, path: string, verification: Source['verification']): void {
    const isNew = collection.add(
      fromImport(imported, path, verification, named),
      sha256(JSON.stringify(imported.results)),
    );
    const judgement = isNew && judgeImport(imported);
    if (judgement) judgements.push(judgement);
  }

  const refusesImports =
    policy !== undefined && !(await (await import('../../review/policy.ts')).readPolicy(policy)).allow_imports;

  for await (const opened of openAny(paths, { policy, auditor, signal, onProgress })) {
    const { path } = opened;
    if ('foreign' in opened && refusesImports) {
      const message = `${path} failed verification: allow_imports: its figures are imported`;
      rejected.push({ path, reason: 'failed_verification', message });
    } else if ('foreign' in opened) addImport(opened.foreign, path, null);
    else if ('error' in opened)
      rejected.push({ path, reason: 'unreadable', message: `${opened.error.message} ${opened.error.remedy}` });
    else if (!opened.verification.ok)
      rejected.push({
        path,
        reason: 'failed_verification',
        message: `${path} failed verification: ${firstProblem(opened.verification)}`,
      });
    else if (opened.imported) addImport(opened.imported, path, opened.verification);
    else if (opened.quality) qualities.set(sha256(JSON.stringify(opened.quality)), fromQuality(opened, opened.quality));
    else if (opened.load) addLoadTest(opened.load, path);
    else if (opened.experiment) experiments.set(JSON.stringify(opened.experiment.cells), opened.experiment);
    else if (opened.extract) {
      const keepsSamples = options.keepsSamples && collection.results.size < MOST_WITH_SAMPLES;
      collection.add(fromExtract(opened, opened.extract, { named, keepsSamples }), measurementsDigest(opened.extract));
    }
  }
  const results = withOneNamePerMachine([...collection.results.values()]);
  const accepted = new Set(results.map(({ source }) => source.id));
  const judged = [...experiments.values()]
    .filter(({ comparisons }) => comparisons.length > 0)
    // A verdict must not rest on an arm that the policy refused.
    .filter(({ cells }) => policy === undefined || cells.every(({ run }) => !run || accepted.has(run.run_id)))
    .map(({ id, design, comparisons, accuracy, outputs }) => ({
      id,
      imported: false,
      design,
      comparisons,
      accuracy,
      outputs,
    }));
  const scored = [...qualities.values()];
  const timed = withExperiments(
    results.flatMap(({ rows }) => rows),
    [...experiments.values()],
  );
  return {
    sources: [...results, ...scored].map(({ source }) => source),
    rows: timed.length > 0 || curves.size > 0 ? timed : rowsOfQualities(scored),
    judgements: [...judged, ...judgements],
    load_tests: [...curves.values()],
    duplicates: collection.duplicates,
    rejected,
    qualities: scored.map(({ quality }) => quality),
  };
}
