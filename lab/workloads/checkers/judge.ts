import { withinTimeLimit } from '../../files/time-limit.ts';
import { messageOf } from '../../format/errors.ts';
import type { CheckDefinition } from '../../format/generated/workload.ts';
import { type Checker, type Objection, type Refuse, TRUNCATED } from './checker.ts';
import { jsonChecker } from './json.ts';
import { numberChecker } from './number.ts';
import { containsChecker, equalsChecker, phraseChecker, regexChecker } from './text.ts';

/** Says what is wrong with an answer, or nothing if it is right. `wasCut` is whether the token limit ended it. */
export type Judge = (answer: string, wasCut: boolean) => Objection | undefined;

export function orCheckerError(judge: () => Objection | undefined): Objection | undefined {
  try {
    return withinTimeLimit(judge);
  } catch (error) {
    return { category: 'checker_error', explanation: `the checker did not finish (${messageOf(error)})` };
  }
}

async function checkersOf(check: CheckDefinition, refuse: Refuse): Promise<Checker[]> {
  const { equals, contains = [], phrase, regex, number, tolerance, json, ignore_case: ignoreCase = false } = check;
  if (tolerance !== undefined && number === undefined) throw refuse(['tolerance'], 'has no number', 'Add `number`.');
  const checkers = [contains].flat().map((text) => containsChecker(text, ignoreCase));
  if (equals !== undefined) checkers.push(equalsChecker(equals, ignoreCase));
  if (phrase !== undefined) checkers.push(phraseChecker(phrase, ignoreCase));
  if (regex !== undefined) checkers.push(regexChecker(regex, ignoreCase, refuse));
  if (number !== undefined) checkers.push(numberChecker(number, tolerance ?? 0));
  if (json !== undefined) checkers.push(await jsonChecker(json, refuse));
  if (checkers.length === 0) throw refuse([], 'checks nothing', 'Add equals, contains, phrase, regex, number or json.');
  return checkers;
}

/** Reasoning that a runtime leaves in the text is no part of the answer. */
function withoutReasoning(answer: string): string {
  // A template may have opened the tag, so that the answer only closes it.
  const end = answer.indexOf('</think>');
  return end >= 0 ? answer.slice(end + '</think>'.length) : answer.replace(/^\s*<think>[\s\S]*/, '');
}

export async function createJudge(check: CheckDefinition, refuse: Refuse): Promise<Judge> {
  const checkers = await checkersOf(check, refuse);
  return (text, wasCut) =>
    orCheckerError(() => {
      const answer = withoutReasoning(text);
      const objection = checkers.map((checker) => checker.objectTo(answer)).find(Boolean);
      if (!wasCut || (!objection && checkers.every((checker) => checker.isSettledBy?.(answer)))) return objection;
      return TRUNCATED;
    });
}
