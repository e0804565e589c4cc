// From an extract.json of any harness back to observations, for when no detail.json comes with it.

import { assessConfidence } from '../../analysis/confidence.ts';
import { exclusionCauseOf, LEAST_CLEAN_REPETITIONS } from '../../analysis/exclusions.ts';
import { measuredOf, type Repetition, type StatedRequest } from '../../analysis/repetition.ts';
import { type Bounds, withContradictionsSetAside } from '../../analysis/set-aside.ts';
import { byCheck, type CheckName } from '../../record/checks.ts';
import { measuredDecodeMs } from '../../record/decode-time.ts';
import type { FailureCategory } from '../../record/failures.ts';
import type { Confidence } from '../../record/generated/detail.ts';
import type { Extract, ExtractRequest } from '../../record/generated/extract.ts';
import { UNKNOWN_OUTCOME, UNKNOWN_REPETITION, UNKNOWN_REQUEST } from '../../record/unknown.ts';
import { samplesKey } from './repetitions.ts';

function requestOf(request: ExtractRequest, bounds: Bounds): StatedRequest {
  const { decode_tokens_per_s, id, ok, origin, done_reason, first_chunk_kind, ...copied } = request;
  const failure = ok ? null : 'server_error';
  const kind = first_chunk_kind === 'tool_call' ? first_chunk_kind : null;
  const read = withContradictionsSetAside({ ...UNKNOWN_REQUEST, ...copied, failure, first_chunk_kind: kind }, bounds);
  const isStreamRate = request.decode_ms === null && read.completion_tokens !== null;
  return { ...read, stream_rate: isStreamRate ? decode_tokens_per_s : null };
}

export function repetitionsInExtract(extract: Extract): Repetition[] {
  const { repetitions, memory_samples, config, runtime } = extract;
  const bounds = { outputLimit: runtime.id === 'command' ? null : config.max_output_tokens, context: config.context };
  return repetitions.map(({ index, phase, wall_s, metrics, outcomes }, slot) => {
    const { rss = [], phys_footprint = [] } = memory_samples[samplesKey({ phase, index })] ?? {};
    const none = UNKNOWN_REPETITION.samples;
    return {
      ...UNKNOWN_REPETITION,
      ...{ slot, phase, index, wall_s },
      outcomes: outcomes.map(({ success, failure_category, requests, ...copied }) => ({
        ...UNKNOWN_OUTCOME,
        ...copied,
        checked: true,
        failure_category: failure_category as FailureCategory | null,
        requests: requests.map((request) =>
          requestOf({ ...request, decode_ms: measuredDecodeMs(extract, request) }, bounds),
        ),
      })),
      samples: {
        ...none,
        rss: { ...none.rss, samples: rss },
        phys_footprint: { ...none.rss, samples: phys_footprint },
      },
      stated: { tool_latency_ms: metrics.tool_latency_ms },
    };
  });
}

/** The repetitions that the file leaves out of its figures. */
export function statedExclusions({ metrics }: Extract): Set<number> {
  const values = Object.values(metrics).flatMap((metric) => (metric.status === 'measured' ? metric.values : []));
  return new Set(values.filter(({ excluded }) => excluded).map(({ repetition }) => repetition));
}

/**
 * The repetitions that today's method leaves out. The file has its checks for the whole run only, so where one of them
 * failed, or the same process is not shown to have served throughout, the file's word is taken for which repetitions were disturbed.
 */
export function excludedInExtract(extract: Extract, repetitions = repetitionsInExtract(extract)): Set<number> {
  const { no_reload_during_run: reload, no_contention_during_run: contention } = extract.identity_checks;
  const [measured, stated] = [measuredOf(repetitions), statedExclusions(extract)];
  const hasCause =
    reload.ok !== true || (contention.ok === false && measured.length - stated.size >= LEAST_CLEAN_REPETITIONS);
  const excluded = measured.filter((own) => exclusionCauseOf(own) !== null || (hasCause && stated.has(own.index)));
  return new Set(excluded.map(({ index }) => index));
}

/** The file says only in words whether a null check was not made or does not apply, so the second is assumed where it can be. */
function mayNotApply(check: CheckName, { runtime }: Extract): boolean {
  const needsNoServer = check === 'artifact_hash' || check === 'no_contention_during_run';
  return check === 'manifest_digest' || (runtime.id === 'command' && !needsNoServer);
}

/** The highest confidence that today's method allows, by what the file shows. */
export function confidenceCeiling(extract: Extract, repetitions: Repetition[]): Confidence {
  const { identity_checks: checks, host } = extract;
  return assessConfidence({
    repetitions,
    excluded: excludedInExtract(extract, repetitions),
    checks: byCheck((name) => ({ ok: checks[name].ok, applies: !mayNotApply(name, extract) })),
    pressureLevel: host.memory.pressure_level.value,
    powerSource: host.power_source.value,
    lacksBattery: host.os.system === 'Linux',
    hostWorsened: false,
  });
}
