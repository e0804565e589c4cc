import { expect, test } from 'vitest';
import { doubtsAbout } from '../../lab/audit/doubts.ts';
import { evidenceOf } from '../../lab/audit/evidence.ts';
import { labelFaults } from '../../lab/audit/labels.ts';
import { noiseOfTokens } from '../../lab/audit/noise.ts';
import { judge } from '../../lab/audit/verdict.ts';
import { seededRandom } from '../../lab/base/random.ts';
import { codesOf } from './support.ts';

const ROUNDING = 0.13;

/** A writer whose two top logits differ from ours by normal noise, which is not the shape that the estimate assumes. */
function simulated(noise: number, { seed = 1, answers = 10, meanGap = 2, rounding = ROUNDING } = {}) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const gap = () => -meanGap * Math.log(1 - random());
  const choice = (own) =>
    own + noise * normal() > 0
      ? { lead: own }
      : { lead: -own, repeats: { token: random() < 0.4, top: random() < 0.4 } };
  return {
    answers: Array.from({ length: answers }, () => ({ source: 'pieces', isCounted: true })),
    drawn: answers,
    skipped: {},
    choices: Array.from({ length: answers }, () => Array.from({ length: 100 }, () => choice(gap()))),
    shifts: Array.from({ length: 400 }, () => ({ gap: gap(), shift: rounding * normal() })),
  };
}

function verdictOf(scored, { runtime = {}, config = {}, template = '', architecture = 'llama' } = {}) {
  const identity = { runtime: { id: 'openai', kv_type: null, ...runtime } };
  const doubts = doubtsAbout({ config, identity }, scored, { chatTemplate: template, architecture });
  return codesOf(judge(evidenceOf(scored), { skipped: scored.skipped, doubts, labelFaults: [] }));
}

test('the interval covers the noise that wrote the tokens', () => {
  const found = Array.from({ length: 12 }, (_, seed) => {
    const truth = 0.1 * 1.25 ** seed;
    const { estimate, low, high } = noiseOfTokens(simulated(truth, { seed }));
    return { isCovered: low <= truth && truth <= high, logRatio: Math.log(estimate / truth) };
  });
  expect(found.filter(({ isCovered }) => !isCovered)).toEqual([]);
  expect(Math.abs(found.reduce((sum, { logRatio }) => sum + logRatio, 0) / found.length)).toBeLessThan(0.15);
});

test.each([
  [1, ['consistent', 'within_noise']],
  [2.9, ['inconclusive', 'between_thresholds']],
  [6, ['inconsistent', 'beyond_noise']],
])('noise of %d times the rounding is %j', (times, expected) => {
  expect(verdictOf(simulated(times * ROUNDING))).toEqual(expected);
});

test('one answer that is wholly wrong accuses nobody', () => {
  const scored = simulated(ROUNDING, { answers: 4 });
  scored.choices[0] = simulated(5).choices[0];
  expect(verdictOf(scored)[0]).toBe('inconclusive');
});

test('tokens that any model would write confirm nothing, and nor does a model that is all noise', () => {
  const plain = simulated(0);
  plain.choices = plain.choices.map((own) => own.map(({ lead }) => ({ lead: lead + 3 })));
  expect(verdictOf(plain)).toEqual(['inconclusive', 'too_few_tokens']);
  expect(verdictOf(simulated(1, { rounding: 1 }))).toEqual(['inconclusive', 'noisy_model']);
});

test.each([
  [{ failed: 9, tokens_not_recovered: 2 }, 'consistent'],
  [{ prompt_differs: 3 }, 'inconclusive'],
  [{ prompt_not_rebuilt: 1 }, 'inconclusive'],
])('tokens that fit, beside %j of 10 requests, are %s', (skipped, verdict) => {
  expect(verdictOf({ ...simulated(ROUNDING), skipped })[0]).toBe(verdict);
});

test("a server's ordinary noise does not accuse weights that the engine computes exactly", () => {
  expect(verdictOf(simulated(ROUNDING, { rounding: 0.002 }))[0]).toBe('consistent');
});

const everyAnswer = (facts) => (scored) => {
  for (const answer of scored.answers) Object.assign(answer, facts);
};
function penalised({ choices }) {
  for (const { repeats } of choices.flat()) if (repeats) repeats.token = false;
}

test.each([
  ['coarse_kv_cache', { runtime: { kv_type: 'q8_0+q4_0' } }],
  ['changed_requests', { config: { extra_body: { added: 1, omitted: [] } } }],
  ['other_arithmetic', { architecture: 'gpt-oss' }],
  ['looks_penalised', {}, penalised],
  ['uncertain_tokens', { template: '{{ strftime_now("%d") }}' }],
  ['uncertain_tokens', { runtime: { id: 'command' } }],
  ['uncertain_tokens', {}, everyAnswer({ isCounted: false })],
  ['uncertain_tokens', {}, everyAnswer({ hasTools: true })],
  ['uncertain_tokens', {}, everyAnswer({ source: 'thinking' })],
  ['uncertain_tokens', {}, ({ skipped }) => Object.assign(skipped, { prompt_differs: 1 })],
])('%s stops an accusation, and no confirmation (case %#)', (code, facts, change = () => {}) => {
  const [far, near] = [simulated(1, { answers: 5 }), simulated(0, { answers: 5 })];
  for (const scored of [far, near]) change(scored);
  expect(verdictOf(far, facts)).toEqual(['inconclusive', 'beyond_noise', code]);
  expect(verdictOf(near, facts)[0]).toBe('consistent');
});

test.each([
  [{ quantization: 'q4_k_m', parameter_size: '8.03B' }, {}, []],
  [{ quantization: null, parameter_size: '8x1B' }, {}, []],
  [{ quantization: 'Q8_0' }, {}, ['mislabelled']],
  [{ parameter_size: '70B' }, {}, ['mislabelled']],
  [{ quantization: '8bit' }, {}, ['doubtful_label']],
  [{ quantization: 'Q8_0' }, { quantization: 'Q8_0' }, ['doubtful_label']],
])('the label %j on an 8B file of 4.9 bits a weight, %j', (stated, own, expected) => {
  const file = { quantization: 'Q4_K_M', bitsPerWeight: 4.9, parameters: 8e9, parameterSize: '8.0B', ...own };
  expect(labelFaults(stated, file).map(({ code }) => code)).toEqual(expected);
});
