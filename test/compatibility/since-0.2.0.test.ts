// The formats that 0.2.0 added or extended. frozen.test.ts verifies them, and this holds each to its meaning.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { gateOf } from '../../lab/experiment/gate.ts';
import { audit, compare, importFile, verify } from '../../lab/library/index.ts';
import { planRun } from '../../lab/measure/plan/run-plan.ts';
import { timelinesOf } from '../../lab/report/history/timelines.ts';
import { codesOf, tinyModel } from '../audit/support.ts';
import { scratchFolder } from '../support/scratch.ts';
import { readJson } from '../support/workspace.ts';
import { complaints, copyOf, editJson, forge } from '../verify/support.ts';
import { complaintsOnceDoubled } from './forgery.ts';
import { RELEASES } from './releases.ts';

const { path } = RELEASES.find(({ version }) => version === '0.2.0');
const all = (part, form) => readdirSync(path(part)).flatMap((name) => (form.test(name) ? path(part, name) : []));

const NIGHTS = all('public', /-nightly-/);
const [METERED, WITH_TOKENS, RETRIED, SET_ASIDE] = NIGHTS;
const SEARCH = all('public', /-frozen-/).at(-1);
const [SESSIONS] = all('public', /-sessions-/);
const [TRACE, QUALITY, QUANTISED, STORIES] = [/-trace-/, /-quality-/, /-standard-/, /-stories-/].map(
  (form) => all('real', form)[0],
);
const [GATE, BENCH] = [path('public/frozen-ab'), path('real/bench')];

test.each([
  ['energy', METERED, 'detail.json', 'analysis.metrics.energy_j_per_token.included.median'],
  ['a percentile', METERED, 'detail.json', 'analysis.percentiles.ttft_ms.p90'],
  ['a retried run', RETRIED, 'detail.json', 'analysis.metrics.decode_tokens_per_s.included.median'],
  ['a rate from a stream', SET_ASIDE, 'detail.json', 'analysis.metrics.stream_tokens_per_s.included.median'],
  ['a capacity', SEARCH, 'load.json', 'analysis.capacity.concurrency'],
  ['energy under load', SEARCH, 'load.json', 'analysis.steps[0].energy_j_per_token'],
  ['sessions', SESSIONS, 'load.json', 'analysis.steps[0].turns[1].requests'],
  ['a trace', TRACE, 'load.json', 'analysis.steps[0].ttft_ms.p50'],
  ['quality', QUALITY, 'quality.json', 'analysis.results[0].kl.mean'],
  ['perplexity', QUALITY, 'quality.json', 'analysis.results[0].perplexity'],
  ['a bench', BENCH, 'experiment.json', 'cells[0].figures.cases[0].medians.decode_tokens_per_s'],
  ["a gate's second metric", GATE, 'experiment.json', 'comparisons[1].interval[0]'],
  ["a gate's looks", GATE, 'experiment.json', 'design.stopping.looks[0]'],
])('a changed figure of %s fails, though sealed again', async (_, folder, file, figure) => {
  const named = figure.replace(/^(analysis|design)\.|\[\d+\]$/g, '');
  expect(await complaintsOnceDoubled(join(folder, file), figure)).toContain(named);
});

test('a search states its capacity, and a gate its answer', async () => {
  const { load_tests } = await compare([SEARCH]);
  expect(load_tests).toMatchObject([{ capacity: { concurrency: 1, above: { load: 2, verdict: 'missed' } } }]);
  const experiment = readJson(GATE, 'experiment.json');
  expect(experiment.comparisons.map(({ pairs }) => pairs)).toEqual([6, 6]);
  expect(gateOf(experiment)).toMatchObject({
    answer: 'failed',
    objections: ['b is worse by more than 3.0% in decode_tokens_per_s'],
  });
});

test('a bench is joined to its quality, and names the depth that it could not run', async () => {
  const { configurations } = await compare([BENCH, QUALITY]);
  const [{ kl }] = readJson(QUALITY, 'quality.json').analysis.results;
  const { metrics } = readJson(QUANTISED, 'detail.json').analysis;
  expect(configurations).toMatchObject([
    {
      quantization: 'Q4_K_M',
      quality: { kl: { mean: kl.mean } },
      tests: [
        { depth: 0, decode_tokens_per_s: metrics.decode_tokens_per_s.included.median },
        { depth: 16_384, status: 'out_of_context' },
      ],
    },
  ]);
});

test('a changed recipe or commit breaks its seal', async () => {
  const weights = copyOf(QUANTISED);
  editJson(join(weights, 'detail.json'), ({ record }) => record.identity.model.recipe.arguments.fill('Q6_K'));
  expect(await complaints(weights)).toContain('detail.json does not match its checksum');
  const commits = join(copyOf(path('real')), 'commits');
  editJson(join(commits, 'experiment.json'), ({ cells }) => {
    cells[1].commit = cells[0].commit;
  });
  expect(await complaints(commits)).toContain('experiment.json does not match its checksum');
});

test('four nights show their one step', async () => {
  const { rows, by } = await compare(NIGHTS, { by: 'night' });
  expect(timelinesOf(rows, by, 'decode_tokens_per_s').flatMap(({ changes }) => changes)).toMatchObject([
    { before: '2', after: '3', ratio: expect.closeTo(0.5, 1) },
  ]);
});

// This needs `model synth tiny` to give the same weights as it did then.
test('published tokens pass an audit, with their prompts rebuilt, and changed ones fail it', async () => {
  const options = { model: await tinyModel({ quant: 'Q8_0' }), threads: 1 };
  expect(await audit(STORIES, options)).toMatchObject({ verdict: 'consistent', evidence: { tokens: 400 } });
  const swapped = copyOf(STORIES);
  await forge(swapped, 'detail.json', ({ record: { transcripts } }) => {
    const answers = transcripts.map(({ turns: [{ text, token_ids }] }) => ({ text, token_ids }));
    for (const [at, { turns }] of transcripts.entries()) Object.assign(turns[0], answers.at(at - 1));
  });
  expect(codesOf(await audit(swapped, options))).toEqual(['inconsistent', 'beyond_noise']);
});

test('a published answer that was changed differs from its run', async () => {
  const copy = copyOf(WITH_TOKENS);
  await forge(copy, 'detail.json', ({ record }) =>
    Object.assign(record.transcripts[0].turns[0], { text: 'A. It is.' }),
  );
  expect(await complaints(copy, { source: path('private') })).toContain('transcripts[0].turns[0].text');
});

test('a policy accepts and refuses the same results', async () => {
  const accepted = [...NIGHTS, QUANTISED, QUALITY, TRACE];
  const { results } = await verify([...accepted, STORIES], { policy: path('inputs/policy.yaml') });
  expect(results.filter(({ ok }) => ok).map((result) => result.path)).toEqual(accepted);
});

test.each([
  ['nightly.yaml', METERED],
  ['sessions.yaml', SESSIONS],
])('the workload %s means the same', async (name, folder) => {
  const [{ workload }] = readJson(path('private', basename(folder), 'plan.json')).cells;
  expect((await planRun(path('inputs', name), {})).cells[0].workload).toMatchObject(workload);
});

test("another tool's load test is imported to the same bytes", async () => {
  const { folder } = await importFile(path('inputs/guidellm.json'), { out: scratchFolder() });
  const sums = (own) => readFileSync(join(own, 'SHA256SUMS'), 'utf8');
  expect(sums(folder)).toBe(sums(path('public', basename(folder))));
});
