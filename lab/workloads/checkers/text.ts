import { messageOf } from '../../format/errors.ts';
import { type Checker, objectUnless, type Refuse } from './checker.ts';

/** An accent is the same letter whether it is one code point or two. */
function comparable(text: string, ignoreCase: boolean): string {
  return ignoreCase ? text.normalize().toLowerCase() : text.normalize();
}

export function equalsChecker(expected: string, ignoreCase: boolean): Checker {
  const wanted = comparable(expected, ignoreCase).trim();
  return {
    objectTo: (answer) =>
      objectUnless(comparable(answer, ignoreCase).trim() === wanted, `it is not ${JSON.stringify(expected)}`),
  };
}

export function containsChecker(expected: string, ignoreCase: boolean): Checker {
  const wanted = comparable(expected, ignoreCase);
  return {
    objectTo: (answer) =>
      objectUnless(comparable(answer, ignoreCase).includes(wanted), `it lacks ${JSON.stringify(expected)}`),
    isSettledBy: () => true,
  };
}

function compile(source: string, flags: string, refuse: Refuse): RegExp {
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses needless escapes such as `\-`, which people write all the time.
    try {
      return new RegExp(source, flags);
    } catch (error) {
      throw refuse(
        ['regex'],
        `does not compile (${messageOf(error)})`,
        'Use JavaScript syntax; ignore_case replaces (?i).',
      );
    }
  }
}

export function regexChecker(source: string, ignoreCase: boolean, refuse: Refuse): Checker {
  const pattern = compile(source.normalize(), ignoreCase ? 'i' : '', refuse);
  const looksAhead = /\$|\(\?[!=]/.test(source.replace(/\\./g, ''));
  return {
    objectTo: (answer) => objectUnless(pattern.test(answer.normalize().trim()), `it does not match /${source}/`),
    // A word boundary at the cut may be none: the match must also hold if a letter comes next.
    isSettledBy: (answer) => !looksAhead && pattern.test(`${answer.normalize().trimStart()}x`),
  };
}
