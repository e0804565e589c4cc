import { accuracyOf } from '../../analysis/accuracy.ts';
import { sensorPhrase } from '../../analysis/energy.ts';
import { excludedIndices } from '../../analysis/exclusions.ts';
import { cautionsOf } from '../../analysis/findings/findings.ts';
import { lengthsOf } from '../../analysis/lengths.ts';
import { METRICS } from '../../analysis/metrics.ts';
import {
  COLD_CACHED_SHARE,
  decodeRate,
  failedRequestsOf,
  includedOf,
  measuredOf,
  type Repetition,
  samplesOf,
  successfulRequestsOf,
} from '../../analysis/repetition.ts';
import { servingHost } from '../../analysis/serving-host.ts';
import { casesOf, narrowToCase } from '../../analysis/summary.ts';
import { groupBy } from '../../base/group.ts';
import { count, joined, percent } from '../../base/phrases.ts';
import { hardwareName } from '../../interop/extract/hardware.ts';
import { excludedInExtract, repetitionsInExtract } from '../../interop/extract/read.ts';
import { SUBJECT_CHECKS } from '../../record/checks.ts';
import type { Detail, PublicRecord } from '../../record/generated/detail.ts';
import type { Extract } from '../../record/generated/extract.ts';
import type { Verified } from '../../verify/answers.ts';
import { withUnit } from '../numbers.ts';
import { coldFigures } from './cold.ts';
import { declaredFigures } from './declared.ts';
import { CONFIGURATION_METRICS, collectFigures, comparedMetrics, figureCautions, figureOf } from './figures.ts';
import { machineOf } from './machine-names.ts';
import {
  BUSY_HOST,
  type Clock,
  type Conditions,
  knownTexts,
  NO_CONDITIONS,
  type Row,
  rowOf,
  type Source,
  type SourceRows,
} from './row.ts';
import { softwareOf } from './software.ts';

export interface RowOptions {
  /** The metrics that the user named, beside those that are always compared. */
  named: readonly string[];
  keepsSamples: boolean;
}

function offloadOf({ identity: { placement } }: PublicRecord): string | null {
  return placement.device === 'split' && placement.gpu_share !== null
    ? `${percent(placement.gpu_share, 0)} on GPU`
    : placement.device;
}

function conditionsOf({ artifact_digest, workload, config }: Extract, record: PublicRecord | undefined): Conditions {
  return {
    ...NO_CONDITIONS,
    ...knownTexts({
      weights: artifact_digest,
      workload: `${workload.id} ${workload.version} sha256:${workload.definition_sha256}`,
      context: config.context,
      concurrency: config.concurrency,
      cache: record?.workload.cache,
      offload: record && offloadOf(record),
      sampling: config.temperature === null ? null : `temperature ${config.temperature}`,
      output_limit: config.max_output_tokens,
    }),
  };
}

function settingsOf({ hardware, config }: Extract, record: PublicRecord | undefined): Record<string, string> {
  const { runtime } = record?.identity ?? {};
  const host = record && servingHost(record);
  const { seed, temperature, ...sampling } = record?.config.sampling ?? {};
  return knownTexts({
    os: hardware.os,
    cpu_cores: host?.cpu.logical_cores.value,
    gpu_cores: host?.gpu.cores.value,
    backend: runtime?.backend,
    threads: runtime?.threads,
    slots: config.concurrency > 1 ? runtime?.slots : null,
    kv_type: runtime?.kv_type,
    flash_attention: runtime?.flash_attention,
    batch: runtime?.batch,
    drafting: runtime && (joined([runtime.draft?.kind, runtime.draft?.window]) ?? 'none'),
    suffix_draft: runtime?.draft?.shortest_match,
    spec_min_p: runtime?.draft?.least_confidence,
    draft_layer: runtime?.draft?.layer_digest?.slice(0, 'sha256:'.length + 12),
    arena_mb: runtime?.expert_stream && Math.round(runtime.expert_stream.arena_bytes / 2 ** 20),
    thinking: record?.config.think,
    ...sampling,
    ...Object.fromEntries(Object.entries(record?.config.labels ?? {}).map(([key, value]) => [`label ${key}`, value])),
  });
}

function decodeClockOf(repetitions: readonly Repetition[]): Clock | null {
  const rated = measuredOf(repetitions)
    .flatMap(successfulRequestsOf)
    .filter((request) => decodeRate(request) !== null);
  const [clock = null, other] = new Set(
    rated.map(({ decode_ms }): Clock => (decode_ms === null ? 'client' : 'runtime')),
  );
  return other ? 'mixed' : clock;
}

/** Each sampled series over the whole run, with the repetitions laid end to end. */
function seriesOver(repetitions: readonly Repetition[]): Source['series'] {
  const joinedUp = (name: string): [number, number][] => {
    let start = 0;
    return repetitions.flatMap((repetition) => {
      const points = samplesOf(repetition, name).map(([at = 0, value = 0]): [number, number] => [start + at, value]);
      start = Math.max(start + repetition.wall_s, points.at(-1)?.[0] ?? 0);
      return points;
    });
  };
  const sampled = groupBy(Object.values(METRICS), ({ series = '' }) => series);
  return Object.fromEntries(sampled.flatMap(([{ id, series }]) => (series ? [[id, joinedUp(series)]] : [])));
}

function powerFact(detail: Detail | undefined): string | undefined {
  const sensor = detail?.record.trials.findLast(({ samples }) => samples.power?.sensor)?.samples.power?.sensor;
  const idle = sensor?.idle_w.value;
  return sensor && `${sensorPhrase(sensor)}; idle ${idle ? withUnit(idle, 'W') : 'unknown'}`;
}

function absencesOf({ analysis }: Detail, figures: Row['figures']): Record<string, string> {
  const reasons = CONFIGURATION_METRICS.flatMap((id) => {
    const summary = analysis.metrics[id];
    return !figures[id] && summary?.status === 'unavailable' ? [[id, summary.reason]] : [];
  });
  return Object.fromEntries(reasons);
}

function factsOf({ sealDigest, detail }: Verified, extract: Extract, row: Row): Record<string, string> {
  const { harness } = extract.host;
  return knownTexts({
    Tested: extract.tested_at,
    Machine: joined([row.hardware, extract.hardware.os], ', ') ?? 'unknown',
    Runtime: joined([row.runtime, row.runtime_version]),
    Model: joined([extract.model.runtime_ref ?? row.model, row.quantization], ', '),
    Weights: extract.artifact_digest ?? 'digest unknown',
    Workload: row.conditions.workload,
    Settings: Object.entries(knownTexts({ ...extract.config, threads: row.settings.threads }))
      .map(([key, value]) => `${key.replaceAll('_', ' ')} ${value}`)
      .join(', '),
    Harness: joined([
      harness.name,
      harness.version,
      harness.git_commit.value?.slice(0, 12),
      harness.lab_tree_dirty.value && 'with uncommitted changes',
    ]),
    Power: powerFact(detail),
    Confidence: joined([row.confidence, extract.confidence_reasons.join('; ')], ': '),
    Seal: sealDigest,
  });
}

function rowOfRun({ verification }: Verified, extract: Extract, detail: Detail | undefined, excluded: number): Row {
  const { model, runtime, identity_checks } = extract;
  const wrong = SUBJECT_CHECKS.filter((name) => identity_checks[name].ok === false);
  // Where enough clean repetitions remained, the disturbed ones are in no figure.
  const isBusy =
    identity_checks.no_contention_during_run.ok === false &&
    !detail?.analysis.exclusions.some(({ cause }) => cause === 'contention');
  const isClaimed = verification.confidence?.recomputed === false;
  return rowOf(extract.run_id, {
    hardware: hardwareName(extract),
    runtime: runtime.id,
    runtime_version: runtime.version,
    date: detail ? new Date(detail.record.started_at).toISOString() : extract.tested_at,
    software: detail ? softwareOf(detail.record) : {},
    model: model.name ?? model.runtime_ref,
    quantization: model.quantization,
    size_bytes:
      detail?.record.identity.model.size_bytes ?? (model.artifact_size_gb && Math.round(model.artifact_size_gb * 1e9)),
    depth: detail?.record.config.depth ?? null,
    conditions: conditionsOf(extract, detail?.record),
    settings: settingsOf(extract, detail?.record),
    confidence: isClaimed ? `${extract.confidence}, as claimed` : extract.confidence,
    is_sound: wrong.length === 0,
    cautions: [
      ...wrong.map((name) => `${name} failed`),
      ...(isBusy ? [BUSY_HOST] : []),
      ...(excluded > 0 ? [`${count(excluded, 'repetition')} excluded`] : []),
      ...(detail ? cautionsOf(detail.analysis.findings) : []),
      // Without a detail.json there are only the file's own sentences, which the report and --json have.
      ...(!detail && extract.warnings.length > 0 ? [`${count(extract.warnings.length, 'warning')} in its file`] : []),
    ],
  });
}

/** A run or an extract, by any harness. Every figure is computed again from its observations, by our formulas. */
export function fromExtract(opened: Verified, extract: Extract, { named, keepsSamples }: RowOptions): SourceRows {
  const { detail, path, verification } = opened;
  const repetitions = detail?.record.trials ?? repetitionsInExtract(extract);
  const excluded = detail ? excludedIndices(detail.analysis.exclusions) : excludedInExtract(extract, repetitions);
  const run = rowOfRun(opened, extract, detail, excluded.size);
  const cases = casesOf(repetitions);
  const rows = (cases.length > 0 ? cases : [null]).map((name): Row => {
    const own = name === null ? repetitions : repetitions.map((repetition) => narrowToCase(repetition, name));
    const figures = collectFigures(
      comparedMetrics(named, detail?.record.identity.metrics),
      (metric) => figureOf(metric, metric.byCase ? own : repetitions, excluded),
      decodeClockOf(own),
    );
    const failed = measuredOf(own).flatMap(failedRequestsOf).length;
    // A bare extract does not say which of its requests were meant to be cold.
    const cold = detail ? coldFigures(own, excluded) : (figures.cached_share?.value ?? 0) > COLD_CACHED_SHARE && {};
    return {
      ...run,
      case: name,
      prompt_tokens: figureOf(METRICS.prompt_tokens_max, own, excluded)?.value ?? null,
      lengths: lengthsOf(includedOf(own, excluded)),
      figures,
      ...(cold && { cold }),
      ...(detail && { absences: absencesOf(detail, figures) }),
      tasks: accuracyOf(own),
      cautions: [
        ...run.cautions,
        ...(failed > 0 ? [`${count(failed, 'request')} failed`] : []),
        ...figureCautions(figures),
      ],
    };
  });
  const source: Source = {
    id: extract.run_id,
    path,
    kind: verification.kind === 'run' ? 'run' : 'extract',
    verification,
    facts: factsOf(opened, extract, run),
    checks: extract.identity_checks,
    warnings: extract.warnings,
    ...(detail?.record.identity.metrics?.length && { declared: declaredFigures(detail) }),
    ...(keepsSamples && { series: seriesOver(repetitions) }),
  };
  return { source, rows, machine: machineOf(extract, detail) };
}
