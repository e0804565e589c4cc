// Facts that are published twice must be the same both times.
import type { Detail, HostSnapshot, PublicRecord } from '../../record/generated/detail.ts';
import type { Extract } from '../../record/generated/extract.ts';
import type * as Stored from '../../record/generated/trial.ts';
import type { Problem } from '../answers.ts';
import { broken, differences } from './differences.ts';
import { excludedIn, isOurs, repetitionsOf } from './extract-figures.ts';
import { formulaFor, ofRecord, type Repetition, requestsIn, streamRate } from './formulas.ts';
import { hardwareProblems, memoryIn, restatedHardware } from './hardware.ts';
import { sum } from './statistics.ts';

export function restatementProblems(extract: Extract): Problem[] {
  const { model, runtime, host, artifact_digest: digest } = extract;
  // Another harness may give the date in its own time zone.
  const dates = (isOurs(extract) ? [0] : [0, -12, 14]).map((hours) =>
    new Date(Date.parse(host.captured_at) + hours * 3_600_000).toJSON()?.slice(0, 10),
  );
  const modelKey = digest && `${runtime.id}/${model.runtime_ref ?? 'local'}/${digest.slice(0, 'sha256:'.length + 12)}`;
  const os = host.os.product && [host.os.product, host.os.version ?? []].flat().join(' ');
  const expected = {
    runtime: { server_parallel_slots: extract.server_parallel_slots },
    environment: { pressureLevel: host.memory.pressure_level.value, freePercent: host.memory.free_percent.value },
    hardware: { os, ...restatedHardware(extract) },
    tested_at: dates.find((date) => date === extract.tested_at) ?? dates[0],
    model: isOurs(extract) || modelKey ? { lab_key: modelKey } : {},
  };
  const { performance_cores: fast, efficiency_cores: slow, logical_cores: all } = host.cpu;
  const hasTooFewCores = host.os.system === 'Darwin' && (fast.value ?? 0) + (slow.value ?? 0) > (all.value ?? Infinity);
  return [
    ...differences(extract, expected, { because: 'the rest of the file gives' }),
    ...broken(
      ['host', 'cpu'],
      [[hasTooFewCores, 'logical_cores', 'is less than performance_cores and efficiency_cores together']],
    ),
  ];
}

function pick<T extends object>(source: T | undefined, keys: readonly (keyof T)[]): object {
  const picked: Partial<Record<keyof T, unknown>> = {};
  for (const key of keys) picked[key] = source?.[key] ?? null;
  return picked;
}

/** Only the values of readings are compared. How they were read, or why they were not, is a sentence. */
function readings<T extends object>(source: T | undefined, keys: readonly (keyof T)[]): object {
  return Object.fromEntries(keys.map((key) => [key, pick(source?.[key] as { value: unknown }, ['value'])]));
}

function hostIn(extract: Extract, record: PublicRecord, serving: HostSnapshot | undefined): object {
  const observed = record.identity.placement.where === 'local' ? record.host : undefined;
  const { harness } = record.host;
  const host = {
    captured_at: record.host.captured_at,
    cpu: readings(serving?.cpu, ['brand', 'efficiency_cores', 'logical_cores', 'performance_cores']),
    gpu: readings(serving?.gpu, ['cores', 'name']),
    memory: {
      ...memoryIn(extract, serving),
      ...readings(observed?.memory, ['free_percent', 'pressure_level']),
    },
    os: pick(serving?.os, ['build', 'machine', 'product', 'release', 'system', 'version']),
    harness: { ...pick(harness, ['name', 'version']), ...readings(harness, ['git_commit', 'lab_tree_dirty']) },
    ...readings(observed, ['power_source']),
  };
  return { host, environment: { loadAverage1m: observed?.load_average_1m.value ?? null } };
}

function repetitionIn(repetition: Stored.Repetition): object {
  const outcomes = repetition.outcomes.map((outcome) => ({
    ...pick(outcome, ['task_id', 'lane', 'wall_ms', 'check_ms', 'failure_category']),
    requests: outcome.requests.map((request) => ({
      ok: request.failure === null,
      ...pick(request, ['started_at', 'wall_ms', 'ttft_ms', 'done_reason', 'first_chunk_kind']),
      ...pick(request, ['prompt_tokens', 'prompt_cached_tokens', 'completion_tokens']),
      ...pick(request, ['prompt_eval_ms', 'load_ms', 'runtime_total_ms']),
    })),
  }));
  const { rss, phys_footprint } = repetition.samples;
  const memory = { peak_rss: pick(rss, ['interval_s']), peak_phys_footprint: pick(phys_footprint, ['interval_s']) };
  return { ...pick(repetition, ['index', 'phase', 'wall_s']), memory, outcomes };
}

/** The figures that extract.json states without the observations behind them. */
function unbackedFiguresIn(repetition: Stored.Repetition): object {
  const tool_calls = sum(repetition.outcomes.map(({ tool_ms }) => tool_ms.length));
  const rateOf = (request: Stored.Request): object =>
    request.failure === null && request.decode_ms === null ? { decode_tokens_per_s: streamRate(request) } : {};
  return {
    metrics: { tool_calls, tool_latency_ms: formulaFor('tool_latency_ms')?.compute(ofRecord(repetition)) },
    outcomes: repetition.outcomes.map(({ requests }) => ({ requests: requests.map(rateOf) })),
  };
}

/** Where an extract.json departs from the observations of a record. */
export function recordProblems(extract: Extract, record: PublicRecord, because: string): Problem[] {
  const { config, trials, identity } = record;
  const { model, runtime, placement } = identity;
  const serving = placement.where === 'local' ? record.host : (placement.declared_host ?? undefined);
  const limit = config.max_output_tokens;
  const isLimitVoid =
    extract.config.max_output_tokens === null &&
    trials.flatMap(requestsIn).some((own) => (own.completion_tokens ?? 0) > limit);
  const copied = {
    ...pick(record, ['run_id', 'source_seal_digest']),
    artifact_digest: model.digest,
    model: {
      ...pick(model, ['name', 'family', 'parameter_size', 'quantization']),
      runtime_ref: model.ref,
      artifact_size_gb: model.size_bytes && Number((model.size_bytes / 1e9).toPrecision(3)),
    },
    runtime: { ...pick(runtime, ['id', 'version']), server_parallel_slots: runtime.slots },
    config: {
      ...pick(config.sampling, ['seed', 'temperature']),
      concurrency: config.concurrency,
      context: config.context ?? runtime.context,
      max_output_tokens: isLimitVoid ? null : limit,
    },
    workload: pick(record.workload, ['id', 'version', 'definition_sha256']),
    ...hostIn(extract, record, serving),
    repetitions: trials.map(repetitionIn),
    memory_samples: Object.fromEntries(
      trials.map(({ phase, index, samples }) => [
        `${phase}-${index}`,
        { rss: samples.rss.samples, phys_footprint: samples.phys_footprint.samples },
      ]),
    ),
  };
  const decodeTimes = ({ outcomes }: Pick<Repetition, 'outcomes'>): object => ({
    outcomes: outcomes.map(({ requests }) => ({ requests: requests.map((own) => pick(own, ['decode_ms'])) })),
  });
  const isIncomplete = extract.runtime_completion.status === 'incomplete';
  return [
    ...differences(extract, copied, { because, exact: true }),
    ...differences(extract.repetitions, trials.map(unbackedFiguresIn), { because }, ['repetitions']),
    ...differences(repetitionsOf(extract), trials.map(decodeTimes), { because }, ['repetitions']),
    ...hardwareProblems(extract, record, serving),
    ...broken(
      ['runtime_completion'],
      [
        [
          isIncomplete === (record.ending === 'completed'),
          'status',
          `does not go with the run's ending, ${record.ending}`,
        ],
      ],
    ),
  ];
}

/** No judgement is checked here, but the two files must give the same ones. */
export function judgementProblems(extract: Extract, { analysis, record }: Detail): Problem[] {
  const checks = Object.entries(analysis.checks).map(([name, { ok }]) => [name, { ok }]);
  const expected = {
    confidence: analysis.confidence.level,
    identity_checks: Object.fromEntries(checks),
    excluded: analysis.exclusions.map(({ repetition }) => repetition).sort(),
  };
  const shadows = record.identity.metrics?.some(({ id }) => Object.hasOwn(extract.metrics, id)) ?? false;
  return [
    ...differences({ ...extract, excluded: [...excludedIn(extract)].sort() }, expected, {
      because: 'detail.json gives',
    }),
    ...broken(
      [],
      [
        [!isOurs(extract), 'methodology_version', 'is not one that writes a detail.json'],
        [shadows, 'metrics', 'has a metric that the record declares as its own'],
      ],
    ),
  ];
}
