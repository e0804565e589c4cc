// All that is exported here is promised for good. Each function loads its code when it is called.

import type { Audit, AuditOptions } from '../audit/result.ts';
import type { BenchSettings } from '../bench/options.ts';
import type { BenchResult } from '../bench/result.ts';
import type { LoadSettings } from '../load/plan.ts';
import type { RunOptions } from '../measure/options.ts';
import type { ModelChoice, QualityOptions, QualityResult } from '../quality/options.ts';
import type { Settings } from '../record/generated/settings.ts';
import type { ComparisonTable } from '../report/compare/compare.ts';
import type { VerifyOptions, VerifyReport } from '../review/options.ts';
import type { SiteOptions, SiteResult } from '../site/site.ts';
import { auditor } from './auditor.ts';
import { requirePaths, withPublicErrors } from './edge.ts';
import type {
  BenchOptions,
  CompareOptions,
  ExperimentOptions,
  ExperimentResult,
  ImportOptions,
  ImportResult,
  LoadResult,
  RunResult,
} from './types.ts';

export { type ErrorCode, LabError } from '../base/errors.ts';
export type { Progress } from '../base/progress.ts';
export type { BenchOutline } from '../bench/outline.ts';
export type { Preview } from '../measure/preview.ts';
export type { Detail } from '../record/generated/detail.ts';
export type { Experiment } from '../record/generated/experiment.ts';
export type { Extract } from '../record/generated/extract.ts';
export type { Import } from '../record/generated/import.ts';
export type { LoadTest } from '../record/generated/load.ts';
export type { Quality } from '../record/generated/quality.ts';
export type { Choice, Configuration } from '../report/configurations/configurations.ts';
export type {
  PluginEvent,
  PluginOptions,
  PluginRequest,
  PluginSession,
  RuntimePlugin,
} from '../runtimes/plugin/contract.ts';
export type { CheckerPlugin } from '../workloads/checkers/plugin.ts';
export type {
  Audit,
  AuditOptions,
  BenchOptions,
  BenchResult,
  BenchSettings,
  CompareOptions,
  ComparisonTable,
  ExperimentOptions,
  ExperimentResult,
  ImportOptions,
  ImportResult,
  LoadResult,
  LoadSettings,
  ModelChoice,
  QualityOptions,
  QualityResult,
  RunOptions,
  RunResult,
  Settings,
  SiteOptions,
  SiteResult,
  VerifyOptions,
  VerifyReport,
};

/**
 * Measures a workload, seals the private record and publishes its extract, as `aiglab run` does. Once measuring has
 * begun, failed requests, a lost runtime and an aborted signal do not reject: `status` says what happened.
 *
 * @param workload A bundled name, such as `quick`, or the path of a workload or prompt file.
 * @param settings The flags of `aiglab run`, in snake case.
 */
export function run(workload: string, settings: Settings, options: RunOptions = {}): Promise<RunResult> {
  return withPublicErrors(options, async () => (await import('./run.ts')).run(workload, settings, options));
}

/**
 * Puts a runtime under load, seals the private record and publishes the result, as `aiglab load` does. Once measuring
 * has begun, failed requests, a lost runtime and an aborted signal do not reject: `status` says what happened.
 *
 * @param workload As for `run`. A trace needs none.
 * @param settings The flags of `aiglab load`, in snake case.
 */
export function load(
  workload: string | undefined,
  settings: LoadSettings,
  options: RunOptions = {},
): Promise<LoadResult> {
  return withPublicErrors(options, async () => (await import('./load.ts')).load(workload, settings, options));
}

/**
 * Runs the A/B or the sweep in a YAML file, as `aiglab experiment` does. Once measuring has begun, an aborted signal
 * does not reject: what finished is published, and `resume` goes on from there.
 */
export function experiment(file: string, options: ExperimentOptions = {}): Promise<ExperimentResult> {
  return withPublicErrors(options, async () => (await import('./experiment.ts')).experiment(file, options));
}

/** Scores models against a reference, and publishes the sealed result, as `aiglab quality` does. */
export function quality(models: readonly ModelChoice[], options: QualityOptions): Promise<QualityResult> {
  return withPublicErrors(options ?? {}, async () =>
    (await import('../quality/quality.ts')).measureQuality(models, { ...options }),
  );
}

/**
 * Runs the standard suite on every combination of models, quantisations, runtimes and depths, as `aiglab bench` does.
 * Once measuring has begun, an aborted signal does not reject: what finished is published and compared.
 */
export function bench(settings: BenchSettings, options: BenchOptions = {}): Promise<BenchResult> {
  return withPublicErrors(options, async () => (await import('./bench.ts')).bench({ ...settings }, options));
}

/** Verifies results, and folders and archives of them, offline. What fails or cannot be read does not reject: see `ok`. */
export function verify(paths: readonly string[], options: VerifyOptions = {}): Promise<VerifyReport> {
  const { source, signers, policy, signal, onProgress } = options;
  return withPublicErrors(options, async () =>
    (await import('../review/review.ts')).verify(requirePaths(paths), {
      source,
      signers,
      policy,
      auditor,
      signal,
      onProgress,
    }),
  );
}

/**
 * Says whether the weights that an extract or a private run names wrote its tokens, as `aiglab audit` does. No verdict
 * rejects. Weights that cannot be found do, and so does a result that does not verify.
 */
export function audit(path: string, options: AuditOptions = {}): Promise<Audit> {
  return withPublicErrors(options, async () => (await import('../audit/audit.ts')).audit(path, options));
}

/** Verifies results, ours and other tools', and sets them side by side. A bad input is listed in `rejected`. */
export function compare(paths: readonly string[], options: CompareOptions = {}): Promise<ComparisonTable> {
  return withPublicErrors(options, async () =>
    (await import('../report/compare/compare.ts')).compare(requirePaths(paths), {
      ...options,
      auditor,
      samples: false,
    }),
  );
}

/** Verifies results, and writes them as a static site, as `aiglab site` does. What is left out is listed in `rejected`. */
export function site(paths: readonly string[], options: SiteOptions): Promise<SiteResult> {
  return withPublicErrors(options ?? {}, async () =>
    (await import('../site/site.ts')).buildSite(requirePaths(paths), { ...options, auditor }),
  );
}

/** Publishes another tool's result file, marked as unverified, as `aiglab import` does. */
export function importFile(path: string, options: ImportOptions = {}): Promise<ImportResult> {
  return withPublicErrors(options, async () =>
    (await import('../interop/importers/import.ts')).importFile(path, options.out),
  );
}
