import type { LabError } from '../base/errors.ts';
import type { Detail } from '../record/generated/detail.ts';
import type { Experiment } from '../record/generated/experiment.ts';
import type { ConfidenceLevel, Extract } from '../record/generated/extract.ts';
import type { Import } from '../record/generated/import.ts';
import type { LoadTest } from '../record/generated/load.ts';
import type { Quality } from '../record/generated/quality.ts';

export interface Problem {
  /** The figure at fault, as a path into its file; null where the fault is a file's. */
  figure: string | null;
  message: string;
}

export interface Answer {
  status: 'passed' | 'failed' | 'not_checked';
  /** What was checked, or why nothing was. */
  note: string;
  problems: Problem[];
}

/** Each question is answered by itself, and none implies another. */
export interface Answers {
  bytes: Answer;
  schema: Answer;
  arithmetic: Answer;
  signer: Answer;
  source: Answer;
  /** Only of a result that rests on a plug-in, which the verifier neither has nor loads. */
  plugins?: Answer;
  /** Only under a policy. */
  policy?: Answer;
}

export const QUESTIONS = ['bytes', 'schema', 'arithmetic', 'signer', 'source', 'plugins', 'policy'] as const;

export interface Verification extends Answers {
  path: string;
  /** A collection is an archive, or a folder of results under one `SHA256SUMS`. It is listed only if it is at fault. */
  kind: 'run' | 'extract' | 'experiment' | 'import' | 'quality' | 'load' | 'collection';
  /** No answer failed. */
  ok: boolean;
  /** Of an extract. Unless it is `recomputed` by today's method, it is only what the file claims. */
  confidence: { level: ConfidenceLevel; recomputed: boolean } | null;
  /** Where today's method judges the result otherwise than it was published. That fails nothing. */
  method?: { differences: string[] };
  /** Only of an audit that a policy had made here. A result cannot claim one. */
  audit?: { verdict: 'consistent' | 'inconsistent' | 'inconclusive'; reasons: { code: string; message: string }[] };
}

/** A result and its contents. They are there whenever they fit their schemas, so look at `verification.ok` first. */
export interface Verified {
  /** Inside an archive, `FILE.tgz/FOLDER`. */
  path: string;
  /** Where a result of an archive lies, until the archive's last result has been taken. */
  unpacked?: string;
  verification: Verification;
  /** Of its `SHA256SUMS`, if it is a sealed folder. */
  sealDigest?: string;
  extract?: Extract;
  detail?: Detail;
  experiment?: Experiment;
  /** Of an experiment: the extract of each cell, where it has one. */
  cells?: (Verified | undefined)[];
  imported?: Import;
  quality?: Quality;
  load?: LoadTest;
}

export interface Unopened {
  path: string;
  error: LabError;
}

export type Opened = Verified | Unopened;

const MOST_PROBLEMS = 1000;
const LONGEST_MESSAGE = 1000;

function shortened(text: string): string {
  return text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE - 1)}…` : text;
}

export function answer(problems: readonly (Problem | string)[], note: string): Answer {
  if (problems.length === 0) return { status: 'passed', note: shortened(note), problems: [] };
  const listed = problems.slice(0, MOST_PROBLEMS).map((problem) => {
    const { figure, message } = typeof problem === 'string' ? { figure: null, message: problem } : problem;
    return { figure: figure && shortened(figure), message: shortened(message) };
  });
  return {
    status: 'failed',
    note: problems.length === 1 ? '1 problem' : `${problems.length} problems`,
    problems: listed,
  };
}

export function notChecked(note: string): Answer {
  return { status: 'not_checked', note, problems: [] };
}

function nothingFailed(answers: Answers): boolean {
  return QUESTIONS.every((question) => answers[question]?.status !== 'failed');
}

export function verified(path: string, kind: Verification['kind'], answers: Answers): Verified {
  return { path, verification: { path, kind, ok: nothingFailed(answers), confidence: null, ...answers } };
}

export function amended(result: Verified, changes: Partial<Verification>): Verified {
  const verification = { ...result.verification, ...changes };
  return { ...result, verification: { ...verification, ok: nothingFailed(verification) } };
}

/** The first thing that is wrong, for a command that will not go on with it. */
export function firstProblem(result: Verification): string | undefined {
  return QUESTIONS.flatMap((question) => result[question]?.problems ?? [])[0]?.message;
}

export function faultyCollection(path: string, problems: readonly string[]): Verified {
  const own = notChecked('each result in it has its own answer');
  return verified(path, 'collection', {
    bytes: answer(problems, ''),
    schema: own,
    arithmetic: own,
    signer: own,
    source: own,
  });
}
