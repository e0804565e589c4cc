import { isBelow } from '../analysis/confidence.ts';
import { count } from '../base/phrases.ts';
import { readYaml } from '../files/yaml.ts';
import type { Policy } from '../record/generated/policy.ts';
import validatePolicy from '../record/generated/policy.validate.js';
import { RELEASED_WORKLOADS } from '../record/released-workloads.ts';
import { type Answer, answer, notChecked, type Problem, type Verified } from '../verify/answers.ts';
import { pluginsAnswer } from '../verify/extract.ts';
import { copyFinder, marksOf, marksOfLoadTest } from './copies.ts';
import { type Pins, pinObjections } from './pins.ts';
import { qualityObjections } from './quality-policy.ts';
import { type Submission, submittedLoadTest, submittedRun } from './submission.ts';

interface Judged extends Submission {
  /** Which earlier submission it repeats. */
  copied: string | undefined;
}

type Objections = string | string[] | false | undefined;
type Rules = {
  [Key in Exclude<keyof Policy, 'allow_imports' | 'allow_load_tests' | 'quality' | 'require_audit' | keyof Pins>]: (
    value: NonNullable<Policy[Key]>,
    own: Judged,
  ) => Objections;
};

function isBundled({ id, version, definition_sha256 }: Submission['workload']): boolean {
  return RELEASED_WORKLOADS.some((own) => own.id === id && own.version === version && own.digest === definition_sha256);
}

function workloadObjection(allowed: readonly string[], workload: Submission['workload']): string | false {
  const name = `${workload.id}@${workload.version}`;
  if (allowed.includes(`sha256:${workload.definition_sha256}`)) return false;
  if (!allowed.includes(name) && !allowed.includes(workload.id)) return `${name} is not among ${allowed.join(', ')}`;
  const isBundledId = RELEASED_WORKLOADS.some(({ id }) => id === workload.id);
  const isImpostor = isBundledId && !isBundled(workload);
  return isImpostor && `${name} has the id of a bundled workload, but not the definition of one`;
}

/** What is not known to be allowed is refused, since leaving a fact out costs a submitter nothing. */
const RULES: Rules = {
  workloads: (allowed, { workload }) => workloadObjection(allowed, workload),
  tests(tests, own) {
    const { workload } = own;
    const alike = tests.filter((test) => !workloadObjection([test.workload], workload));
    if (alike.length === 0) return workloadObjection([...new Set(tests.map((test) => test.workload))], workload);
    // What keeps it from the nearest test is the least that a submitter must change.
    return alike.map((test) => pinObjections(test, own)).sort((a, b) => a.length - b.length)[0];
  },
  required_checks: (names, { checks }) =>
    names.flatMap((name) => {
      const { ok } = checks[name];
      return ok ? [] : `${name} ${ok === false ? 'failed' : 'was not made'}`;
    }),
  min_confidence: (least, { extract }) =>
    extract &&
    isBelow(extract.confidence, least) &&
    `its confidence is ${extract.confidence}, and must be at least ${least}`,
  allow_synthetic(allowed, { record }) {
    const synthetic = record?.identity.model.synthetic ?? null;
    if (allowed || synthetic === false) return false;
    return synthetic ? 'its weights are synthetic' : 'it does not say whether its weights are synthetic';
  },
  allow_dirty_harness(allowed, { isHarnessDirty: dirty }) {
    if (allowed || dirty === false) return false;
    return dirty
      ? 'its harness was dirty: it had uncommitted changes'
      : 'it does not say whether its harness was dirty';
  },
  allow_incomplete(allowed, { status, failedRequests }) {
    if (allowed) return false;
    if (failedRequests > 0) return `${count(failedRequests, 'request')} failed`;
    return status !== 'completed' && `its status is ${status}`;
  },
  allow_plugins(allowed, { runtime, workload, record }) {
    const isUnsaid = !record && !isBundled(workload);
    return (
      !allowed &&
      (pluginsAnswer({ runtime }, record && { record }).plugins?.note ??
        (isUnsaid && 'it does not say whether a plug-in judged its answers'))
    );
  },
  allow_copies: (allowed, { copied }) => !allowed && copied,
};

/** They are about lanes, repetitions and answers' tokens, which a load test does not have. */
const ONLY_FOR_RUNS = ['concurrency', 'warmups', 'min_repetitions', 'min_confidence', 'require_audit'] as const;

function objection(rule: string, text: string): Problem {
  return { figure: null, message: `${rule}: ${text}` };
}

function objectionsTo(submission: Judged, policy: Policy): (Problem | string)[] {
  const broken = (Object.keys(RULES) as (keyof Rules)[]).flatMap((key) => {
    const rule = RULES[key] as (value: unknown, own: Judged) => Objections;
    const found = policy[key] === undefined ? [] : [rule(policy[key], submission) || []].flat();
    return found.map((text) => objection(key, text));
  });
  return [...broken, ...pinObjections(policy, submission)];
}

export async function readPolicy(file: string): Promise<Policy> {
  return (await readYaml<Policy>(file, validatePolicy, 'bad_usage')).value;
}

/** What comes back judges results in the order in which they are found, each once. `file` names the policy in answers. */
export function policyJudge(policy: Policy, file: string): (verified: Verified) => Answer {
  const findCopy = copyFinder();
  const accepted = `it meets every rule of ${file}`;
  return ({ path, verification: { kind }, quality, load, extract, detail }) => {
    if (kind === 'run') return answer(['it is a private run, which must not be published: submit its extract'], '');
    if (kind === 'experiment') return notChecked('each of its extracts is judged by itself');
    if (kind === 'import') {
      return answer(policy.allow_imports ? [] : [objection('allow_imports', 'its figures are imported')], accepted);
    }
    if (quality) {
      const copied =
        policy.allow_copies === false ? findCopy({ timings: [], names: [`id ${quality.id}`] }, path) : undefined;
      return answer(qualityObjections(policy, quality, copied), accepted);
    }
    if (kind === 'load') {
      if (!policy.allow_load_tests)
        return answer([objection('allow_load_tests', 'it is a load test, which the policy does not accept')], '');
      if (!load) return notChecked('it does not have the shape of a load test');
      const copied = policy.allow_copies === false ? findCopy(marksOfLoadTest(load), path) : undefined;
      const idle = ONLY_FOR_RUNS.filter((rule) => [policy, ...(policy.tests ?? [])].some((rules) => rule in rules));
      const note = idle.length > 0 ? `${accepted} but those for runs alone: ${idle.join(', ')}` : accepted;
      return answer(objectionsTo({ ...submittedLoadTest(load), copied }, policy), note);
    }
    if (!extract) return notChecked('it does not have the shape of an extract');
    const copied = policy.allow_copies === false ? findCopy(marksOf(extract), path) : undefined;
    return answer(objectionsTo({ ...submittedRun(extract, detail), copied }, policy), accepted);
  };
}
