import { EXIT } from '../../format/errors.ts';
import type { Answer, Verification } from '../../verify/answer.ts';
import { verify } from '../../verify/verify.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { printable, styled } from '../terminal.ts';

const QUESTIONS = ['bytes', 'schema', 'arithmetic', 'signer', 'source'] as const;
const MOST_PROBLEMS_SHOWN = 10;
const STATUSES = {
  passed: ['passed', 'green'],
  failed: ['FAILED', 'red'],
  not_checked: ['not checked', 'dim'],
} as const;

function answerLines(question: string, { status, note, problems }: Answer): string[] {
  const [word, colour] = STATUSES[status];
  const more = problems.length - MOST_PROBLEMS_SHOWN;
  return [
    `  ${question.padEnd(12)}${styled(colour, word.padEnd(13))}${printable(note)}`,
    ...problems.slice(0, MOST_PROBLEMS_SHOWN).map(({ message }) => `    ${printable(message).replaceAll('\n', ' ')}`),
    ...(more > 0 ? [`    and ${more} more, which --json lists`] : []),
  ];
}

function describe(result: Verification): string {
  const { path, confidence } = result;
  const level =
    result.ok && confidence
      ? [`  ${'confidence'.padEnd(12)}${confidence.level}${confidence.recomputed ? '' : ', as claimed'}`]
      : [];
  const title = styled('bold', printable(path).replaceAll('\n', ' '));
  return [title, ...QUESTIONS.flatMap((question) => answerLines(question, result[question])), ...level].join('\n');
}

export async function verifyCommand(
  paths: string[],
  { source }: { source?: string },
  context: CommandContext,
): Promise<CommandResult> {
  const report = await verify(paths, { ...context, source });
  const failed = report.results.filter(({ ok }) => !ok).length;
  const unreadable = report.unreadable.map(({ message, remedy }) => printable(`${message}\n${remedy}`));
  const tally = `${report.results.length - failed} verified, ${failed} failed${unreadable.length > 0 ? `, ${unreadable.length} unreadable` : ''}.`;
  const caveat = report.ok
    ? ' That shows that the files agree with themselves; only a rerun shows that they are true.'
    : '';
  return {
    json: report,
    text: [...report.results.map(describe), ...unreadable, tally + caveat].join('\n\n'),
    exitCode: failed > 0 ? EXIT.no : unreadable.length > 0 ? EXIT.usage : EXIT.done,
  };
}
