import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { analyseLoad } from '../../lab/analysis/load/analyse.ts';
import { seededRandom } from '../../lab/base/random.ts';
import { verify } from '../../lab/library/index.ts';
import { runLoadTest } from '../../lab/load/run.ts';
import type { LoadRecord } from '../../lab/record/generated/load.ts';
import { curveOf, loadGroupsOf } from '../../lab/report/load/curves.ts';
import { loadFigureProblems } from '../../lab/verify/arithmetic/load-figures.ts';
import { loadProblems } from '../../lab/verify/load.ts';
import { request, simulatedStep, step } from '../support/queue-simulation.js';
import { scratchFolder } from '../support/scratch.ts';
import { scriptedRuntime } from '../support/scripted-runtime.ts';
import { workspace } from '../support/workspace.ts';

const PLAN = { kind: 'rate', loads: null, arrivals: 'poisson', duration_s: 1, slo: { ttft: 300 }, attainment: 0.95 };
let record: LoadRecord;
const published = (changes) => ({
  schema: 'aiglab.load/1',
  record: { ...record, ...changes },
  analysis: analyseLoad({ ...record, ...changes }),
});

beforeAll(async () => {
  const settings = { runtime: 'native', model: 'a.gguf', rate: 10, duration: 0.1 };
  const { load } = await runLoadTest('quick', settings, { out: scratchFolder(), openRuntime: scriptedRuntime() });
  const size = { warmupSeconds: 1, leastSeconds: 1, leastSessions: 300 };
  const steps = [4, 14].map((rate) =>
    simulatedStep(rate, { slots: 1, serviceSeconds: () => 0.1 }, size, seededRandom(1)),
  );
  record = { ...load.record, plan: PLAN, steps };
});

test('a bare load.json verifies, and a policy takes it only if it says so', async () => {
  const { path } = workspace({
    'load.json': published(),
    'strict.yaml': { allow_imports: true },
    'open.yaml': { allow_load_tests: true },
  });
  expect(published().analysis.capacity).toMatchObject({ rate: 4, above: { load: 14, verdict: 'saturated' } });
  expect((await verify([path('load.json')])).results).toMatchObject([
    { kind: 'load', arithmetic: { status: 'passed' } },
  ]);
  expect((await verify([path('load.json')], { policy: path('strict.yaml') })).ok).toBe(false);
  expect((await verify([path('load.json')], { policy: path('open.yaml') })).ok).toBe(true);
});

describe('a policy that lets load tests in', () => {
  async function judged(rules, ...changes) {
    const files = changes.map((change, at) => {
      const own = structuredClone(record);
      own.identity.model.synthetic = false;
      own.host.harness.lab_tree_dirty = { value: false, method: 'git' };
      change(own);
      return [`load-${at}.json`, published(own)];
    });
    const { path } = workspace({ ...Object.fromEntries(files), 'policy.yaml': { allow_load_tests: true, ...rules } });
    const { results } = await verify(
      files.map(([name]) => path(name)),
      { policy: path('policy.yaml') },
    );
    return results.map(({ policy }) => policy);
  }
  const rulesIn = ({ problems = [] }) => problems.map(({ message }) => message.split(':')[0]);
  const unchanged = () => {};
  const measured = (own) => own.steps[0].requests[200];

  test.each([
    [{ workloads: ['quick'] }, (own) => Object.assign(own.workload, { id: 'other', bundled: false })],
    [{ tests: [{ workload: 'quick' }] }, (own) => Object.assign(own.workload, { id: 'other', bundled: false })],
    [{ allow_synthetic: false }, (own) => (own.identity.model.synthetic = true)],
    [{ allow_dirty_harness: false }, (own) => (own.host.harness.lab_tree_dirty.value = true)],
    [{ allow_incomplete: false }, (own) => (own.ending = 'interrupted')],
    [{ allow_incomplete: false }, (own) => (measured(own).failure = 'server_error')],
    [{ allow_plugins: false }, (own) => (own.identity.runtime.id = 'plugin:mine')],
    [{ allow_drafting: false }, (own) => (own.identity.runtime.draft = { kind: 'ngram', window: 4 })],
    [{ required_checks: ['artifact_hash'] }, (own) => (own.steps[0].checks.artifact_hash = 'weights_unknown')],
    [{ weights: [`sha256:${'a'.repeat(64)}`] }, (own) => (own.identity.model.digest = `sha256:${'b'.repeat(64)}`)],
    [{ runtimes: ['native@1'] }, (own) => (own.identity.runtime.version = '2')],
    [{ context: 4096 }, (own) => (own.config.context = 2048)],
    [{ depth: 0 }, (own) => (own.config.depth = 8)],
    [{ max_output_tokens: 96 }, (own) => (own.config.max_output_tokens = 97)],
    [{ prompt_tokens: { max: 1000 } }, (own) => (measured(own).prompt_tokens = 1001)],
    [{ output_tokens: { min: 2 } }, (own) => (measured(own).completion_tokens = 1)],
    [{ sampling: 'greedy' }, (own) => (own.config.sampling.temperature = 1)],
    [{ cache: 'cold' }, (own) => (own.workload.cache = 'warm')],
  ])('holds them to %j', async (rules, change) => {
    expect((await judged(rules, unchanged, change)).map(rulesIn)).toEqual([[], Object.keys(rules)]);
  });

  test('finds a copy under another name', async () => {
    const renamed = (own) =>
      Object.assign(own, {
        run_id: `${own.run_id}0`,
        source_seal_digest: own.source_seal_digest.replace(/\w{8}$/, '0'.repeat(8)),
      });
    expect((await judged({ allow_copies: false }, unchanged, renamed)).map(rulesIn)).toEqual([[], ['allow_copies']]);
  });

  test('names the rules that say nothing of one', async () => {
    const [answer] = await judged({ concurrency: 2, min_repetitions: 9, min_confidence: 'high' }, unchanged);
    expect(answer.status).toBe('passed');
    expect(answer.note).toMatch(/for runs alone: concurrency, min_repetitions, min_confidence$/);
  });
});

test('a comparison keeps a cold load test apart from a warm one of the same workload', () => {
  const curves = ['cold', 'warm', 'cold'].map((cache, at) =>
    curveOf(String(at), published({ workload: { ...record.workload, cache } })),
  );
  expect(
    loadGroupsOf(curves).map((group) => [/\w+ cache/.exec(group.title)[0], group.curves.map(({ path }) => path)]),
  ).toEqual([
    ['cold cache', ['0', '2']],
    ['warm cache', ['1']],
  ]);
});

function* figuresIn(value, path = []) {
  if (typeof value === 'number') yield path;
  else if (value && typeof value === 'object') for (const key in value) yield* figuresIn(value[key], [...path, key]);
}

test('every number of the steps and of the capacity is recomputed', () => {
  const load = published();
  const { steps, capacity } = load.analysis;
  const paths = [...figuresIn({ steps: { 1: steps[1] }, capacity })];
  expect(paths.length).toBeGreaterThan(40);
  for (const path of paths) {
    const analysis = structuredClone(load.analysis);
    const owner = path.slice(0, -1).reduce((own, key) => own[key], analysis);
    owner[path.at(-1)] = owner[path.at(-1)] * 1.01 + 0.01;
    expect(loadProblems({ ...load, analysis }), path.join('.')).toHaveLength(1);
  }
});

test.each([
  ['a better verdict', ({ analysis }) => Object.assign(analysis.steps[1], { verdict: 'met' }), /verdict is "met"/],
  ['an unmarked percentile', ({ analysis }) => analysis.steps[0].ttft_ms.at_least.push('p99'), /at_least/],
  [
    "another workload under a bundled one's name",
    (load) => Object.assign(load.record.workload, { definition_sha256: '0'.repeat(64) }),
    /but the bundled workload has/,
  ],
  ['no capacity', ({ analysis }) => delete analysis.capacity, /capacity is missing/],
  ['a step without figures', ({ analysis }) => analysis.steps.pop(), /one for each step/],
])('%s fails', (_, forge, message) => {
  const load = structuredClone(published());
  forge(load);
  expect(loadProblems(load)[0].message).toMatch(message);
});

const renumbered = (requests) => requests.map((own, session) => ({ ...own, session }));

test.each([
  ['a slow request left out', ({ steps }) => steps[0].requests.splice(100, 1), /some are missing/],
  [
    'the same, and the rest renumbered',
    ({ steps }) => (steps[0].requests = renumbered(steps[0].requests.toSpliced(100, 1))),
    /299 sessions/,
  ],
  ['a higher rate than was sent', ({ steps }) => (steps[0].rate = 5), /375 were due/],
  ['a first token after the end', ({ steps }) => (steps[0].requests[0].ttft_ms = 1e6), /after its end/],
  ['a planned step left out', ({ plan }) => (plan.loads = [4, 14, 20]), /fewer than were planned/],
  ['a window shorter than planned', ({ plan }) => (plan.duration_s = 60), /shorter than planned/],
])('%s fails, though the figures follow from what is left', (_, forge, message) => {
  const forged = structuredClone(record);
  forge(forged);
  expect(
    loadProblems(published(forged))
      .map((own) => own.message)
      .join('\n'),
  ).toMatch(message);
});

test('the verifier agrees with the analysis on any requests', () => {
  const maybe = (values) => fc.option(values, { freq: 12 });
  const anyRequest = fc.record({
    turn: fc.nat(2),
    due_s: fc.nat(120).map((tenths) => tenths / 10),
    late_ms: fc.constantFrom(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 40),
    ttft_ms: maybe(fc.integer({ min: 40, max: 310 })),
    e2e_ms: fc.constantFrom(310, 400, 400, 400, 3000),
    failure: fc.oneof(
      { weight: 40, arbitrary: fc.constant(null) },
      fc.constantFrom('unfinished', 'timeout', 'server_error'),
    ),
    chunks: fc.nat(12),
    stream: fc.constantFrom({ tokens: 9, ms: 90 }, { tokens: 1, ms: 80 }, 'one_piece'),
    completion_tokens: fc.option(fc.nat(12), { freq: 200 }),
  });
  const anyStep = fc
    .tuple(
      fc.array(anyRequest, { maxLength: 150, size: 'max' }),
      fc.nat(2),
      fc.constantFrom({}, {}, {}, { stopped: 'memory' }, { stopped: 'runtime_lost' }),
    )
    .map(([requests, load, rest]) =>
      step(
        requests.map((own, at) => request(at, 0, 0, own)),
        { rate: load + 1, from_s: 1, to_s: 11, ...rest },
      ),
    );
  const verdicts = new Set();
  fc.assert(
    fc.property(
      fc.array(anyStep, { maxLength: 3 }),
      fc.constantFrom({}, { ttft: 300 }, { tpot: 50, e2e: 5000 }),
      (steps, slo) => {
        const load = published({ steps, plan: { ...PLAN, arrivals: 'constant', attainment: 0.6, slo } });
        for (const { verdict } of load.analysis.steps) verdicts.add(verdict);
        if (load.analysis.capacity.rate) verdicts.add('a capacity');
        expect(loadFigureProblems(load)).toEqual([]);
      },
    ),
    { numRuns: 150 },
  );
  expect([...verdicts].sort()).toEqual(['a capacity', 'invalid', 'lab_limited', 'met', 'missed', 'saturated']);
});

test('answers in one piece that nobody counted earn no capacity under an objective for the time per token', () => {
  const whole = { chunks: 1, completion_tokens: null, stream: 'uncounted' };
  const steps = record.steps.map((own) => ({ ...own, requests: own.requests.map((sent) => ({ ...sent, ...whole })) }));
  const load = published({ plan: { ...PLAN, slo: { tpot: 10 } }, steps });
  expect(load.analysis.capacity).toMatchObject({ rate: null, met: 0 });
  expect(load.analysis.findings.map(({ code }) => code)).toContain('tpot_unknown');
  expect(loadProblems(load)).toEqual([]);
});
