import { expect, test } from 'vitest';
import { isSettled, isWithinMargin, judgePairs, LOOKS, levelFor } from '../../lab/analysis/verdict.ts';
import { seededRandom } from '../../lab/base/random.ts';
import { seededNormal, shareOf } from '../support/noise.ts';

// SIMULATIONS=4000 gives the figures in docs/benchmarks.md.
const SIMULATIONS = Number(process.env.SIMULATIONS ?? 300);
const STANDARD = { direction: 'higher', margin: 0.03, level: levelFor(LOOKS.length), isSequential: true };

/** ABBA and BAAB blocks on a machine that slows by 1% a run. The pairs' errors have a lag-1 correlation of 0.3. */
function simulator({ ratio, deviation, hasHeavyTails }) {
  const [normal, coin] = [seededNormal(1), seededRandom(2)];
  // Student's t on three degrees of freedom, scaled to a variance of 1.
  const noise = hasHeavyTails ? () => normal() / Math.hypot(normal(), normal(), normal()) : normal;
  return () => {
    const pairs = [];
    let [error, isBaselineFirst] = [noise(), true];
    for (const look of LOOKS) {
      while (pairs.length < look) {
        isBaselineFirst = pairs.length % 2 === 0 ? coin() < 0.5 : !isBaselineFirst;
        error = 0.3 * error + Math.sqrt(1 - 0.3 ** 2) * noise();
        const side = (isFirst, factor) => {
          const order = 2 * pairs.length + (isFirst ? 0 : 1);
          return { order, value: factor * 0.99 ** order };
        };
        pairs.push({
          baseline: side(isBaselineFirst, 1),
          variant: side(!isBaselineFirst, ratio * Math.exp(deviation * error)),
        });
      }
      const judged = judgePairs(pairs, STANDARD);
      if (isSettled(judged, STANDARD) || look === LOOKS.at(-1)) return judged;
    }
  };
}

const OUTCOMES = {
  'false verdicts': ({ verdict }) => verdict === 'better' || verdict === 'worse',
  passes: ({ interval }) => isWithinMargin(interval, STANDARD) === true,
  equivalent: ({ verdict }) => verdict === 'equivalent',
  'failures at the first look': ({ pairs, interval }) => pairs === 6 && isWithinMargin(interval, STANDARD) === false,
};

test.for([
  ['false verdicts', 1, 0.05, false, [0, 0.05]],
  ['false verdicts', 1, 0.05, true, [0, 0.05]],
  ['false verdicts', 1, 0.2, true, [0, 0.05]],
  ['passes', 0.97, 0.02, false, [0, 0.05]],
  ['passes', 0.97, 0.02, true, [0, 0.05]],
  ['equivalent', 1, 0.02, true, [0.95, 1]],
  ['failures at the first look', 0.9, 0.01, true, [0.9, 1]],
])(
  '%s of a true ratio of %d, deviation %d, heavy tails %s',
  async ([outcome, ratio, deviation, hasHeavyTails, [least, most]], { annotate }) => {
    const simulate = simulator({ ratio, deviation, hasHeavyTails });
    const share = shareOf(SIMULATIONS, () => OUTCOMES[outcome](simulate()));
    await annotate(`share: ${share}`);
    expect(share).toBeGreaterThanOrEqual(least);
    expect(share).toBeLessThanOrEqual(most);
  },
);
