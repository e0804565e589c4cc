import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compare } from '../../lab/report/compare/compare.ts';
import { verify } from '../../lab/review/review.ts';
import { loadWorkload } from '../../lab/workloads/load.ts';
import { benchTest } from '../interop/importers/inputs.ts';
import { aiglab } from '../support/cli.ts';
import { outcome, record, request, trial } from '../support/records.ts';
import { scratchFolder } from '../support/scratch.ts';
import { bareFile, complaints, measured, published } from '../verify/support.ts';

const EXAMPLE = new URL('../../docs/examples/policy.yaml', import.meta.url).pathname;
const { digest, tasks } = await loadWorkload('quick@1.0.0');
const QUICK = { id: 'quick', version: '1.0.0', definition_sha256: digest };
const policyOf = (rules) => bareFile(rules, 'policy.yaml');
const timed = (index, ttft_ms, changes = {}) =>
  trial(index, {
    outcomes: tasks.map(({ id }, at) =>
      outcome({
        task_id: id,
        requests: [request({ ttft_ms, completion_tokens: 96, chunks: 96, ...(at === 0 && changes) })],
      }),
    ),
  });

const requestsOf = ({ trials }) => trials.flatMap(({ outcomes }) => outcomes.flatMap(({ requests }) => requests));

/** A submission that the example policy accepts, until `edit` changes it. */
function submission(edit = (_) => {}, serial = 1, folder = undefined) {
  const trials = [0, 1, 2, 3, 4, -1].map((index) => timed(index, 200 + serial + index / 10));
  const made = record(trials, (own) => {
    Object.assign(own, { run_id: `run-${serial}`, source_seal_digest: `sha256:${String(serial).repeat(64)}` });
    Object.assign(own.workload, QUICK);
    Object.assign(own.config, { warmups: 1, max_output_tokens: 96 });
    own.identity.model.synthetic = false;
    edit(own);
  });
  return published(made, folder);
}

test('the example policy accepts a clean run, and a refusal is exit 1', async () => {
  const folder = await submission();
  expect((await verify([folder], { policy: EXAMPLE })).results).toMatchObject([
    { ok: true, policy: { status: 'passed' } },
  ]);
  const { exitCode, stdout } = await aiglab(['verify', folder, '--policy', policyOf({ min_repetitions: 6 })]);
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringContaining('min_repetitions: it has 5 included repetitions, and needs 6'),
  ]);
});

test.each([
  ['tests: mine@1.0.0 is not among', (own) => Object.assign(own.workload, { id: 'mine' })],
  [
    'tests: quick@1.0.0 has the id of a bundled',
    (own) => Object.assign(own.workload, { definition_sha256: 'e'.repeat(64) }),
  ],
  [
    'tests: prompt-ladder@77 has the id of a bundled',
    (own) => Object.assign(own.workload, { id: 'prompt-ladder', version: '77' }),
  ],
  [
    'required_checks: artifact_hash failed',
    (own) => Object.assign(own.trials[0].checks, { artifact_hash: 'weights_changed' }),
  ],
  [
    'required_checks: artifact_hash was not made',
    (own) => Object.assign(own.trials[0].checks, { artifact_hash: 'not_reported' }),
  ],
  [
    'min_repetitions: it has 4',
    (own) => Object.assign(own.trials[0].checks, { no_contention_during_run: 'busy_process' }),
  ],
  ['allow_synthetic: its weights are synthetic', (own) => Object.assign(own.identity.model, { synthetic: true })],
  ['allow_synthetic: it does not say', (own) => Object.assign(own.identity.model, { synthetic: null })],
  [
    'allow_dirty_harness: its harness was dirty',
    (own) => Object.assign(own.host.harness.lab_tree_dirty, { value: true }),
  ],
  [
    'allow_dirty_harness: it does not say',
    (own) => Object.assign(own.host.harness.lab_tree_dirty, { value: null, reason: 'no checkout' }),
  ],
  ['allow_incomplete: its status is incomplete', (own) => Object.assign(own, { ending: 'interrupted' })],
  [
    'allow_incomplete: 1 request failed',
    (own) => Object.assign(own.config, { repetitions: own.trials.push(timed(5, 199, { failure: 'timeout' })) - 1 }),
  ],
  [
    'tests: max_output_tokens: its output limit is 2, and must be 96',
    (own) => {
      own.config.max_output_tokens = 2;
      for (const one of requestsOf(own)) Object.assign(one, { completion_tokens: 2, chunks: 2 });
    },
  ],
  ['tests: cache: its cache was warm', (own) => Object.assign(own.workload, { cache: 'warm' })],
  ['tests: depth: its depth is 64, and must be 0', (own) => Object.assign(own.config, { depth: 64 })],
  ['sampling: its temperature is 0.7', (own) => Object.assign(own.config.sampling, { temperature: 0.7 })],
  ['sampling: its repeat_penalty is 1.1', (own) => Object.assign(own.config.sampling, { repeat_penalty: 1.1 })],
  ['sampling: it added fields', (own) => Object.assign(own.config, { extra_body: { added: 1, omitted: [] } })],
  [
    'sampling: it did not send its temperature',
    (own) => Object.assign(own.config, { extra_body: { added: 0, omitted: ['temperature'] } }),
  ],
  ['sampling: its command was never given', (own) => Object.assign(own.config, { unsent_settings: ['sampling'] })],
  [
    'warmups: its number of warm-ups is 0, and must be at least 1',
    (own) => Object.assign(own.config, { warmups: 0 }) && own.trials.pop(),
  ],
])('refuses with %s, and for nothing else', async (expected, edit) => {
  const lines = (await complaints(await submission(edit), { policy: EXAMPLE })).split('\n');
  expect(lines).toEqual([expect.stringContaining(expected)]);
});

const WEIGHTS = `sha256:${'a'.repeat(64)}`;
const pinned = await submission((own) => {
  own.identity.model.digest = WEIGHTS;
  own.identity.runtime.version = '1.2';
  own.config.depth = 64;
  requestsOf(own)[7].completion_tokens = 95;
});

test.each([
  [{ weights: [WEIGHTS], runtimes: ['ollama', 'native@1.2'], context: [2048, 4096], concurrency: 1 }, ''],
  [{ prompt_tokens: 36, output_tokens: { min: 95, max: 96 }, sampling: { seed: 42 }, allow_drafting: false }, ''],
  [{ weights: [WEIGHTS.replace('aa', 'bb')] }, `weights: its weights, ${WEIGHTS}, are not among those listed`],
  [{ runtimes: ['native@1.3'] }, 'runtimes: native@1.2 is not among native@1.3'],
  [{ context: { max: 2048 } }, 'context: its context is 4096, and must be at most 2048'],
  [{ concurrency: [2, 4] }, 'concurrency: its concurrency is 1, and must be 2 or 4'],
  [{ output_tokens: 96 }, 'output_tokens: a request has 95 output tokens, and must have 96'],
  [{ prompt_tokens: 100 }, 'prompt_tokens: a request has 36 prompt tokens after its depth of 64, and must have 100'],
  [
    { tests: [0, 64].map((depth) => ({ workload: 'quick', depth, context: 768 + depth })) },
    'tests: context: its context is 4096, and must be 832',
  ],
])('%j gives "%s"', async (rules, expected) => {
  expect(await complaints(pinned, { policy: policyOf(rules) })).toBe(expected);
});

test('what a result does not state counts against it', async () => {
  const silent = await submission((own) => Object.assign(requestsOf(own)[0], { completion_tokens: null }));
  const bare = bareFile(readFileSync(join(silent, 'extract.json')));
  const rules = { weights: [WEIGHTS], depth: 0, output_tokens: 96, sampling: 'greedy', cache: 'cold' };
  const lines = (await complaints(bare, { policy: policyOf({ ...rules, allow_drafting: false }) })).split('\n');
  expect(lines.map((line) => /^(\w+): it does not (state|say)/.exec(line)?.[1])).toEqual([
    ...Object.keys(rules),
    'allow_drafting',
  ]);
});

test('drafting is refused on the evidence of the requests alone', async () => {
  const draft = { rounds: null, drafted: 10, accepted: 5 };
  const folder = await submission((own) => Object.assign(requestsOf(own)[0], { draft }));
  expect(await complaints(folder, { policy: policyOf({ allow_drafting: false }) })).toContain('drafted tokens');
});

test("compare leaves out what a policy refuses, another tool's file too", async () => {
  const [good, foreign] = [await submission(undefined, 2), bareFile([benchTest()], 'bench.json')];
  const { rows, rejected } = await compare([good, pinned, foreign], { policy: EXAMPLE });
  expect(rows.map(({ source }) => source)).toEqual(['run-2']);
  expect(rejected.map(({ path, message }) => [path, /: (\w+):/.exec(message)[1]])).toEqual([
    [pinned, 'tests'],
    [foreign, 'allow_imports'],
  ]);
  const policy = policyOf({ allow_imports: true });
  expect((await compare([foreign], { policy })).rows).toMatchObject([{ imported: true }]);
});

test('a digest admits any workload, and a confidence can be required', async () => {
  const folder = await submission((own) => Object.assign(own.workload, { id: 'mine' }));
  const policy = policyOf({ workloads: [`sha256:${QUICK.definition_sha256}`], min_confidence: 'high' });
  expect(await complaints(folder, { policy })).toBe(
    'min_confidence: its confidence is medium, and must be at least high',
  );
});

test("one repetition copied from another run is found under new names, and the first run's stands", async () => {
  const folder = scratchFolder();
  await submission(undefined, 1, join(folder, 'a'));
  await submission(undefined, 2, join(folder, 'b'));
  await submission((own) => own.trials.splice(0, 1, timed(0, 201.3)), 3, join(folder, 'c'));
  await submission((own) => Object.assign(own, { run_id: 'run-2' }), 4, join(folder, 'd'));
  const { results } = await verify([folder], { policy: EXAMPLE });
  expect(results.map(({ policy }) => policy.problems[0]?.message)).toEqual([
    undefined,
    undefined,
    `allow_copies: it holds a copy of the measurements of ${join(folder, 'a')}`,
    `allow_copies: it has the run_id or the source_seal_digest of ${join(folder, 'b')}`,
  ]);
});

test('a private run is always refused', async () => {
  const policy = policyOf({ min_repetitions: 1 });
  expect(await complaints((await measured()).runFolder, { policy })).toContain('it is a private run');
});

test.each([
  ['min_repetitions: 3\nalow_synthetic: false', 'policy.yaml:2:1', 'Did you mean "allow_synthetic"?'],
  ['required_checks: [artifact-hash]', 'policy.yaml:1:19', 'Did you mean "artifact_hash"?'],
  ['context: 4k', 'context must be a whole number', ''],
  ['sampling: gredy', 'policy.yaml:1:1', 'Write greedy'],
  ['warmups: {least: 1}', 'policy.yaml:1:11', 'min'],
  ['', 'policy.yaml:1:1', ''],
])('a mistaken policy stops everything, with its line', async (text, place, remedy) => {
  const error = await verify([await submission()], { policy: policyOf(text) }).catch((thrown) => thrown);
  expect([error.exitCode, error.message, error.remedy]).toEqual([
    2,
    expect.stringContaining(place),
    expect.stringContaining(remedy),
  ]);
});
