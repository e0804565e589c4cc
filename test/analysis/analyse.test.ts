import { describe, expect, test } from 'vitest';
import { analyse } from '../../lab/analysis/analyse.ts';
import { outcome, record, request, trial, trialAt } from '../support/records.ts';

const STEADY = [100, 101, 99, 100, 101, 99];
const runAt = (rates, changes = {}) => rates.map((rate, index) => trialAt(index, rate, changes[index]));
const BUSY = { checks: { no_contention_during_run: 'busy_process' } };
const FAILED = { outcomes: [outcome({ requests: [request({ failure: 'timeout' })] }), outcome({ task_id: 'other' })] };
const REFUSED = { outcomes: [outcome({ requests: [request({ failure: 'request_refused' })] })] };
const codesOf = (trials, edit?) => analyse(record(trials, edit)).findings.map(({ code }) => code);

describe('exclusions', () => {
  test('an outlier is flagged and still counts, and a warm-up counts nowhere', () => {
    const { metrics, exclusions } = analyse(record([trialAt(-1, 20), ...runAt([100, 101, 99, 100, 50])]));
    expect(metrics.decode_tokens_per_s.values.map(({ outlier }) => outlier)).toEqual([
      false,
      false,
      false,
      false,
      true,
    ]);
    expect(metrics.decode_tokens_per_s.included).toMatchObject({ n: 5, min: 50 });
    expect(exclusions).toEqual([]);
  });

  test('each has its cause, and none touches the success rate', () => {
    const trials = runAt(STEADY, { 0: REFUSED, 2: { checks: { no_reload_during_run: 'reloaded' } }, 5: BUSY });
    const { exclusions, metrics } = analyse(record(trials));
    expect(exclusions).toEqual([
      { repetition: 0, cause: 'failed_request' },
      { repetition: 2, cause: 'reload' },
      { repetition: 5, cause: 'contention' },
    ]);
    expect([metrics.decode_tokens_per_s.all.n, metrics.decode_tokens_per_s.included.n]).toEqual([5, 3]);
    expect(metrics.success_rate.included).toMatchObject({ n: 6, min: 0 });
  });

  test('a failed request leaves the rates of the others, and is no wrong answer', () => {
    const { exclusions, metrics, accuracy } = analyse(record([trial(0, FAILED)]));
    expect([exclusions, metrics.decode_tokens_per_s.included.median]).toEqual([[], 100]);
    expect(accuracy).toMatchObject({ tasks: 1, right: 1, unanswered_tasks: 1 });
    expect(analyse(record([trial(0, REFUSED)])).accuracy).toBeNull();
  });

  test('a repetition that ran on two server processes gives the rate of each, and none of both', () => {
    const later = outcome({ task_id: 'other', restarts: 1, requests: [request({ decode_ms: 2000 })] });
    const { metrics, findings } = analyse(record([trial(0, { outcomes: [outcome(), later] })]));
    expect(metrics.decode_tokens_per_s.included.median).toBeNull();
    expect(findings.at(-1).message).toContain('100 tokens/s over 1 task, then 50 tokens/s over 1 task');
  });

  test('an excluded repetition is in no interval', () => {
    const { metrics } = analyse(record(runAt([50, 100, 80, 125], [BUSY])));
    expect(metrics.decode_tokens_per_s.interval).toEqual({ low: 80, high: 125, coverage: 0.75 });
  });

  test('contention excludes only if three clean repetitions remain', () => {
    expect(analyse(record(runAt(STEADY, [BUSY, BUSY, BUSY]))).exclusions).toHaveLength(3);
    expect(analyse(record(runAt(STEADY, [BUSY, BUSY, BUSY, REFUSED]))).exclusions).toEqual([
      { repetition: 3, cause: 'failed_request' },
    ]);
  });
});

describe('checks', () => {
  test('one failure fails the run, one unknown keeps it from passing, and nothing measured passes nothing', () => {
    const { checks } = analyse(
      record(
        runAt(STEADY, [
          { checks: { artifact_hash: 'probe_failed', model_resident: 'probe_failed' } },
          { checks: { artifact_hash: 'weights_changed' } },
        ]),
      ),
    );
    expect([checks.artifact_hash.ok, checks.model_resident.ok, checks.effective_context.ok]).toEqual([
      false,
      null,
      true,
    ]);
    expect(checks.manifest_digest).toMatchObject({ ok: null, applies: false });
    expect(Object.values(analyse(record([trialAt(-1, 100)])).checks).map(({ ok }) => ok)).toEqual(Array(8).fill(null));
  });
});

describe('confidence', () => {
  const power = (value, reason?) => (run) =>
    Object.assign(run.host, { power_source: { value, method: 'test', reason } });
  const linuxDesktop = (run) => {
    Object.assign(run.host.os, { system: 'Linux' });
    Object.assign(run.host, { battery: undefined, power_source: { value: null, method: 'test', reason: 'none' } });
  };
  const pressure = (value) => (run) => Object.assign(run.host.memory.pressure_level, { value });

  test.each([
    ['high', '6 included measured repetitions', runAt(STEADY)],
    ['high', 'no battery', runAt(STEADY), linuxDesktop],
    ['medium', '5 included measured repetitions', runAt(STEADY.slice(1))],
    ['medium', '3 included measured repetitions', runAt(STEADY.slice(3))],
    ['medium', 'decode cv 5.5%', runAt([105, 95, 95, 105, 105, 95])],
    ['medium', 'decode speed drifts by -7.5%', runAt([100, 98.5, 97, 95.5, 94, 92.5])],
    [
      'medium',
      'check model_resident could not be made',
      runAt(STEADY, [{ checks: { model_resident: 'not_reported' } }]),
    ],
    ['medium', 'memory pressure level 2 (warn)', runAt(STEADY), pressure(2)],
    ['medium', 'memory pressure is unknown', runAt(STEADY), pressure(null)],
    ['medium', 'on Battery Power', runAt(STEADY), power('Battery Power')],
    ['medium', 'power source is unknown', runAt(STEADY), power(null, 'pmset printed nothing')],
    [
      'medium',
      'memory pressure rose or mains power was lost during the run',
      runAt(STEADY, { 4: { samples: { power: 'Battery Power' } } }),
    ],
    ['low', '2 included measured repetitions', runAt([100, 100])],
    ['low', 'decode cv 11.0%', runAt([110, 90, 90, 110, 110, 90])],
    ['low', '1 request failed', runAt([...STEADY, 100], [FAILED])],
    ['low', 'check no_contention_during_run failed', runAt([...STEADY, 100], [BUSY])],
  ])('is %s with %s', (level, reason, trials, edit) => {
    const { confidence } = analyse(record(trials, edit));
    expect(confidence.level).toBe(level);
    expect(confidence.reasons).toContain(reason);
  });

  test('lists all that earns a high level, and of a lower one only what holds it down', () => {
    const reasonsOf = (trials) => analyse(record(trials)).confidence.reasons;
    expect(reasonsOf(runAt(STEADY))).toContain('every identity check that applies passed');
    expect(reasonsOf(runAt([100]))).toEqual(['1 included measured repetition', 'decode cv is unknown']);
    expect(reasonsOf(runAt(STEADY, [BUSY]))).toContain('5 included measured repetitions');
  });
});

describe('accuracy', () => {
  const answers = (...right) => ({
    outcomes: right.map((is, at) => outcome({ task_id: `t${at}`, failure_category: is ? null : 'checker_failure' })),
  });

  test('counts tasks, so that 10 of 15 attempts are 2 of 3', () => {
    const { accuracy } = analyse(record([0, 1, 2, 3, 4].map((index) => trial(index, answers(false, true, true)))));
    expect(accuracy).toMatchObject({
      tasks: 3,
      rate: 2 / 3,
      right: 2,
      low: expect.closeTo(0.2077, 4),
      high: expect.closeTo(0.9385, 4),
      unsteady_tasks: 0,
    });
  });

  test('gives a task that is sometimes right its share, and a task without a checker none', () => {
    expect(analyse(record([trial(0, answers(true)), trial(1, answers(false))])).accuracy).toMatchObject({
      right: 0.5,
      unsteady_tasks: 1,
    });
    expect(analyse(record([trial(0, { outcomes: [outcome({ checked: false })] })])).accuracy).toBeNull();
  });
});

test('cases are summarised apart', () => {
  const of = (name, decode_ms) => outcome({ task_id: name, case: name, requests: [request({ decode_ms })] });
  const { cases } = analyse(record([trial(0, { outcomes: [of('short', 1000), of('long', 4000)] })]));
  expect(cases.map((own) => [own.case, own.metrics.decode_tokens_per_s.included.median])).toEqual([
    ['short', 100],
    ['long', 25],
  ]);
});

test.each([
  [[null, null], []],
  [['same', 'same'], []],
  [
    ['named', null],
    ['named', 't1'],
  ],
])('tasks of the cases %j are summarised as %j, without the metrics of a whole repetition', (names, expected) => {
  const outcomes = names.map((name, at) => outcome({ task_id: `t${at}`, case: name }));
  const { cases } = analyse(record([trial(0, { outcomes })]));
  expect(cases.map((own) => [own.case, own.metrics.ttft_ms.included.n, own.metrics.peak_rss_bytes])).toEqual(
    expected.map((name) => [name, 1, undefined]),
  );
});

test('a metric without a value is unavailable, with its own reason', () => {
  const reasonOf = (trials) => analyse(record(trials)).metrics.draft_acceptance.reason;
  expect(reasonOf([trial(0)])).toBe('the runtime reported no drafts');
  expect(reasonOf([trial(-1)])).toBe('no measured repetition finished');
});

describe('findings', () => {
  const withRequest = (changes) => [trial(0, { outcomes: [outcome({ requests: [request(changes)] })] })];

  test('a clean run has none', () => expect(codesOf(runAt(STEADY))).toEqual([]));

  test('memory that grows with every repetition drifts', () => {
    const trials = [680, 715, 750, 787, 822].map((bytes, index) => trial(index, { samples: { footprint: [bytes] } }));
    expect(analyse(record(trials)).findings).toEqual([
      {
        code: 'drift',
        parameters: {
          metric: 'peak_phys_footprint_bytes',
          per_step: expect.closeTo(0.049, 3),
          change: expect.closeTo(0.209, 2),
        },
        message: expect.stringContaining('Peak footprint drifts by +4.9%'),
      },
    ]);
  });

  test.each([
    [['clocks_disagree'], withRequest({ last_token_ms: 1110 })],
    [[], withRequest({ last_token_ms: 1190 })],
    [['stream_clock', 'rough_stream_rate'], withRequest({ decode_ms: null, completion_tokens: 20, chunks: 20 })],
    [['figures_set_aside'], withRequest({ load_ms: null, set_aside: { load_ms: 9e9 } })],
    [['cached_prompts'], withRequest({ prompt_cached_tokens: 99 })],
    [['length_not_fixed'], withRequest({ fixed_length: 128 })],
    [['swapping'], [trial(0, { samples: { swap: 2 ** 24 } })]],
    [['incomplete'], runAt([100]), (run) => Object.assign(run, { ending: 'interrupted' })],
    [['synthetic_weights'], runAt([100]), (run) => Object.assign(run.identity.model, { synthetic: true })],
  ])('%j', (codes, trials, edit) => expect(codesOf(trials, edit)).toEqual(codes));
});

test('sentences count repetitions from 1, as progress does, and parameters from 0', () => {
  const { findings } = analyse(record(runAt([100, 101, 99, 100, 101, 50], { 0: BUSY })));
  expect(findings.filter(({ code }) => code === 'excluded' || code === 'outliers')).toMatchObject([
    { parameters: { repetitions: [0] }, message: 'Excluded for contention: repetition 1.' },
    { parameters: { repetitions: [5] }, message: 'Decode is far from its median in repetition 6, which still counts.' },
  ]);
});
