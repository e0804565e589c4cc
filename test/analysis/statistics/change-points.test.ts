import { expect, test } from 'vitest';
import { changePoints } from '../../../lab/analysis/statistics/change-points.ts';
import { seededNormal, shareOf } from '../../support/noise.ts';

// SIMULATIONS=4000 gives the figures in docs/benchmarks.md.
const SIMULATIONS = Number(process.env.SIMULATIONS ?? 400);
const wobbling = (levels) => levels.map((level, at) => level * (1 + 0.01 * Math.sin(at * 2.4)));
const run = (length, level) => Array(length).fill(level);

test.each([
  ['a drop at the third of four', wobbling([100, 100, 76, 76]), [2]],
  ['a step without any noise', [5, 5, 5, 4, 4], [3]],
  ['a dip that was mended', wobbling([...run(8, 100), ...run(3, 80), ...run(8, 100)]), [8, 11]],
  ['stairs', wobbling([...run(6, 100), ...run(6, 120), ...run(6, 150)]), [6, 12]],
  ['one odd result', wobbling([...run(40, 100), 30, ...run(40, 100)]), []],
  ['one odd result at the end', wobbling([...run(40, 100), 30]), []],
  ['a sure step of 1%', [...run(9, 100), ...run(9, 99)], []],
  ['equal values', run(12, 0.1), []],
  ['three results', [100, 100, 50], []],
])('%s', (_, values, points) => {
  expect(changePoints(values)).toEqual(points);
});

test.for(
  [4, 12, 50].flatMap((length) => [
    [length, false],
    [length, true],
  ]),
)(
  'at most 5 in 100 level series of %i results raise an alarm, heavy tails %s',
  async ([length, hasHeavyTails], { annotate }) => {
    const normal = seededNormal(length);
    const noise = hasHeavyTails ? () => normal() / Math.hypot(normal(), normal(), normal()) : normal;
    const share = shareOf(
      SIMULATIONS,
      () => changePoints(Array.from({ length }, () => Math.exp(0.05 * noise()))).length > 0,
    );
    await annotate(`share: ${share}`);
    expect(share).toBeLessThanOrEqual(0.05);
  },
);

test.for([
  [4, 0.76, 0.02],
  [20, 0.9, 0.03],
])(
  'in %i results, a step by %d under noise of %d is found at its place',
  async ([length, ratio, deviation], { annotate }) => {
    const normal = seededNormal(1);
    const series = () =>
      Array.from({ length }, (_, at) => (at < length / 2 ? 1 : ratio) * Math.exp(deviation * normal()));
    const share = shareOf(SIMULATIONS, () => changePoints(series()).includes(length / 2));
    await annotate(`share: ${share}`);
    expect(share).toBeGreaterThan(0.85);
  },
);
