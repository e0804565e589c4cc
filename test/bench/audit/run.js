// The audit's error rates. See docs/benchmarks.md. It needs `npm run build`, `.ci/install` and `test/by-hand/install`.
// Usage: node test/bench/audit/run.js FOLDER [CASE...]   (exits 1 if a goal is missed)
// It keeps runs and scores in FOLDER and makes only what is missing, so other thresholds are tried in seconds.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CASES, claimsOf } from './cases.js';
import { collect, extractOf } from './collect.js';
import { auditsIn, printRates } from './rates.js';
import { score, storedScores } from './score.js';

const [given, ...named] = process.argv.slice(2);
if (!given) throw new Error('Name a folder for the runs and their scores.');
const folder = resolve(given);

for (const own of CASES.filter(({ id }) => named.length === 0 || named.includes(id))) {
  const claims = claimsOf(own).filter((claim) => !storedScores(folder, own, claim));
  if (claims.length > 0) console.error(`${own.id}: ${own.quant} on ${own.variation}`);
  if (!existsSync(extractOf(folder, own))) await collect(folder, own);
  for (const claim of claims) await score(folder, own, claim);
}

function goal(text, isMet) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${text}`);
  if (!isMet) process.exitCode = 1;
}

const accused = (audits) => audits.filter(({ verdict }) => verdict === 'inconsistent').length;

for (const tokens of [300, 1000]) {
  const audits = auditsIn(folder, tokens);
  console.log(`\nFrom at most ${tokens} tokens`);
  printRates(audits);
  const honest = audits.filter(({ group }) => group.startsWith('Honest'));
  const swaps = audits.filter(({ group }) => group === 'Swap: 8-bit and 4-bit');
  goal(`${accused(honest)} of ${honest.length} honest runs accused`, honest.length >= 100 && accused(honest) === 0);
  if (tokens < 1000) continue;
  goal(`${accused(swaps)} of ${swaps.length} swaps between 8 and 4 bits caught`, accused(swaps) >= 0.95 * swaps.length);
}
