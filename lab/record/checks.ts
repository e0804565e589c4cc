import type { CheckCode, Checks } from './generated/trial.ts';

export type CheckName = keyof Checks;

export const CHECK_NAMES: readonly CheckName[] = [
  'artifact_hash',
  'effective_context',
  'manifest_digest',
  'memory_sampling_target',
  'model_resident',
  'no_contention_during_run',
  'no_reload_during_run',
  'serving_requested_artifact',
];

/** A busy host is a result. A failure of any of these means that something else was measured. */
export const SUBJECT_CHECKS: readonly CheckName[] = CHECK_NAMES.filter((name) => name !== 'no_contention_during_run');

/** How a check came out. `reason` is published; `remedy` is what the user can do about a failure. */
export type CheckMeaning =
  | { status: 'passed' }
  | { status: 'failed'; reason: string; remedy: string }
  | { status: 'unknown' | 'not_applicable'; reason: string };

const failed = (reason: string, remedy: string): CheckMeaning => ({ status: 'failed', reason, remedy });
const unknown = (reason: string): CheckMeaning => ({ status: 'unknown', reason });
const notApplicable = (reason: string): CheckMeaning => ({ status: 'not_applicable', reason });

export const CHECK_MEANINGS: Record<CheckCode, CheckMeaning> = {
  passed: { status: 'passed' },
  weights_changed: failed('the weights on disk changed during the run', 'Leave the file alone, and run again.'),
  weights_differ_from_source: failed(
    'the weights on disk do not have the digest that their source states',
    'Pull the model again.',
  ),
  inputs_changed: failed(
    'the executable, or a file that it reads, changed during the run',
    'Do not rebuild while measuring.',
  ),
  manifest_changed: failed(
    "the model's manifest changed during the run",
    'Do not pull or create the model while it is measured.',
  ),
  other_artifact: failed(
    'the serving process does not hold the requested weights',
    'Restart the runtime on the right file, and do not replace the file while it is loaded.',
  ),
  other_model_answered: failed(
    'the server answered in the name of another model',
    'Name a model that the server has, or load the one that you named.',
  ),
  not_resident: failed(
    'the model was not loaded when a measured repetition began',
    'Use at least one warm-up, and let the runtime keep the model loaded.',
  ),
  context_differs: failed(
    'the context per slot is not the one that was asked for',
    'Start the runtime with that context for each slot, or change --context.',
  ),
  prompt_cut: failed('the runtime cut a prompt that did not fit', 'Raise --context, or shorten the prompt.'),
  context_too_small: failed(
    'a prompt, or its answer, did not fit the context',
    'Give the runtime a larger context for each slot, or shorten the prompt.',
  ),
  wrong_process: failed(
    'the sampled process does not hold the model',
    'Leave --pid out, or give that of the process that holds the weights.',
  ),
  reloaded: failed(
    'another process, or a reloaded model, took over during the run',
    'Keep other clients away from the runtime, and run again.',
  ),
  process_gone: failed('the serving process ended during the run', "See the runtime's log for the cause."),
  other_model: failed('another model was loaded', 'Unload it, or pass --allow-unload.'),
  other_client: failed('another client used the runtime', 'Stop the other client, and run again.'),
  busy_process: failed('other processes kept the CPU busy', 'Close what is running, and run again.'),
  no_manifest: notApplicable('this runtime has no manifest'),
  process_per_request: notApplicable('each request is a process of its own'),
  weights_unknown: unknown('the weights could not be found on this machine'),
  weights_not_mapped: unknown('the serving process keeps no weights open, so nothing shows which ones it read'),
  process_unknown: unknown('the serving process could not be found'),
  process_unproven: unknown('nothing shows that the process at that address runs the model'),
  not_reported: unknown('the runtime does not report it'),
  plugin_only: unknown('only the plug-in can know it'),
  probe_failed: unknown('the probe for it gave no answer'),
  cpu_use_unknown: unknown("other processes' use of the CPU could not be read"),
  too_short: unknown("a repetition was too short to tell other processes' use of the CPU"),
  resumed_midway: unknown('a repetition was resumed, and its first part went unobserved'),
  lab_paused: unknown('the lab was suspended during a repetition, and saw nothing meanwhile'),
  nothing_measured: unknown('no measured repetition finished'),
};

const SEVERITY: readonly CheckMeaning['status'][] = ['failed', 'unknown', 'passed', 'not_applicable'];

/** One failure fails the whole, and one part that could not be checked keeps it from passing. */
export function worstCheck(codes: readonly CheckCode[]): CheckCode {
  const rank = (code: CheckCode): number => SEVERITY.indexOf(CHECK_MEANINGS[code].status);
  return codes.toSorted((a, b) => rank(a) - rank(b))[0] ?? 'nothing_measured';
}

export function hasFailed(code: CheckCode): boolean {
  return CHECK_MEANINGS[code].status === 'failed';
}

export function byCheck<T>(valueFor: (name: CheckName) => T): Record<CheckName, T> {
  return Object.fromEntries(CHECK_NAMES.map((name) => [name, valueFor(name)])) as Record<CheckName, T>;
}

export function reasonFor(code: CheckCode): string | null {
  const meaning = CHECK_MEANINGS[code];
  return meaning.status === 'passed' ? null : meaning.reason;
}
