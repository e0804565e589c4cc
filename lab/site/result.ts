import type { Quality } from '../record/generated/quality.ts';
import type { Row } from '../report/compare/row.ts';
import type { Marks } from '../review/copies.ts';
import type { Verification } from '../verify/answers.ts';

/** Figures that no ranking uses, as they are shown. */
export interface Table {
  title: string;
  note?: string;
  head: string[];
  rows: string[][];
}

/** What the site keeps of one verified result. It crosses from a worker thread, so it is plain data. */
export interface Result {
  /** From its bytes, so that its address lasts. */
  id: string;
  kind: Exclude<Verification['kind'], 'run' | 'collection'>;
  /** Its run id, or what else it calls itself. */
  name: string;
  path: string;
  verification: Verification;
  /** One for each case, or for each model that it is about. An experiment has none: its runs are results themselves. */
  rows: Row[];
  /** For each row, a few words that stand in lists where a run has its rates. */
  summaries?: string[];
  tables: Table[];
  /** Its provenance, by label. */
  facts: Record<string, string>;
  checks: Record<string, { ok: boolean | null; ok_reason?: string }>;
  warnings: string[];
  /** The fingerprint of the key that signed it. Null if a signature is there and does not fit. */
  key?: string | null | undefined;
  /** The archive that holds it: its own, or its experiment's. */
  download: { name: string; bytes: number };
  /** The command that measures it again, once the archive is unpacked. */
  reproduce?: string;
  /** The id of the experiment that it is a run of. */
  experiment?: string;
  /** Of an experiment: how many runs it names. */
  runs?: number;
  marks?: Marks;
  /** Which earlier result it repeats, in words. */
  copies?: string;
  /** Has a detail.json. */
  isDetailed?: boolean;
  isSynthetic?: boolean;
  isIncomplete?: boolean;
  hasTokens?: boolean;
  quality?: Quality;
}

/** What a result says of itself. */
export type Described = Omit<Result, 'id' | 'path' | 'verification' | 'key' | 'download' | 'experiment'>;

export const NOTHING = { rows: [], tables: [], facts: {}, checks: {}, warnings: [] };

export interface LeftOut {
  path: string;
  reason: 'failed_verification' | 'refused_by_policy' | 'unreadable' | 'private' | 'not_shown';
  message: string;
}
