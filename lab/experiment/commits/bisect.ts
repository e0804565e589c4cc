import { dirname, resolve } from 'node:path';
import { LabError } from '../../base/errors.ts';
import type { RunOptions } from '../../measure/options.ts';
import type { Comparison } from '../../record/generated/experiment.ts';
import { BaselineError, runExperiment, VariantError } from '../experiment.ts';
import { answerTo, gateOf } from '../gate.ts';
import { readDefinition } from '../plan/plan.ts';
import { commitOf, git, repositoryOf, shortHash } from './git.ts';

export interface Commit {
  commit: string;
  subject: string;
}

/** One A/B of a commit against the good one. */
export interface Step extends Commit {
  result: 'slow' | 'good' | 'skipped';
  /** Why it was skipped. */
  reason: string | null;
  comparisons: Comparison[];
  /** Null if it did not get as far as measuring. */
  extract_dir: string | null;
}

export interface Bisection {
  good: string;
  bad: string;
  first_slow: Commit | null;
  /** The commits that may be the first slow one: several where some were skipped, and none unless `bad` is slow. */
  candidates: Commit[];
  steps: Step[];
}

const REMEDY = 'GOOD must be an ancestor of BAD, in a clone that has the history between them.';

/** The commits that lead to `slow` and to none of `good`, with those that halve them best first. */
async function suspects(checkout: string, slow: string, good: string[]): Promise<string[]> {
  const lines = await git(checkout, ['rev-list', '--bisect-all', slow, '--not', ...good, '--'], REMEDY);
  return lines.match(/^[0-9a-f]+/gm) ?? [];
}

const questionOf = (own: Comparison): string => JSON.stringify([own.axes, own.case, own.metric]);

/** Finds the first commit that is slower than `goodRef` by more than the margin. It never touches the user's checkout. */
export async function bisect(file: string, goodRef: string, badRef: string, options: RunOptions): Promise<Bisection> {
  const { value: definition, errorAt } = await readDefinition(file);
  const checkout = resolve(dirname(file), definition.repository ?? '.');
  await repositoryOf(checkout);
  const [good, bad] = [await commitOf(checkout, goodRef), await commitOf(checkout, badRef)];
  if (good === bad || (await git(checkout, ['rev-list', '-1', good, '--not', bad, '--'], REMEDY)) !== '')
    throw new LabError('bad_usage', `"${goodRef}" does not come before "${badRef}".`, REMEDY);
  if (definition.pairs === 0 || (definition.repetitions && !definition.pairs))
    throw errorAt(
      [definition.pairs === 0 ? 'pairs' : 'repetitions'],
      'makes a sweep, which has no verdict',
      'Remove it.',
    );
  // Every commit runs with the last variant's settings, so a gate's file can be bisected unchanged.
  const settings = Object.values(definition.variants ?? {}).at(-1);
  const described = async (commit: string): Promise<Commit> => ({
    commit,
    subject: await git(checkout, ['log', '-1', '--no-show-signature', '--format=%s', commit, '--'], REMEDY),
  });

  /** Once BAD has shown where it is slow, only those questions decide. */
  async function measure(commit: string, slowIn?: Set<string>): Promise<Step> {
    const skipped = {
      ...(await described(commit)),
      result: 'skipped' as const,
      reason: null,
      comparisons: [],
      extract_dir: null,
    };
    const overrides = {
      id: `${definition.id.slice(0, 50)}-${shortHash(commit)}`,
      variants: { good: { ...settings, ref: good }, [`at-${shortHash(commit)}`]: { ...settings, ref: commit } },
      outputs: 'may_differ' as const,
    };
    const baselineFailure = (cause: string, remedy: string): LabError =>
      new LabError('baseline_failed', `The good commit does not run. ${cause}`, remedy);
    const published = await runExperiment(file, { ...options, overrides }).catch((error) => {
      if (error instanceof BaselineError) throw baselineFailure(error.message, error.remedy);
      // The good commit has just opened with the same settings, so the fault is in this one.
      if (error instanceof VariantError) return error;
      throw error;
    });
    options.signal?.throwIfAborted();
    if (published instanceof VariantError) return { ...skipped, reason: `${published.message} ${published.remedy}` };

    const { experiment, folder, errors } = published;
    const { objections } = gateOf(experiment);
    if (
      experiment.cells.some(
        ({ variant, status }) => variant === 'good' && status !== 'completed' && status !== 'skipped',
      )
    )
      throw baselineFailure(Object.values(errors)[0] ?? '', 'Mend the command, or name another good commit.');
    const comparisons = experiment.comparisons.filter((own) => slowIn?.has(questionOf(own)) ?? true);
    const answers = comparisons.map((own) => answerTo(own, experiment));
    const measured = { ...skipped, comparisons, extract_dir: folder };
    if (answers.includes('failed'))
      return { ...measured, result: 'slow', comparisons: comparisons.filter((_, at) => answers[at] === 'failed') };
    const isGood = slowIn
      ? answers.filter((answer) => answer === 'passed').length === slowIn.size
      : objections.length === 0;
    return isGood ? { ...measured, result: 'good' } : { ...measured, reason: `${objections.join('; ')}.` };
  }

  const first = await measure(bad);
  const steps = [first];
  if (first.result !== 'slow') return { good, bad, first_slow: null, candidates: [], steps };
  const slowIn = new Set(first.comparisons.map(questionOf));
  for (;;) {
    const found = (wanted: Step['result']): string[] =>
      steps.filter(({ result }) => result === wanted).map(({ commit }) => commit);
    const left = await suspects(checkout, found('slow').at(-1) ?? bad, [good, ...found('good')]);
    const next = left.find((commit) => !steps.some((step) => step.commit === commit));
    if (next === undefined) {
      const candidates = await Promise.all(left.map(described));
      return { good, bad, first_slow: candidates.length === 1 ? (candidates[0] ?? null) : null, candidates, steps };
    }
    options.onProgress?.({ step: `${left.length} commits are left. Trying ${shortHash(next)}` });
    steps.push(await measure(next, slowIn));
  }
}
