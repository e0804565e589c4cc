import { type Checker, objectUnless } from './checker.ts';

/** A hyphen between two numbers or after a word is no minus sign, and commas only group thousands. */
const NUMBER =
  /(?:(?<![\p{L}\d)])[-−][$€£]?)?(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\p{L}.])\.\d+)(?:e[-+]?\d+)?/giu;

/** The last one, since an answer that shows its work ends with the result. */
export function lastNumberIn(text: string): number | undefined {
  const written = text.match(NUMBER)?.at(-1);
  return written === undefined ? undefined : Number(written.replace('−', '-').replace(/[,$€£]/g, ''));
}

export function numberChecker(expected: number, tolerance: number): Checker {
  // 0.4 - 0.3 is a hair over 0.1 in binary.
  const reach = tolerance + 4 * Number.EPSILON * Math.max(Math.abs(expected), tolerance);
  return {
    objectTo(answer) {
      const found = lastNumberIn(answer);
      if (found === undefined) return objectUnless(false, 'it holds no number');
      return objectUnless(Math.abs(found - expected) <= reach, `its last number is ${found}, not ${expected}`);
    },
  };
}
