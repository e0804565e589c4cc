import type { Observed } from '../base/progress.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { Policy } from '../record/generated/policy.ts';
import { amended, answer, type Verification, type Verified } from '../verify/answers.ts';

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
  if (!auditor) return amended(result, { policy: answer(['require_audit: this command cannot audit'], '') });
  const { verdict, reasons } = await auditor({ ...result, extract }, { fetch: rule === 'fetch', signal, onProgress });
  const objection = `require_audit: its audit is ${verdict}. ${reasons.map(({ message }) => message).join(' ')}`;
  return amended(result, {
    audit: { verdict, reasons },
    ...(verdict !== 'consistent' && { policy: answer([objection.replace(/\.$/, '')], '') }),
  });
}
