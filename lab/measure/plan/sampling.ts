import { LabError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import type { Sampling } from '../../record/generated/config.ts';
import type { Settings } from '../../record/generated/settings.ts';

export type SamplingProfiles = Record<string, Partial<Omit<Sampling, 'seed'>>>;

export const DEFAULT_SEED = 42;

/** Every value is always sent, since each runtime has defaults of its own. */
const GREEDY: Omit<Sampling, 'seed'> = {
  temperature: 0,
  top_k: 0,
  top_p: 1,
  min_p: 0,
  repeat_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
};

const PROFILES: SamplingProfiles = {
  greedy: {},
  recommended: { temperature: 0.7, top_k: 20, top_p: 0.8 },
  coding: { temperature: 0.6, top_k: 20, top_p: 0.95 },
  penalized: { temperature: 0.7, top_k: 20, top_p: 0.8, presence_penalty: 1.5 },
};

/** A named profile, under the values that the settings give one by one. */
export function resolveSampling(
  settings: Settings,
  own: SamplingProfiles = {},
): { profile: string; sampling: Sampling } {
  const profiles = { ...PROFILES, ...own };
  const name = settings.sampling ?? 'greedy';
  if (!Object.hasOwn(profiles, name)) {
    throw new LabError('bad_usage', `No sampling profile is named "${name}".`, suggest(name, Object.keys(profiles)));
  }
  const profile = { ...GREEDY, ...profiles[name] };
  const keys = Object.keys(GREEDY) as (keyof typeof GREEDY)[];
  const changed = keys.filter((key) => (settings[key] ?? profile[key]) !== profile[key]);
  const overrides = Object.fromEntries(changed.map((key) => [key, settings[key]]));
  return {
    profile: changed.length === 0 ? name : 'custom',
    sampling: { seed: settings.seed ?? DEFAULT_SEED, ...profile, ...overrides },
  };
}
