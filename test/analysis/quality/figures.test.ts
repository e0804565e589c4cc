import { mean, quantile, sampleStandardDeviation } from 'simple-statistics';
import { expect, test } from 'vitest';
import { analyseQuality } from '../../../lab/analysis/quality/figures.ts';
import { qualityNotes } from '../../../lab/analysis/quality/notes.ts';
import { qualityOf, recordOf, simulatedScores } from '../../quality/support.ts';
import { seededNormal } from '../../support/noise.ts';

const analysed = (normal, options) => analyseQuality(recordOf(simulatedScores(normal, options)));

test("for documents of one length, the interval is Student's over their means, and the tail is the tokens' own", () => {
  const scores = simulatedScores(seededNormal(3), { documents: 10, length: 600 });
  const [{ kl, perplexity_interval }] = analyseQuality(recordOf(scores)).results;
  const all = scores[0].flat().map((own) => own.kl);
  const means = scores[0].map((own) => -mean(own.map(({ logprob }) => logprob)));
  const margin = (2.262157 * sampleStandardDeviation(means)) / Math.sqrt(10);
  expect(kl.mean).toBeCloseTo(mean(all), 8);
  expect(perplexity_interval.high).toBeCloseTo(Math.exp(mean(means) + margin), 4);
  for (const [stated, share, tolerance] of [
    [kl.median, 0.5, 0.01],
    [kl.p99, 0.99, 0.03],
    [kl.p999, 0.999, 0.1],
    [kl.max, 1, 0.01],
  ])
    expect(Math.abs(stated / quantile(all, share) - 1)).toBeLessThan(tolerance);
});

test('intervals hold the truth about 95 times in 100, though tokens of a document err alike', () => {
  const normal = seededNormal(5);
  const spread = Math.sqrt(1 + 0.4 ** 2);
  // The standard normal distribution at 1.3 / spread is 0.8863.
  const truth = { kl: 0.01, p99: 0.01 * Math.exp(2.32635 * spread - spread ** 2 / 2), same_top: 0.8863 };
  const results = Array.from({ length: 300 }, () => analysed(normal, { documents: 20, length: 50 }).results[0]);
  const coverage = (read, value) =>
    mean(results.map(read).map(({ low, high }) => Number(low <= value && value <= high)));
  for (const share of [
    coverage(({ kl }) => kl, truth.kl),
    coverage(({ kl }) => kl.p99_interval, truth.p99),
    coverage((own) => own.same_top_interval, truth.same_top),
  ]) {
    expect(share).toBeGreaterThan(0.9);
    expect(share).toBeLessThan(0.99);
  }
});

test('equally good models are seldom told apart in any pair, and pairing finds what overlapping intervals hide', () => {
  const normal = seededNormal(7);
  const alarms = Array.from({ length: 200 }, () =>
    analysed(normal, { documents: 40, length: 10, scales: [0.01, 0.01, 0.01, 0.01] }).comparisons.some(
      ({ verdict }) => verdict !== 'undecided',
    ),
  );
  expect(mean(alarms.map(Number))).toBeLessThan(0.08);
  const { results, comparisons } = analysed(normal, { length: 300, scales: [0.012, 0.01] });
  expect(results[1].kl.high).toBeGreaterThan(results[0].kl.low);
  expect(comparisons).toMatchObject([{ baseline: 0, candidate: 1, verdict: 'closer' }]);
});

test('what cannot be known is null, and a note says why', () => {
  const quality = qualityOf({ documents: 1 });
  expect(quality.analysis.results[0]).toMatchObject({ kl: { low: null, p99: null }, same_top_interval: null });
  expect(quality.analysis.comparisons[0].verdict).toBe('undecided');
  expect(qualityNotes(quality).join()).toMatch(/no intervals.*99th percentile is unknown/);
});
