import type { Finding } from '../../record/generated/detail.ts';
import { HOST_RULES } from './host.ts';
import { REQUEST_RULES } from './requests.ts';
import { type Facts, findingsBy, type Rules } from './rule.ts';
import { RUN_RULES } from './run.ts';
import { SETUP_RULES } from './setup.ts';
import { STREAM_RULES } from './streams.ts';
import { TIMING_RULES } from './timing.ts';

export const RULES: Rules = {
  ...RUN_RULES,
  ...SETUP_RULES,
  ...HOST_RULES,
  ...TIMING_RULES,
  ...STREAM_RULES,
  ...REQUEST_RULES,
};

export function findingsOf(facts: Facts): Finding[] {
  return findingsBy(RULES, facts);
}

/** What must stand beside a run's figures, in a few words each. */
export function cautionsOf(findings: readonly Finding[]): string[] {
  return [...new Set(findings.flatMap(({ code }) => RULES[code]?.caution ?? []))];
}
