// The rules of a policy that say which test must have been run. They hold for a whole policy, or for one of its `tests`.
import { measuredOf } from '../analysis/repetition.ts';
import { count } from '../base/phrases.ts';
import { excludedInExtract } from '../interop/extract/read.ts';
import type { Detail } from '../record/generated/detail.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { Amount, PinnedTest } from '../record/generated/policy.ts';

export type Pins = Omit<PinnedTest, 'workload'>;

export interface Measured {
  extract: Extract;
  detail: Detail | undefined;
}

type Objection = string | false;
type PinRules = { [Key in keyof Pins]-?: (value: NonNullable<Pins[Key]>, own: Measured) => Objection };

const GREEDY = { temperature: 0, repeat_penalty: 1, presence_penalty: 0, frequency_penalty: 0 };

function allows(amount: Amount, value: number): boolean {
  if (typeof amount === 'number' || Array.isArray(amount)) return [amount].flat().includes(value);
  return value >= (amount.min ?? -Infinity) && value <= (amount.max ?? Infinity);
}

function amountText(amount: Amount): string {
  if (typeof amount === 'number' || Array.isArray(amount)) return [amount].flat().join(' or ');
  const { min, max } = amount;
  return min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `${min} to ${max}`;
}

function setting(name: string, amount: Amount, value: number | null | undefined): Objection {
  if (value === null || value === undefined) return `it does not state its ${name}`;
  return !allows(amount, value) && `its ${name} is ${value}, and must be ${amountText(amount)}`;
}

/** A command with no placeholder for a setting ran without it, whatever the record says was given. */
function unsent(
  name: 'depth' | 'sampling' | 'seed' | 'context' | 'max_output_tokens',
  { detail }: Measured,
): Objection {
  return !!detail?.record.config.unsent_settings?.includes(name) && `its command was never given the ${name}`;
}

/** What the runtime counted in every measured request, less `before` tokens. A limit alone does not show that. */
function lengths(part: 'prompt' | 'output', amount: Amount, { extract }: Measured, before = 0): Objection {
  const counts = measuredOf(extract.repetitions)
    .flatMap(({ outcomes }) => outcomes.flatMap(({ requests }) => requests))
    .filter(({ ok }) => ok)
    .map((request) => (part === 'prompt' ? request.prompt_tokens : request.completion_tokens));
  if (counts.length === 0 || counts.includes(null)) return `it does not state the ${part} tokens of every request`;
  const wrong = (counts as number[]).map((tokens) => tokens - before).find((tokens) => !allows(amount, tokens));
  const where = before > 0 ? ` after its depth of ${before}` : '';
  return wrong !== undefined && `a request has ${wrong} ${part} tokens${where}, and must have ${amountText(amount)}`;
}

const PINS: PinRules = {
  weights(allowed, { extract: { artifact_digest: digest, identity_checks } }) {
    if (digest === null) return 'it does not state the digest of its weights';
    if (!allowed.includes(digest)) return `its weights, ${digest}, are not among those listed`;
    const { artifact_hash, serving_requested_artifact } = identity_checks;
    return [artifact_hash.ok, serving_requested_artifact.ok].includes(false) && 'other weights than it names answered';
  },
  runtimes(allowed, { extract: { runtime } }) {
    const name = runtime.version === null ? runtime.id : `${runtime.id}@${runtime.version}`;
    return !allowed.includes(runtime.id) && !allowed.includes(name) && `${name} is not among ${allowed.join(', ')}`;
  },
  context: (amount, own) =>
    unsent('context', own) ||
    setting('context', amount, own.extract.config.context) ||
    (own.extract.identity_checks.effective_context.ok === false &&
      'the runtime did not have the context that it states'),
  depth: (amount, own) =>
    unsent('depth', own) || setting('depth', amount, own.detail && (own.detail.record.config.depth ?? 0)),
  concurrency: (amount, { extract }) => setting('concurrency', amount, extract.config.concurrency),
  max_output_tokens: (amount, own) =>
    unsent('max_output_tokens', own) || setting('output limit', amount, own.extract.config.max_output_tokens),
  prompt_tokens: (amount, own) => lengths('prompt', amount, own, own.detail?.record.config.depth),
  output_tokens: (amount, own) => lengths('output', amount, own),
  sampling(wanted, own) {
    const { detail, extract } = own;
    const { added = 0, omitted = [] } = detail?.record.config.extra_body ?? {};
    // Added fields are private, and any of them may be a sampler's.
    if (added > 0) return 'it added fields of its own to the requests, which may change the sampling';
    const { temperature, seed } = extract.config;
    const stated: Record<string, number | null> = { temperature, seed, ...detail?.record.config.sampling };
    const wrong = Object.entries(wanted === 'greedy' ? GREEDY : wanted).map(([key, value]) =>
      omitted.includes(key) ? `it did not send its ${key}` : setting(key, value, stated[key]),
    );
    const pinsSeed = wanted !== 'greedy' && 'seed' in wanted;
    return unsent('sampling', own) || (pinsSeed && unsent('seed', own)) || (wrong.find(Boolean) ?? false);
  },
  warmups: (amount, { extract }) =>
    setting('number of warm-ups', amount, extract.repetitions.filter(({ phase }) => phase === 'warmup').length),
  min_repetitions(least, { extract }) {
    const excluded = excludedInExtract(extract);
    const included = extract.repetitions.filter(
      ({ phase, index, outcomes }) => phase === 'measured' && !excluded.has(index) && outcomes.length > 0,
    );
    return included.length < least && `it has ${count(included.length, 'included repetition')}, and needs ${least}`;
  },
  cache(wanted, { detail }) {
    if (!detail) return 'it does not say whether its cache was cold';
    const { cache } = detail.record.workload;
    return cache !== wanted && `its cache was ${cache}, and must be ${wanted}`;
  },
  allow_drafting(allowed, { detail }) {
    if (allowed) return false;
    if (!detail) return 'it does not say whether tokens were drafted';
    const { identity, trials } = detail.record;
    // A server that the lab did not start shows its drafting only in what it counts.
    const hasDrafts = trials.some(
      ({ outcomes, server_counters }) =>
        server_counters?.drafted || outcomes.some(({ requests }) => requests.some(({ draft }) => draft?.drafted)),
    );
    const isSetUp = (identity.runtime.draft?.kind ?? 'none') !== 'none';
    return (isSetUp || hasDrafts) && 'its runtime drafted tokens';
  },
};

/** Each as `RULE: what is wrong`. */
export function pinObjections(pins: Pins, own: Measured): string[] {
  return (Object.keys(PINS) as (keyof Pins)[]).flatMap((key) => {
    const rule = PINS[key] as (value: unknown, own: Measured) => Objection;
    const found = pins[key] !== undefined && rule(pins[key], own);
    return found ? `${key}: ${found}` : [];
  });
}
