import { doubtsAbout } from '../../../dist/audit/doubts.js';
import { evidenceOf } from '../../../dist/audit/evidence.js';
import { judge } from '../../../dist/audit/verdict.js';
import { CASES, claimsOf, MODELS } from './cases.js';
import { storedScores } from './score.js';

const VERDICTS = ['consistent', 'inconclusive', 'inconsistent'];
/** As for a server on another machine: nothing that the lab saw of its settings excuses it. */
const UNSEEN = { config: {}, identity: { runtime: { id: 'openai', kv_type: null } } };

function firstTokens(scores, tokens) {
  let left = tokens;
  const choices = scores.choices.map((own) => {
    const kept = own.slice(0, left);
    left -= kept.length;
    return kept;
  });
  return { ...scores, choices, shifts: scores.shifts.slice(0, tokens) };
}

function judged(scores) {
  const evidence = evidenceOf(scores);
  const doubts = doubtsAbout(UNSEEN, scores, '');
  const { verdict } = judge(evidence, { skipped: scores.skipped, doubts, labelFaults: [] });
  return { verdict, tokens: evidence.tokens, ratio: evidence.noise.estimate / evidence.expected_noise };
}

function groupOf({ kind, model, quant, variation, settings }, claim) {
  if (kind === 'untold') return `Untold: ${variation}`;
  if (kind === 'deep') return 'Honest: at a depth of 3,000';
  if (claim.model !== model) return 'Swap: the other model';
  if (claim.quant === quant) return `Honest: ${settings.runtime}`;
  const [coarse, fine] = [quant, claim.quant].sort((a, b) => /\d+/.exec(a)[0] - /\d+/.exec(b)[0]);
  if (coarse.startsWith('Q4') && fine === 'Q8_0') return 'Swap: 8-bit and 4-bit';
  if (coarse.startsWith('Q4')) return 'Swap: 4-bit and any other';
  return coarse === 'Q5_K_M' ? 'Swap: Q5_K_M and a finer one' : 'Swap: among Q6_K, Q8_0 and F16';
}

/** Every audit that has been scored, judged by today's thresholds from its first `tokens`. */
export function auditsIn(folder, tokens) {
  return CASES.flatMap((own) =>
    claimsOf(own).flatMap((claim) => {
      const scores = storedScores(folder, own, claim);
      return scores ? { model: own.model, group: groupOf(own, claim), ...judged(firstTokens(scores, tokens)) } : [];
    }),
  );
}

export function printRates(audits) {
  const range = (values, digits) => `${Math.min(...values).toFixed(digits)} to ${Math.max(...values).toFixed(digits)}`;
  const rows = Object.keys(MODELS).flatMap((model) =>
    [...new Set(audits.map(({ group }) => group))].sort().flatMap((group) => {
      const own = audits.filter((audit) => audit.model === model && audit.group === group);
      const counts = VERDICTS.map((verdict) => [verdict, own.filter((audit) => audit.verdict === verdict).length]);
      const [ratios, tokens] = [own.map(({ ratio }) => ratio), own.map((audit) => audit.tokens)];
      const spread = { noise: range(ratios, 1), tokens: range(tokens, 0) };
      return own.length > 0 ? { model, group, ...Object.fromEntries(counts), ...spread } : [];
    }),
  );
  console.table(rows);
}
