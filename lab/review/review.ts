// What the verifier cannot answer by itself: how today's method judges a result, whether a private run yields it, and
// whether a policy accepts it.

import { stat } from 'node:fs/promises';
import { LabError } from '../base/errors.ts';
import { unreadable } from '../files/text.ts';
import { amended, firstProblem, type Opened, type Verified } from '../verify/answers.ts';
import type { Found } from '../verify/discover.ts';
import { blame, openVerified } from '../verify/open.ts';
import type { SignerCheck } from '../verify/signer.ts';
import { withAudit } from './audit-rule.ts';
import { byTodaysMethod } from './method.ts';
import type { ReviewOptions, VerifyReport } from './options.ts';

async function checkRun(folder: string, checkSigner: SignerCheck): Promise<Verified> {
  return (await import('./private-run.ts')).verifyRun(folder, checkSigner);
}

async function policyIn(file: string, options: ReviewOptions): Promise<(result: Verified) => Promise<Verified>> {
  const { policyJudge, readPolicy } = await import('./policy.ts');
  const policy = await readPolicy(file);
  const judge = policyJudge(policy, file);
  return (result) => withAudit(amended(result, { policy: judge(result) }), policy, options);
}

/** Verifies results one at a time. Those whose figures hold come back with today's judgements in the place of their own. */
export async function* openResults(
  paths: readonly (string | Found)[],
  options: ReviewOptions & { archives?: boolean } = {},
): AsyncGenerator<Opened> {
  const { source, policy, signal } = options;
  if (source !== undefined) await stat(source).catch((error) => Promise.reject(unreadable(source, error)));
  const applyPolicy = policy === undefined ? undefined : await policyIn(policy, options);

  async function review(stated: Verified): Promise<Verified> {
    const sourced = source === undefined ? stated : await (await import('./source.ts')).withSource(stated, source);
    const result = byTodaysMethod(sourced);
    return applyPolicy && result.verification.kind !== 'collection' ? applyPolicy(result) : result;
  }
  // An experiment that cannot be reviewed takes its extracts with it, as it does if it cannot be read.
  let skipped = new Set<string | undefined>();
  for await (const opened of openVerified(paths, options, checkRun)) {
    if ('error' in opened) yield opened;
    else if (!skipped.has(opened.path)) {
      yield await review(opened).catch((error) => {
        signal?.throwIfAborted();
        skipped = new Set(opened.cells?.map((cell) => cell?.path));
        return blame(opened.path, error);
      });
    }
  }
}

/** Verifies results, and folders and archives of them, offline. One that cannot be read does not stop the others. */
export async function verify(paths: readonly string[], options: ReviewOptions = {}): Promise<VerifyReport> {
  const results: VerifyReport['results'] = [];
  const unread: VerifyReport['unreadable'] = [];
  for await (const opened of openResults(paths, options)) {
    if ('verification' in opened) results.push(opened.verification);
    else unread.push({ path: opened.path, message: opened.error.message, remedy: opened.error.remedy });
  }
  return { ok: unread.length === 0 && results.every(({ ok }) => ok), results, unreadable: unread };
}

/** For a command that goes on only with what verifies. */
export function requireVerified(opened: Opened): Verified {
  if ('error' in opened) throw opened.error;
  if (opened.verification.ok) return opened;
  throw new LabError(
    'verification_failed',
    `${opened.path} does not verify: ${firstProblem(opened.verification)}.`,
    'aiglab verify lists all that is wrong with it.',
  );
}
