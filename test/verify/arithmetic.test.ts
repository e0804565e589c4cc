import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { METRICS } from '../../lab/analysis/metrics.ts';
import { withFiguresSetAside } from '../../lab/analysis/set-aside.ts';
import { publicFilesOf } from '../../lab/publish/run.ts';
import { verify } from '../../lab/review/review.ts';
import { formulaFor } from '../../lab/verify/arithmetic/formulas.ts';
import { arithmeticProblems } from '../../lab/verify/extract.ts';
import { aiglab } from '../support/cli.ts';
import { outcome, record, request, trial, trialAt } from '../support/records.ts';
import {
  bareFile,
  complaints,
  derivedLeaves,
  forge,
  leavesOf,
  nudged,
  published,
  unnoticedChanges,
  withValue,
} from './support.ts';

const NOTHING = {
  ttft_ms: null,
  first_answer_ms: null,
  last_token_ms: null,
  first_chunk_kind: null,
  done_reason: null,
};
const UNCOUNTED = { prompt_tokens: null, prompt_cached_tokens: null, completion_tokens: null };
const UNTIMED = { prompt_eval_ms: null, decode_ms: null };
const failed = () => request({ failure: 'timeout', ...NOTHING, ...UNCOUNTED, ...UNTIMED });
const streamed = (index) =>
  trial(index, { outcomes: [outcome({ requests: [request({ ...UNTIMED, last_token_ms: 1300 + index })] })] });
const withDigest = (own) => Object.assign(own.identity.model, { digest: `sha256:${'b'.repeat(64)}` });

/** The method's own business, which comparisons make anew. */
const JUDGEMENTS = /^analysis\.(findings|confidence)/;

const CASES = {
  'a warm-up, an outlier and a repetition excluded for contention': record(
    [-1, 0, 1, 2, 3, 4].map((index) =>
      trialAt(
        index,
        index === 2 ? 40 : 100.3 + index,
        index === 4 ? { checks: { no_contention_during_run: 'busy_process' } } : {},
      ),
    ),
    withDigest,
  ),
  'failed requests and wrong answers': record([
    trial(0, { outcomes: [outcome(), outcome({ task_id: 'other', requests: [request({ decode_ms: 1100.5 })] })] }),
    trial(1, {
      outcomes: [outcome({ requests: [failed()] }), outcome({ task_id: 'other', failure_category: 'checker_failure' })],
    }),
  ]),
  'a runtime with no clock of its own': record([streamed(0), streamed(1)]),
  'an incomplete run': record([trialAt(0, 77.7)], (own) => Object.assign(own, { ending: 'interrupted' })),
  'a run stopped before it measured': record([], (own) => Object.assign(own, { ending: 'runtime_lost' })),
};

test('the cases hold what they are named for', () => {
  const [first, second, third, fourth] = Object.values(CASES).map((own) => publicFilesOf(own).extract);
  expect(first.metrics.decode_tokens_per_s).toMatchObject({ outliers: [2], all: { n: 5 }, included: { n: 4 } });
  expect(second.runtime_completion).toMatchObject({ requests_failed: 1, status: 'partial' });
  expect(third.metrics.decode_tokens_per_s.status).toBe('measured');
  expect(fourth.runtime_completion.status).toBe('incomplete');
});

describe.each(Object.entries(CASES))('%s', (_, made) => {
  const { extract, detail } = publicFilesOf(made);

  test('verifies, bare and as a folder', async () => {
    expect([await complaints(bareFile(extract)), await complaints(await published(made))]).toEqual(['', '']);
  });

  test('each derived value of the bare file, changed in turn, fails by its name', async () => {
    const leaves = derivedLeaves(extract);
    expect(leaves.length).toBeGreaterThan(30);
    expect(await unnoticedChanges(extract, leaves)).toEqual([]);
  });

  test('beside detail.json, no observation of extract.json can change either, nor a figure of the analysis', () => {
    const isFigure = ({ figure, value }) => typeof value === 'number' && !JUDGEMENTS.test(figure);
    const sample = (leaves) => leaves.filter(isFigure).filter((_, at) => at % 5 === 0);
    const missed = [
      ...sample(leavesOf(extract)).map((leaf) => [leaf, withValue(extract, leaf.path, nudged(leaf.value)), detail]),
      ...sample(leavesOf(detail.analysis, ['analysis'])).map((leaf) => [
        leaf,
        extract,
        withValue(detail, leaf.path, nudged(leaf.value)),
      ]),
    ].filter(([, ...files]) => arithmeticProblems(...files).length === 0);
    expect(missed.map(([{ figure }]) => figure)).toEqual([]);
  });
});

test('every built-in metric has a formula of the verifier, in its unit', () => {
  for (const { id, unit } of Object.values(METRICS)) expect(formulaFor(id), id).toMatchObject({ unit });
});

describe('a changed observation', () => {
  const [made] = Object.values(CASES);
  const { extract } = publicFilesOf(made);
  const REQUEST = ['repetitions', 1, 'outcomes', 0, 'requests', 0];

  test.each([
    [[...REQUEST, 'completion_tokens'], 200, 'requests[0].decode_tokens_per_s'],
    [[...REQUEST, 'ttft_ms'], 1, 'repetitions[1].metrics.ttft_ms'],
    [[...REQUEST, 'ok'], false, 'success is true, but a request failed'],
    [[...REQUEST, 'wall_ms'], 100, 'ttft_ms exceeds wall_ms'],
    [[...REQUEST, 'decode_ms'], 1e-306, 'recomputing gives Infinity'],
    [['repetitions', 1, 'index'], 1, 'index stands twice'],
    [['repetitions', 1, 'phase'], 'warmup', 'does not go with its index'],
    [['repetitions'], extract.repetitions.slice(0, -1), 'task_success.tasks_total'],
    [['memory_samples', 'measured-0', 'rss', 1, 1], 250, 'peak_rss.value_bytes'],
    [['tested_at'], '2001-01-01', 'tested_at is "2001-01-01"'],
  ])('at %j to %j shows', async (path, value, expected) => {
    expect(await complaints(bareFile(withValue(extract, path, value)))).toContain(expected);
  });

  test('is exit 1, and the command names the figure', async () => {
    const path = bareFile(withValue(extract, ['metrics', 'ttft_ms', 'included', 'median'], 21));
    const { exitCode, stdout } = await aiglab(['verify', path]);
    expect(exitCode).toBe(1);
    expect(stdout).toContain('metrics.ttft_ms.included.median is 21, but recomputing gives 210');
  });

  test('in a published workload is found by its digest', async () => {
    const definition = { id: 'test', version: '1', publish: true, tasks: [{ id: 'task', prompt: 'Other words' }] };
    const folder = await published(record([trialAt(0, 50)], (own) => Object.assign(own.workload, { definition })));
    expect(await complaints(folder)).toMatch(/^workload.definition_sha256 is "0+", but the published workload gives/);
  });

  test('cannot hide behind another methodology, and claims no more confidence than it earns', async () => {
    const claim = { methodology_version: '1.0.0', confidence: 'high' };
    const folder = await published(made);
    await forge(folder, 'extract.json', (own) => Object.assign(own, claim));
    expect(await complaints(folder)).toContain('confidence is "high"');
    const { results } = await verify([bareFile({ ...extract, ...claim })]);
    expect(results).toMatchObject([
      { ok: true, confidence: { level: 'low' }, method: { differences: ['confidence: low, published as high'] } },
    ]);
  });
});

test('no honest extract fails, whatever the runtime reported', () => {
  const maybe = (arbitrary) => fc.option(arbitrary, { freq: 4 });
  const duration = fc.double({ min: 0, max: 4000, noNaN: true }).map((ms) => Math.round(ms * 1000) / 1000);
  const tokens = maybe(fc.nat(5000));
  const requests = fc
    .record({
      failure: fc.constantFrom(null, null, null, 'timeout', 'stream_cut'),
      ttft_ms: maybe(duration),
      streaming: duration,
      ...{ prompt_tokens: tokens, prompt_cached_tokens: tokens, completion_tokens: tokens },
      ...{ prompt_eval_ms: maybe(duration), decode_ms: maybe(duration), runtime_total_ms: maybe(duration) },
    })
    .map(({ streaming, ...own }) => {
      const last_token_ms = own.ttft_ms === null ? null : own.ttft_ms + streaming;
      return request({ ...own, last_token_ms, wall_ms: Math.ceil(last_token_ms ?? streaming) });
    });
  const outcomes = fc
    .record({
      requests: fc.array(requests, { minLength: 1, maxLength: 2 }),
      tool_ms: fc.array(duration, { maxLength: 2 }),
    })
    .map((own) => outcome({ ...own, wall_ms: 30_000 }));
  const trials = fc.record({
    outcomes: fc.tuple(outcomes, outcomes).map((both) => both.map((own, at) => ({ ...own, task_id: `t${at}` }))),
    checks: fc.record({
      no_contention_during_run: fc.constantFrom('passed', 'passed', 'busy_process', 'not_reported'),
      no_reload_during_run: fc.constantFrom('passed', 'passed', 'passed', 'reloaded'),
    }),
    samples: fc.record({ rss: fc.array(fc.nat(), { maxLength: 3 }), pressure: fc.constantFrom(1, 2) }),
  });
  const ending = fc.constantFrom('completed', 'interrupted', 'runtime_lost');
  const where = fc.constantFrom('local', 'unknown');
  fc.assert(
    fc.property(fc.array(trials, { minLength: 2, maxLength: 8, size: 'max' }), ending, where, (own, ending, where) => {
      const made = record(
        own.map((changes, at) => trial(at - 1, changes)),
        (whole) => Object.assign(Object.assign(whole, { ending }).identity.placement, { where }),
      );
      const { extract, detail } = JSON.parse(JSON.stringify(publicFilesOf(withFiguresSetAside(made))));
      expect([...arithmeticProblems(extract), ...arithmeticProblems(extract, detail)]).toEqual([]);
    }),
    { numRuns: 100, endOnFailure: true },
  );
});

test('a copied figure must be equal to the last bit, and a derived one only nearly', () => {
  const made = record([trialAt(0, 30)]);
  const { extract, detail } = publicFilesOf(made);
  const [request] = extract.repetitions[0].outcomes[0].requests;
  request.ttft_ms *= 1 + 1e-12;
  request.decode_tokens_per_s *= 1 + 1e-12;
  expect(arithmeticProblems(extract, detail).map(({ figure }) => figure)).toEqual([
    'repetitions[0].outcomes[0].requests[0].ttft_ms',
  ]);
});

test('a repetition that a bare file leaves out for no cause counts again', async () => {
  const rates = [20, 50, 51, 52];
  const busy = (index) => (index === 0 ? { checks: { no_contention_during_run: 'busy_process' } } : {});
  const { extract } = publicFilesOf(record(rates.map((rate, index) => trialAt(index, rate, busy(index)))));
  extract.identity_checks.no_contention_during_run.ok = true;
  const [{ ok, method }] = (await verify([bareFile(extract)])).results;
  expect([ok, method.differences]).toEqual([true, ['excluded repetitions: none, published as 1']]);
});

test('both files give one decode rate, which adds up by the arithmetic of the format', () => {
  const short = request({ completion_tokens: 5, chunks: 5, decode_ms: 40 });
  const { extract, detail } = publicFilesOf(record([trial(0, { outcomes: [outcome({ requests: [short] })] })]));
  const [stated] = extract.repetitions[0].outcomes[0].requests;
  expect([
    (stated.completion_tokens / stated.decode_ms) * 1000,
    stated.decode_tokens_per_s,
    extract.metrics.decode_tokens_per_s.included.median,
    detail.analysis.metrics.decode_tokens_per_s.included.median,
  ]).toEqual([100, 100, 100, 100]);
  expect(arithmeticProblems(extract, detail)).toEqual([]);
});
