import { byCheck, CHECK_MEANINGS, reasonFor, worstCheck } from '../record/checks.ts';
import type { Analysis } from '../record/generated/detail.ts';
import type { Checks } from '../record/generated/trial.ts';

/** Each check's worst result in some repetitions, or in the steps of a load test. */
export function checksOver(parts: readonly { checks: Checks }[]): Analysis['checks'] {
  return byCheck((name) => {
    const code = worstCheck(parts.map(({ checks }) => checks[name]));
    const { status } = CHECK_MEANINGS[code];
    const ok = status === 'passed' ? true : status === 'failed' ? false : null;
    return { ok, applies: status !== 'not_applicable', code, reason: reasonFor(code) };
  });
}
