import { isDeepStrictEqual } from 'node:util';
import { LabError } from '../base/errors.ts';
import type { Cell } from '../measure/plan/plan.ts';
import { resolveSampling } from '../measure/plan/sampling.ts';
import { cacheOf } from '../record/cache.ts';
import type { Config } from '../record/generated/config.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { Settings } from '../record/generated/settings.ts';
import type { Workload } from '../workloads/load.ts';
import type { Original } from './original.ts';

/** Uses the profile's name if that gives the same values here, so that the new extract has the name too. */
function samplingSettings({ sampling, sampling_profile: name }: Config): Settings {
  const byName = { sampling: name, seed: sampling.seed };
  try {
    if (isDeepStrictEqual(resolveSampling(byName).sampling, sampling)) return byName;
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
  }
  return { ...sampling };
}

/** The original's --max-output-tokens. If it equals the workload's highest limit, only a longer answer reveals it. */
function outputLimit({ config, repetitions }: Extract, { tasks }: Workload): number | undefined {
  const limits = new Map(tasks.map(({ id, maxOutputTokens }) => [id, maxOutputTokens]));
  const highest = tasks.reduce((most, task) => Math.max(most, task.maxOutputTokens), 0);
  const hasLongerAnswer = repetitions
    .flatMap(({ outcomes }) => outcomes)
    .some(({ task_id, requests }) =>
      requests.some(({ completion_tokens: tokens }) => (tokens ?? 0) > (limits.get(task_id) ?? Infinity) + 1),
    );
  return config.max_output_tokens !== highest || hasLongerAnswer ? (config.max_output_tokens ?? undefined) : undefined;
}

function ofBareExtract({ config, repetitions }: Extract): Settings {
  const warmups = repetitions.filter(({ phase }) => phase === 'warmup').length;
  return {
    context: config.context ?? undefined,
    seed: config.seed ?? undefined,
    temperature: config.temperature ?? undefined,
    warmups,
    repetitions: repetitions.length - warmups || undefined,
  };
}

function ofConfig(config: Config): Settings {
  return {
    context: config.context ?? undefined,
    ...samplingSettings(config),
    warmups: config.warmups,
    repetitions: config.repetitions,
    timeout: config.timeout_s,
    cooldown: config.cooldown_s,
    think: config.think === null ? undefined : config.think ? 'on' : 'off',
    depth: config.depth,
  };
}

/** The original's numbers and switches. Its text, such as a command, a variable or a request's fields, is never used. */
export function settingsOf({ extract, detail }: Original, workload: Workload): Settings {
  return {
    concurrency: extract.config.concurrency,
    max_output_tokens: outputLimit(extract, workload),
    ...(detail ? ofConfig(detail.record.config) : ofBareExtract(extract)),
    labels: { reproduces: extract.run_id },
  };
}

/** What the original did that its reproduction will not. */
export function settingCaveats({ detail }: Original, cell: Cell): string[] {
  if (!detail) return ['Without detail.json, sampling beyond the temperature, thinking and threads are not known.'];
  const { config, trials, workload: own } = detail.record;
  const cache = cacheOf(cell);
  const caveats = [
    config.extra_body && "The original changed its requests' fields with --extra-body, which is not repeated.",
    (config.invocation?.command || Object.keys(config.invocation?.env ?? {}).length > 0) &&
      'The original published a command or variables, in detail.json. They are not used.',
    own.cache !== cache && `The original's cache was ${own.cache}; in a single run of this workload it is ${cache}.`,
    trials.some(({ seed }) => seed !== config.sampling.seed) &&
      "The original's experiment changed the seed between repetitions, and a single run does not.",
  ];
  return caveats.filter((caveat) => typeof caveat === 'string');
}
