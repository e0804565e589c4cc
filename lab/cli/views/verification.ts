import type { VerifyReport } from '../../review/options.ts';
import { type Answer, QUESTIONS, type Verification } from '../../verify/answers.ts';
import { printable, prose, styled, widthOf } from '../terminal.ts';

const MOST_PROBLEMS_SHOWN = 10;
/** Past this many, a result that passes gets one line, so that one that fails stands out. */
const MOST_SHOWN_IN_FULL = 3;
const NOTE_COLUMN = 27;
const NARROWEST_BESIDE = 56;
const CAVEAT =
  'That shows that the files agree with themselves; only a rerun (aiglab reproduce) shows that they are true.';
const STATUSES = {
  passed: ['passed', 'green'],
  failed: ['FAILED', 'red'],
  not_checked: ['not checked', 'dim'],
} as const;

/** With a line end of its own, a stranger's text could pose as one of our lines. */
function escaped(text: string): string {
  return printable(text).replaceAll('\n', '\\n');
}

const detail = (text: string): string => prose(escaped(text), { indent: '    ' });

const isRejudged = ({ method }: Verification): boolean => (method?.differences.length ?? 0) > 0;

function answersOf(result: Verification): [question: string, answer: Answer][] {
  return QUESTIONS.flatMap((question) => (result[question] ? [[question, result[question]]] : []));
}

function answerLines([question, { status, note, problems }]: [string, Answer]): string[] {
  const [word, colour] = STATUSES[status];
  const isBeside = widthOf() >= NARROWEST_BESIDE;
  const beside = prose(escaped(note), { indent: ' '.repeat(NOTE_COLUMN) });
  const more = problems.length - MOST_PROBLEMS_SHOWN;
  return [
    isBeside
      ? `  ${question.padEnd(12)}${styled(colour, word.padEnd(13))}${beside.trimStart()}`
      : `  ${question.padEnd(12)}${styled(colour, word)}\n${detail(note)}`,
    ...problems.slice(0, MOST_PROBLEMS_SHOWN).map(({ message }) => detail(message)),
    ...(more > 0 ? [`    and ${more} more, which --json lists`] : []),
  ];
}

function inFull(result: Verification): string {
  const { path, confidence, ok } = result;
  const level = ok && confidence && `${confidence.level}${confidence.recomputed ? '' : ', as claimed'}`;
  return [
    styled('bold', escaped(path)),
    ...answersOf(result).flatMap(answerLines),
    ...(level ? [`  ${'confidence'.padEnd(12)}${level}`] : []),
    ...(isRejudged(result) ? [`  ${'method'.padEnd(12)}judges it otherwise today, which fails nothing`] : []),
    ...(result.method?.differences.slice(0, MOST_PROBLEMS_SHOWN).map(detail) ?? []),
  ].join('\n');
}

/** Results that passed, grouped by which questions they answered. */
function inBrief(results: readonly Verification[]): string[] {
  const groups = new Map<string, string[]>();
  for (const result of results) {
    const named = (wanted: Answer['status']): string =>
      answersOf(result)
        .flatMap(([question, { status }]) => (status === wanted ? question : []))
        .join(', ');
    const unchecked = named('not_checked');
    const heading = `${styled('green', 'passed')}: ${named('passed')}${unchecked && `; not checked: ${unchecked}`}`;
    const ignored = /; (ignored .*)/s.exec(result.bytes.note)?.[1];
    const rejudged = isRejudged(result) && `by today's method, ${result.method?.differences.join('; ')}`;
    const unsealed = result.kind === 'run' && result.bytes.status === 'not_checked' && result.bytes.note;
    const remark = [result.kind === 'import' && 'imported, unverified', unsealed, ignored, rejudged]
      .filter(Boolean)
      .join('; ');
    const lines = groups.get(heading) ?? [heading];
    lines.push(`  ${escaped(result.path + (remark && ` (${remark})`))}`);
    groups.set(heading, lines);
  }
  return [...groups.values()].map((lines) => lines.join('\n'));
}

export function verificationView({ ok, results, unreadable }: VerifyReport): string {
  const [passed, failed] = [results.filter((own) => own.ok), results.filter((own) => !own.ok)];
  const tally = `${passed.length} verified, ${failed.length} failed${unreadable.length > 0 ? `, ${unreadable.length} unreadable` : ''}.`;
  const caveat = ok ? ` ${CAVEAT}` : '';
  return [
    ...(passed.length > MOST_SHOWN_IN_FULL ? inBrief(passed) : passed.map(inFull)),
    ...failed.map(inFull),
    ...unreadable.map(({ message, remedy }) => `${escaped(message)}\n${escaped(remedy)}`),
    prose(tally + caveat),
  ].join('\n\n');
}
