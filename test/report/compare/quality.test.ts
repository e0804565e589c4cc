import { expect, test } from 'vitest';
import { compare } from '../../../lab/report/compare/compare.ts';
import { withQuality } from '../../../lab/report/compare/quality.ts';
import { NO_CONDITIONS, rowOf } from '../../../lab/report/compare/row.ts';
import { headlinesOf } from '../../../lab/report/headlines/headlines.ts';
import { digest, qualityOf, sealed } from '../../quality/support.ts';
import { record, trial } from '../../support/records.ts';
import { published } from '../../verify/support.ts';

const row = (letter, known = {}) =>
  rowOf(letter, {
    model: 'm',
    quantization: letter,
    conditions: { ...NO_CONDITIONS, weights: digest(letter) },
    ...known,
  });
const means = ({ rows }) => rows.map(({ quality }) => quality?.kl.mean);

test("compare joins a quality result to a run by the weights' digest", async () => {
  const quality = qualityOf();
  const run = await published(
    record([trial(0)], ({ identity }) => Object.assign(identity.model, { digest: digest('b') })),
  );
  const { rows, notes, sources } = await compare([await sealed(quality), run]);
  const { kl, same_top } = quality.analysis.results[1];
  expect(rows).toMatchObject([{ quality: { kl: { mean: kl.mean, high: kl.high }, same_top, source: 'q' } }]);
  expect(notes).toContain('Quality is against m F16 on 720 tokens of own text 11111111, context 512.');
  expect(sources.map(({ kind }) => kind)).toEqual(['extract', 'quality']);
});

test('with no run, the scored files are the rows, each once', async () => {
  const comparison = await compare([await sealed(qualityOf()), await sealed(qualityOf())]);
  expect(comparison.rows.map(({ quantization, quality }) => [quantization, quality.source])).toEqual([
    ['Q8_0', 'q'],
    ['Q7_0', 'q'],
  ]);
  expect(headlinesOf(comparison)[0].claim).toBe('The quality of 2 files');
});

test('the reference is at 0, and weights that are unscored, or not shown to have answered, get nothing', () => {
  const quality = qualityOf();
  const joined = withQuality([row('f'), row('a'), row('e'), row('b', { is_sound: false })], [quality]);
  expect(means(joined)).toEqual([0, quality.analysis.results[0].kl.mean, undefined, undefined]);
  expect(withQuality([row('e')], [quality]).notes).toEqual([expect.stringContaining('digests differ')]);
});

test('one model never mixes references or texts, and results on the same tokens add up', () => {
  const scoring = (letter, edit = (_record) => {}) =>
    qualityOf({ scales: [0.3] }, (own) => {
      own.candidates[0].model.digest = digest(letter);
      edit(own);
    });
  const elsewhere = scoring('d', ({ text }) => Object.assign(text, { tokens_digest: digest('3') }));
  const joined = withQuality(
    [...'abcd'].map((letter) => row(letter)),
    [elsewhere, qualityOf(), scoring('c')],
  );
  expect(means(joined).map(Boolean)).toEqual([true, true, true, false]);
  expect(joined.notes[0]).toContain('The quality of m d is not shown');
});

test('results that contradict each other show neither', () => {
  const joined = withQuality([row('a')], [qualityOf(), qualityOf({ scales: [0.001] })]);
  expect([means(joined), joined.notes]).toEqual([[undefined], [expect.stringContaining('disagree about m a')]]);
});
