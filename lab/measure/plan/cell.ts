import { LabError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Invocation } from '../../record/generated/config.ts';
import type { Settings } from '../../record/generated/settings.ts';
import { describeExtraBody } from '../../runtimes/http/extra-body.ts';
import { adapterOf } from '../../runtimes/registry.ts';
import { withoutSecrets } from '../../runtimes/secrets.ts';
import type { Workload } from '../../workloads/load.ts';
import { sampledWorkload } from '../../workloads/sample.ts';
import { scheduleOf } from '../schedules/choose.ts';
import type { Cell } from './plan.ts';
import { requirePublishableTokens } from './published-tokens.ts';
import { resolveSampling, type SamplingProfiles } from './sampling.ts';

const DEFAULTS = { concurrency: 1, warmups: 1, repetitions: 6, cooldownSeconds: 0 };
/** A first token alone may take ten minutes. */
const DEFAULT_TIMEOUT_SECONDS = 1800;

function publishedInvocation(settings: Settings): Invocation {
  const { command, env = {}, extra_body, publish = [] } = withoutSecrets(settings);
  return {
    ...(command && publish.includes('command') && { command }),
    ...(extra_body && publish.includes('extra_body') && { extra_body }),
    env: Object.fromEntries(Object.entries(env).filter(([name]) => publish.includes(name))),
  };
}

/** Resolves every default, so that the plan says all that will be sent. */
export function resolveCell(id: string, settings: Settings, workload: Workload, profiles?: SamplingProfiles): Cell {
  const { profile, sampling } = resolveSampling(settings, profiles);
  const { definition, digest, bundled, tasks } = sampledWorkload(workload, settings.limit, sampling.seed);
  const longestOutput = tasks.reduce((most, task) => Math.max(most, task.maxOutputTokens), 0);
  const unsent = adapterOf(settings.runtime)?.unsentSettings?.(settings, sampling) ?? [];
  const cell: Cell = {
    id,
    settings,
    config: {
      concurrency: settings.concurrency ?? DEFAULTS.concurrency,
      context: settings.context ?? null,
      max_output_tokens: settings.max_output_tokens ?? longestOutput,
      warmups: settings.warmups ?? definition.warmups ?? DEFAULTS.warmups,
      repetitions: settings.repetitions ?? definition.repetitions ?? DEFAULTS.repetitions,
      timeout_s: settings.timeout ?? DEFAULT_TIMEOUT_SECONDS,
      cooldown_s: settings.cooldown ?? DEFAULTS.cooldownSeconds,
      think: settings.think === undefined ? null : settings.think === 'on',
      sampling_profile: profile,
      sampling,
      labels: settings.labels ?? {},
      ...(settings.depth !== undefined && { depth: settings.depth }),
      ...(settings.extra_body && { extra_body: describeExtraBody(settings.extra_body) }),
      ...(unsent.length > 0 && { unsent_settings: unsent }),
      ...(settings.publish && { invocation: publishedInvocation(settings) }),
    },
    workload: { digest, bundled, definition },
    tasks,
    dataset: workload.dataset,
    isWarmByDefault: workload.isWarmByDefault,
  };
  requirePublishableTokens(cell);
  const attempts = tasks.length * scheduleOf(cell).attemptsPerTask * (cell.config.warmups + cell.config.repetitions);
  if (attempts <= LIMITS.attempts) return cell;
  throw new LabError(
    'bad_usage',
    `Tasks, lanes and repetitions multiply to ${attempts} attempts, and the limit for one run is ${LIMITS.attempts}.`,
    'Run a sample of the tasks with --limit, or fewer repetitions or lanes.',
  );
}
