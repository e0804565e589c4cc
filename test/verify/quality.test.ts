import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packFolders } from '../../lab/publish/pack.ts';
import { RELEASED_CORPORA } from '../../lab/record/released-corpora.ts';
import { verify } from '../../lab/review/review.ts';
import { verifiedFolders } from '../../lab/review/verified-folders.ts';
import { qualityProblems } from '../../lab/verify/quality.ts';
import { digest, qualityOf, sealed } from '../quality/support.ts';
import { scratchFolder } from '../support/scratch.ts';
import { bareFile, complaints, leavesOf, nudged, withValue } from './support.ts';

const [CORPUS] = RELEASED_CORPORA;
const problems = (quality) => qualityProblems(quality).map(({ message }) => message);

function ofCorpus(record) {
  Object.assign(record.text, { corpus: CORPUS.name, digest: CORPUS.digest, form: 'documents' });
  for (const [at, own] of record.documents.entries())
    Object.assign(own, { id: CORPUS.documents[at], kind: CORPUS.kinds[at % 4] });
}

test("the verifier's arithmetic agrees with the analysis on any scores", () => {
  const scales = fc.array(fc.constantFrom(0, 1e-8, 1e-3, 0.05, 4), { minLength: 1, maxLength: 4 });
  const shapes = fc.record({ documents: fc.integer({ min: 1, max: 9 }), length: fc.constantFrom(1, 7, 130), scales });
  fc.assert(fc.property(shapes, (shape) => void expect(problems(qualityOf(shape))).toEqual([])));
});

test('every changed figure fails by its name', () => {
  const quality = qualityOf({ documents: 40, length: 125 }, ofCorpus);
  expect(problems(quality)).toEqual([]);
  const leaves = leavesOf(quality.analysis, ['analysis']);
  expect(leaves.length).toBeGreaterThan(70);
  const noticed = ({ path, figure, value }) =>
    qualityProblems(withValue(quality, path, nudged(value))).some((problem) => problem.figure === figure);
  expect(leaves.filter((leaf) => !noticed(leaf))).toEqual([]);
});

test.each([
  ['kl adds up', ({ candidates: [own] }) => void Object.assign(own, { kl: own.kl.map((sum) => sum / 2) })],
  ['same_top counts more', ({ candidates: [own] }) => own.same_top.fill(61)],
  ['kl_histogram does not count', ({ candidates: [own] }) => own.kl_histogram.pop()],
  ['kl_max is not', ({ candidates: [own] }) => void Object.assign(own, { kl_max: own.kl_max / 2 })],
  ["in_tail is not the histogram's", ({ candidates: [own] }) => own.in_tail.fill(5)],
  ['surprisal has not one', ({ candidates: [own] }) => own.surprisal.pop()],
  ['and other scores', ({ candidates: [, own] }) => void Object.assign(own.model, { digest: digest('a') })],
  ['diverges from it', ({ candidates: [own] }) => void Object.assign(own.model, { digest: digest('f') })],
  ['no release has bundled', ({ text }) => void Object.assign(text, { corpus: 'easy@1.0.0' })],
  ['is not that of', ({ text }) => void Object.assign(text, { corpus: CORPUS.name })],
  ['documents leave some out', ofCorpus],
])('impossible observations fail though the figures follow from them: %s', (message, edit) => {
  expect(problems(qualityOf({}, edit)).join()).toContain(message);
});

test('it verifies sealed, bare and packed, and an edited byte fails', async () => {
  const folder = await sealed(qualityOf());
  const archive = join(scratchFolder(), 'results.tgz');
  await packFolders(await verifiedFolders([folder]), archive);
  const { ok, results } = await verify([folder, bareFile(qualityOf(), 'renamed.json'), archive]);
  expect([ok, ...results.map(({ kind, bytes }) => `${kind} ${bytes.status}`)]).toEqual([
    true,
    'quality passed',
    'quality not_checked',
    'quality passed',
  ]);
  const file = join(folder, 'quality.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('Q7_0', 'Q2_K'));
  expect(await complaints(folder)).toBe('quality.json does not match its checksum');
  expect(await complaints(bareFile({ schema: 'aiglab.quality/2' }))).toContain('newer format');
});

test.each([
  [{ min_repetitions: 6, allow_synthetic: false, allow_dirty_harness: false }, ''],
  [{ workloads: ['quick'] }, 'quality: the policy does not accept'],
  [{ workloads: ['quick'], quality: true }, ''],
  [{ quality: false }, 'quality: the policy does not accept'],
  [{ quality: { texts: [digest('1')], references: [digest('f')], context: 512, min_tokens: 720 } }, ''],
  [{ quality: { texts: [CORPUS.name] } }, 'quality.texts:'],
  [{ quality: { references: [digest('a')] } }, 'quality.references:'],
  [{ quality: { context: 256 } }, 'quality.context:'],
  [{ quality: { min_tokens: 721 } }, 'quality.min_tokens: it has 720'],
  [{ weights: [digest('a')] }, `weights: its weights, ${digest('b')}`],
])('the policy %j', async (rules, objection) => {
  const said = await complaints(await sealed(qualityOf()), { policy: bareFile(rules, 'policy.yaml') });
  expect(objection ? said.slice(0, objection.length) : said).toBe(objection);
});

test('a policy refuses synthetic weights, a dirty harness and a copy', async () => {
  const quality = qualityOf({}, ({ reference, harness }) => {
    reference.model.synthetic = true;
    harness.lab_tree_dirty.value = true;
  });
  const policy = bareFile({ allow_synthetic: false, allow_dirty_harness: false, allow_copies: false }, 'policy.yaml');
  const { results } = await verify([await sealed(quality), await sealed(quality)], { policy });
  expect(results[1].policy.problems.map(({ message }) => message.split(':')[0])).toEqual([
    'allow_synthetic',
    'allow_dirty_harness',
    'allow_copies',
  ]);
});
