import type { Observed } from '../base/progress.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { Policy } from '../record/generated/policy.ts';
import { type Answer, amended, answer, type Verification, type Verified } from '../verify/answers.ts';

/** An audit needs the engine and the model cache, which lie in later layers, so the library hands it in. */
export type Auditor = (
  verified: Verified & { extract: Extract },
  options: Observed & { fetch: boolean },
) => Promise<NonNullable<Verification['audit']>>;

/** Applies `require_audit`. It comes last, so that a result which fails anyway costs no download and no scoring. */
export async function withAudit(
  result: Verified,
  { require_audit: rule }: Policy,
  { auditor, signal, onProgress }: Observed & { auditor?: Auditor },
): Promise<Verified> {
  const { extract, verification } = result;
  if (rule === undefined || !extract || !verification.ok) return result;
  const refusal = (text: string): Answer => answer([`require_audit: ${text}`], '');
  if (!auditor) return amended(result, { policy: refusal('this program has no engine to audit with: install aiglab') });
  const { verdict, reasons } = await auditor({ ...result, extract }, { fetch: rule === 'fetch', signal, onProgress });
  const why = reasons.map(({ message }) => message).join(' ');
  const policy =
    verdict === 'consistent'
      ? answer([], `${verification.policy?.note}, and its audit is consistent`)
      : refusal(`its audit is ${verdict}. ${why.replace(/\.$/, '')}`);
  return amended(result, { audit: { verdict, reasons }, policy });
}
