import { withinTimeLimit } from '../../files/time-limit.ts';
import { messageOf } from '../../format/errors.ts';
import type { CheckDefinition } from '../../format/generated/workload.ts';
import type { Checker, Objection, Refuse } from './checker.ts';
import { jsonChecker } from './json.ts';
import { numberChecker } from './number.ts';
import { containsChecker, equalsChecker, regexChecker } from './text.ts';

/** Says what is wrong with an answer, or nothing if it is right. `wasCut` is whether the token limit ended it. */
export type Judge = (answer: string, wasCut: boolean) => Objection | undefined;

function orCheckerError(judge: () => Objection | undefined): Objection | undefined {
  try {
    return withinTimeLimit(judge);
  } catch (error) {
    return { category: 'checker_error', explanation: `the checker did not finish (${messageOf(error)})` };
  }
}

async function checkersOf(check: CheckDefinition, refuse: Refuse): Promise<Checker[]> {
  const { equals, contains = [], regex, number, tolerance, json, ignore_case: ignoreCase = false } = check;
  if (tolerance !== undefined && number === undefined) throw refuse(['tolerance'], 'has no number', 'Add `number`.');
  const checkers = [contains].flat().map((text) => containsChecker(text, ignoreCase));
  if (equals !== undefined) checkers.push(equalsChecker(equals, ignoreCase));
  if (regex !== undefined) checkers.push(regexChecker(regex, ignoreCase, refuse));
  if (number !== undefined) checkers.push(numberChecker(number, tolerance ?? 0));
  if (json !== undefined) checkers.push(await jsonChecker(json, refuse));
  if (checkers.length === 0) throw refuse([], 'checks nothing', 'Add equals, contains, regex, number or json.');
  return checkers;
}

/** Reasoning that a runtime leaves in the text is no part of the answer. */
function withoutReasoning(answer: string): string {
  return answer.replace(/^\s*<think>[\s\S]*?(<\/think>|$)/, '');
}

export async function createJudge(check: CheckDefinition, refuse: Refuse): Promise<Judge> {
  const checkers = await checkersOf(check, refuse);
  return (text, wasCut) =>
    orCheckerError(() => {
      const answer = withoutReasoning(text);
      const objection = checkers.map((checker) => checker.objectTo(answer)).find(Boolean);
      if (!wasCut || (!objection && checkers.every((checker) => checker.isSettledBy?.(answer)))) return objection;
      return { category: 'truncated', explanation: 'the token limit cut it off' };
    });
}
