// The rules of a policy that say which test must have been run. They hold for a whole policy, or for one of its `tests`.
import { count } from '../base/phrases.ts';
import { excludedInExtract } from '../interop/extract/read.ts';
import type { Amount, PinnedTest } from '../record/generated/policy.ts';
import type { Submission } from './submission.ts';

export type Pins = Omit<PinnedTest, 'workload'>;

type Objection = string | false;
type PinRules = { [Key in keyof Pins]-?: (value: NonNullable<Pins[Key]>, own: Submission) => Objection };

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
  { record }: Submission,
): Objection {
  return !!record?.config.unsent_settings?.includes(name) && `its command was never given the ${name}`;
}

/** What the runtime counted in every measured request, less `before` tokens. A limit alone does not show that. */
function lengths(part: 'prompt' | 'output', amount: Amount, { answered }: Submission, before = 0): Objection {
  const counts = answered.map((request) => (part === 'prompt' ? request.prompt_tokens : request.completion_tokens));
  if (counts.length === 0 || counts.includes(null)) return `it does not state the ${part} tokens of every request`;
  const wrong = (counts as number[]).map((tokens) => tokens - before).find((tokens) => !allows(amount, tokens));
  const where = before > 0 ? ` after its depth of ${before}` : '';
  return wrong !== undefined && `a request has ${wrong} ${part} tokens${where}, and must have ${amountText(amount)}`;
}

const PINS: PinRules = {
  weights(allowed, { weights: digest, checks }) {
    if (digest === null) return 'it does not state the digest of its weights';
    if (!allowed.includes(digest)) return `its weights, ${digest}, are not among those listed`;
    const { artifact_hash, serving_requested_artifact } = checks;
    return [artifact_hash.ok, serving_requested_artifact.ok].includes(false) && 'other weights than it names answered';
  },
  runtimes(allowed, { runtime }) {
    const name = runtime.version === null ? runtime.id : `${runtime.id}@${runtime.version}`;
    return !allowed.includes(runtime.id) && !allowed.includes(name) && `${name} is not among ${allowed.join(', ')}`;
  },
  context: (amount, own) =>
    unsent('context', own) ||
    setting('context', amount, own.config.context) ||
    (own.checks.effective_context.ok === false && 'the runtime did not have the context that it states'),
  depth: (amount, own) =>
    unsent('depth', own) || setting('depth', amount, own.record && (own.record.config.depth ?? 0)),
  concurrency: (amount, { extract }) => !!extract && setting('concurrency', amount, extract.config.concurrency),
  max_output_tokens: (amount, own) =>
    unsent('max_output_tokens', own) || setting('output limit', amount, own.config.max_output_tokens),
  prompt_tokens: (amount, own) => lengths('prompt', amount, own, own.record?.config.depth),
  output_tokens: (amount, own) => lengths('output', amount, own),
  sampling(wanted, own) {
    const { record, config } = own;
    const { added = 0, omitted = [] } = record?.config.extra_body ?? {};
    // Added fields are private, and any of them may be a sampler's.
    if (added > 0) return 'it added fields of its own to the requests, which may change the sampling';
    const { temperature, seed } = config;
    const stated: Record<string, number | null> = { temperature, seed, ...record?.config.sampling };
    const wrong = Object.entries(wanted === 'greedy' ? GREEDY : wanted).map(([key, value]) =>
      omitted.includes(key) ? `it did not send its ${key}` : setting(key, value, stated[key]),
    );
    const pinsSeed = wanted !== 'greedy' && 'seed' in wanted;
    return unsent('sampling', own) || (pinsSeed && unsent('seed', own)) || (wrong.find(Boolean) ?? false);
  },
  warmups: (amount, { extract }) =>
    !!extract &&
    setting('number of warm-ups', amount, extract.repetitions.filter(({ phase }) => phase === 'warmup').length),
  min_repetitions(least, { extract }) {
    if (!extract) return false;
    const excluded = excludedInExtract(extract);
    const included = extract.repetitions.filter(
      ({ phase, index, outcomes }) => phase === 'measured' && !excluded.has(index) && outcomes.length > 0,
    );
    return included.length < least && `it has ${count(included.length, 'included repetition')}, and needs ${least}`;
  },
  cache(wanted, { record }) {
    if (!record) return 'it does not say whether its cache was cold';
    const { cache } = record.workload;
    return cache !== wanted && `its cache was ${cache}, and must be ${wanted}`;
  },
  allow_drafting(allowed, { record, countedDrafts }) {
    if (allowed) return false;
    if (!record) return 'it does not say whether tokens were drafted';
    const isSetUp = (record.identity.runtime.draft?.kind ?? 'none') !== 'none';
    return (isSetUp || countedDrafts) && 'its runtime drafted tokens';
  },
};

/** Each as `RULE: what is wrong`. */
export function pinObjections(pins: Pins, own: Submission): string[] {
  return (Object.keys(PINS) as (keyof Pins)[]).flatMap((key) => {
    const rule = PINS[key] as (value: unknown, own: Submission) => Objection;
    const found = pins[key] !== undefined && rule(pins[key], own);
    return found ? `${key}: ${found}` : [];
  });
}
