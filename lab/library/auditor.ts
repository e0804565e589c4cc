import { IS_BUNDLED } from '../files/locations.ts';
import type { Auditor } from '../review/audit-rule.ts';

/** For whatever applies a policy, which may require an audit. A bundle has no engine to make one with. */
export const auditor: Auditor | undefined = IS_BUNDLED
  ? undefined
  : async (verified, options) => (await import('../audit/verified.ts')).auditVerified(verified, options);
