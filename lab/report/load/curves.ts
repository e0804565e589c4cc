// Load tests in a comparison. Each is one curve, and only those with the same traffic and objectives stand together.

import { LOAD_RULES } from '../../analysis/load/findings.ts';
import { hasSessions, objectivesPhrase } from '../../analysis/load/statement.ts';
import { groupBy } from '../../base/group.ts';
import { count, joined } from '../../base/phrases.ts';
import { canonicalDigest } from '../../files/json.ts';
import { recordedHardwareName } from '../../interop/extract/hardware.ts';
import type { Capacity, LoadPlan, LoadRecord, LoadTest, StepFigures } from '../../record/generated/load.ts';
import type { Verified } from '../../verify/answers.ts';

export interface LoadCurve extends Pick<LoadPlan, 'kind' | 'slo' | 'attainment'> {
  id: string;
  path: string;
  /** What tells it from the other tests of its group. */
  label: string;
  /** What `--filter` can name: model, quantization, runtime, hardware and so on, and `label.KEY`. */
  fields: Record<string, string | null>;
  /** Equal for tests that sent the same traffic and had the same objectives. */
  group: string;
  traffic: string;
  /** What a step's load counts, such as `req/s`. */
  load_unit: string;
  steps: StepFigures[];
  capacity?: Capacity;
  cautions: string[];
}

export interface LoadGroup {
  /** What its tests have in common. */
  title: string;
  curves: [LoadCurve, ...LoadCurve[]];
}

const MAIN_FIELDS = ['model', 'quantization', 'runtime', 'hardware'];

/** Such as "Workload quick 2.0.0, Poisson arrivals". */
export function trafficPhrase({ plan, workload, config }: LoadRecord): string {
  const { trace, arrivals, prompt_tokens: prompt, output_tokens: output } = plan;
  const parts = [
    trace ? `A trace of ${count(trace.sessions, 'request')}` : `Workload ${workload.id} ${workload.version}`,
    trace && trace.time_scale !== 1 && `its times multiplied by ${trace.time_scale}`,
    arrivals && `${arrivals === 'poisson' ? 'Poisson' : 'constant'} arrivals`,
    config.depth ? `depth ${config.depth}` : null,
    prompt && `${prompt} tokens in`,
    output ? `${output} tokens out` : `up to ${config.max_output_tokens} tokens out`,
    `${config.sampling_profile} sampling`,
    !trace && `${workload.cache} cache`,
  ];
  return joined(parts, ', ') ?? '';
}

export function loadUnitOf(record: LoadRecord): string {
  if (record.plan.kind === 'trace') return '';
  return record.plan.kind === 'concurrency' ? 'at once' : hasSessions(record) ? 'sessions/s' : 'req/s';
}

export function curveOf(path: Verified['path'], { record, analysis }: LoadTest): LoadCurve {
  const { plan, config, workload, identity } = record;
  const { model, runtime } = identity;
  const { kind, slo, attainment, arrivals, trace } = plan;
  const { max_output_tokens, depth = 0, think, sampling } = config;
  const sent = {
    kind,
    arrivals,
    trace: trace ?? null,
    max_output_tokens,
    depth,
    think,
    cache: workload.cache,
    sampling: { ...sampling, seed: 0 },
  };
  const failed = analysis.findings.filter(({ code }) => code === 'check_failed').map(({ message }) => message);
  return {
    id: record.run_id,
    path,
    label: '',
    fields: {
      model: model.name ?? model.ref ?? model.digest?.slice(0, 15) ?? 'unnamed model',
      quantization: model.quantization,
      runtime: runtime.id,
      hardware: recordedHardwareName(record),
      runtime_version: runtime.version,
      slots: runtime.slots === null ? null : count(runtime.slots, 'slot'),
      threads: runtime.threads === null ? null : count(runtime.threads, 'thread'),
      ...Object.fromEntries(Object.entries(config.labels).map(([key, value]) => [`label.${key}`, value])),
      date: record.started_at.slice(0, 'YYYY-MM-DD'.length),
      workload: workload.id,
    },
    group: canonicalDigest([workload.definition_sha256, sent, slo, attainment]).slice(0, 16),
    traffic: trafficPhrase(record),
    load_unit: loadUnitOf(record),
    kind,
    slo,
    attainment,
    steps: analysis.steps,
    ...(analysis.capacity && { capacity: analysis.capacity }),
    cautions: [...new Set([...analysis.findings.flatMap(({ code }) => LOAD_RULES[code]?.caution ?? []), ...failed])],
  };
}

const differ = (curves: readonly LoadCurve[], name: string): boolean =>
  new Set(curves.map(({ fields }) => fields[name] ?? null)).size > 1;

/** Every main field that differs is in a label, and of the others as many as it takes to tell the tests apart. */
export function withLabels(all: readonly LoadCurve[]): LoadCurve[] {
  return groupBy(all, ({ group }) => group).flatMap((curves) => {
    const names = MAIN_FIELDS.filter((name) => differ(curves, name));
    const labelsBy = (own: string[]): string[] =>
      curves.map(
        ({ fields }) =>
          joined(
            own.map((name) => fields[name]),
            ' ',
          ) ??
          fields.runtime ??
          '',
      );
    const distinct = (own: string[]): number => new Set(labelsBy(own)).size;
    for (const name of new Set(curves.flatMap(({ fields }) => Object.keys(fields))))
      if (distinct([...names, name]) > distinct(names)) names.push(name);
    const labels = labelsBy(names);
    return curves.map((curve, at) => {
      const isShared = labels.filter((label) => label === labels[at]).length > 1;
      return { ...curve, label: `${labels[at]}${isShared ? ` #${at + 1}` : ''}` };
    });
  });
}

export function loadGroupsOf(all: readonly LoadCurve[]): LoadGroup[] {
  return groupBy(all, ({ group }) => group).map((curves) => {
    const [first] = curves;
    const shared = MAIN_FIELDS.filter((name) => !differ(curves, name)).map((name) => first.fields[name]);
    const subject = joined(shared, ' · ');
    return {
      title: `${subject ? `${subject}. ` : ''}${first.traffic}. Objective: ${objectivesPhrase(first)}.`,
      curves,
    };
  });
}
