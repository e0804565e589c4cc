import type { Analysis, PublicRecord } from '../record/generated/detail.ts';
import { accuracyOf } from './accuracy.ts';
import { checksOver } from './checks.ts';
import { assessConfidence } from './confidence.ts';
import { excludedIndices, exclusionsOf } from './exclusions.ts';
import { findingsOf } from './findings/findings.ts';
import { latenciesOf } from './latencies.ts';
import { metricsWith } from './metrics.ts';
import { includedOf, measuredOf, type Repetition, successfulRequestsOf } from './repetition.ts';
import { observedHost } from './serving-host.ts';
import { summariseAll, summariseCases } from './summary.ts';

function hostWorsened(record: PublicRecord, measured: Repetition[]): boolean {
  const host = observedHost(record);
  if (!host) return false;
  return measured.some(
    ({ samples: { pressure_level: pressure, power_source: power } }) =>
      (pressure.value ?? 0) > (host.memory.pressure_level.value ?? 1) ||
      (host.power_source.value === 'AC Power' && (power.value ?? 'AC Power') !== 'AC Power'),
  );
}

/** A run's figures, and today's judgements of it. Pure: no clock, no file, no host. */
export function analyse(record: PublicRecord): Analysis {
  const repetitions = record.trials;
  const measured = measuredOf(repetitions);
  const checks = checksOver(measured);
  const exclusions = exclusionsOf(repetitions);
  const excluded = excludedIndices(exclusions);
  const metrics = metricsWith(record.identity.metrics);
  const host = observedHost(record);
  const results = {
    checks,
    exclusions,
    metrics: summariseAll(metrics, repetitions, excluded),
    percentiles: latenciesOf(includedOf(repetitions, excluded)),
    cases: summariseCases(metrics, repetitions, excluded),
    accuracy: accuracyOf(repetitions),
    confidence: assessConfidence({
      repetitions,
      excluded,
      checks,
      pressureLevel: host?.memory.pressure_level.value ?? null,
      powerSource: host?.power_source.value ?? null,
      lacksBattery: host?.os.system === 'Linux' && !host.battery,
      hostWorsened: hostWorsened(record, measured),
    }),
  };
  const requests = measured.flatMap(successfulRequestsOf);
  const isConcurrent = record.config.concurrency > 1;
  return { ...results, findings: findingsOf({ ...results, record, measured, requests, isConcurrent }) };
}
