import type { Observed } from '../base/progress.ts';
import type { Verification } from '../verify/answers.ts';
import type { Auditor } from './audit-rule.ts';

export interface VerifyOptions extends Observed {
  /** An allowed-signers file, or a list of public keys. Whatever none of them signed fails. */
  signers?: string;
  /** The private run behind the extracts, or a folder of runs. */
  source?: string;
  /** A policy file. Whatever it refuses fails. */
  policy?: string;
}

export interface ReviewOptions extends VerifyOptions {
  /** For a policy that requires an audit. */
  auditor?: Auditor;
}

export interface VerifyReport {
  /** Everything could be read, and no answer failed. */
  ok: boolean;
  results: Verification[];
  unreadable: { path: string; message: string; remedy: string }[];
}
