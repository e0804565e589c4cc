import type { Problem } from './differences.ts';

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
}

export interface Verification extends Answers {
  path: string;
  kind: 'run' | 'extract' | 'experiment';
  /** No answer failed. */
  ok: boolean;
  /** Under another harness's methodology, confidence is only what the file claims. */
  confidence: { level: string; recomputed: boolean } | null;
}

export function answer(problems: readonly (Problem | string)[], note: string): Answer {
  return {
    status: problems.length === 0 ? 'passed' : 'failed',
    note: problems.length === 0 ? note : `${problems.length} ${problems.length === 1 ? 'problem' : 'problems'}`,
    problems: problems.map((problem) => (typeof problem === 'string' ? { figure: null, message: problem } : problem)),
  };
}

export function notChecked(note: string): Answer {
  return { status: 'not_checked', note, problems: [] };
}

export function verification(
  subject: Pick<Verification, 'path' | 'kind' | 'confidence'>,
  answers: Answers,
): Verification {
  return { ...subject, ok: Object.values(answers).every(({ status }) => status !== 'failed'), ...answers };
}
