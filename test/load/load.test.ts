// Whole load tests on the real clock. A busy machine may make any time longer, so only lower bounds and counts are asserted.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../lab/base/random.ts';
import { load, verify } from '../../lab/library/index.ts';
import { arrivalsAt, openLoop } from '../../lab/load/open-loop.ts';
import { planLoad } from '../../lab/load/plan.ts';
import { runStep } from '../../lab/load/step.ts';
import { withLockedHost } from '../../lab/measure/locked-host.ts';
import { aiglab } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { textUnder } from '../support/scripted-server.ts';
import { loadTest, queue, shortWorkload } from './support.ts';

const SIZE = { warmupSeconds: 1, leastSeconds: 10, leastSessions: 1 };

describe('a schedule', () => {
  test('of constant arrivals is evenly spaced through warm-up, window and cool-down', () => {
    expect(arrivalsAt(1, 'constant', { ...SIZE, leastSeconds: 3 }, Math.random)).toEqual({
      from: 1,
      to: 4,
      times: [0, 1, 2, 3, 4],
    });
  });

  test('of Poisson arrivals follows its seed, holds the rate exactly, and has exponential gaps', () => {
    const { from, to, times } = arrivalsAt(500, 'poisson', SIZE, seededRandom(1));
    expect(arrivalsAt(500, 'poisson', SIZE, seededRandom(1)).times).toEqual(times);
    expect(times.filter((time) => time >= from && time < to)).toHaveLength(5000);
    const gaps = times.slice(1).map((time, at) => (time - times[at]) * 500);
    for (const gap of [0.5, 1, 3])
      expect(gaps.filter((own) => own > gap).length / gaps.length).toBeCloseTo(Math.exp(-gap), 1.5);
  });
});

test('an open loop does not wait for a slow server, whose queue shows in the latencies', async () => {
  const server = await queue({ slots: 1, prefillMs: 19 });
  const {
    steps,
    status,
    load: test,
    out,
  } = await loadTest(server, { rate: 120, arrivals: 'constant', slo: { ttft: 30 } });
  // The last of 48 requests is due after 0.39 s, and 47 of 25 ms each are served before it.
  expect(steps[0].ttft_ms.p99).toBeGreaterThan(750);
  expect(steps[0]).toMatchObject({ rate: 120, concurrency: null, requests: 24, failed: 0, attainment: 0 });
  expect(steps[0].requests_per_s).toBeLessThan(50);
  expect(status).toBe('completed');
  expect(server.log).toHaveLength(test.record.steps[0].requests.length + 2);
  expect(new Set(server.log.map(({ body }) => body.messages[0].content)).size).toBe(server.log.length);
  expect(await verify([out], { source: join(out, 'runs') })).toMatchObject({
    ok: true,
    results: [{ kind: 'load', source: { status: 'passed' } }, { kind: 'run' }],
  });
});

test('a lab that falls behind still sends every request, counts the delay, and says that it was the limit', async () => {
  let hasBlocked = false;
  function onProgress({ midstream }) {
    if (!midstream || hasBlocked) return;
    hasBlocked = true;
    for (const until = performance.now() + 300; performance.now() < until; );
  }
  const { steps, findings } = await loadTest(
    await queue(),
    { rate: 100, arrivals: 'constant', duration: 0.25 },
    { onProgress },
  );
  expect(steps[0]).toMatchObject({ requests: 25, failed: 0, verdict: 'lab_limited' });
  expect(steps[0].ttft_ms.p90).toBeGreaterThan(200);
  expect(findings.map(({ code }) => code)).toContain('lab_late');
});

test('a fixed concurrency starts staggered, and never has more open', async () => {
  const { steps, load: test } = await loadTest(await queue({ slots: 1 }), { concurrency: 3 });
  const { requests } = test.record.steps[0];
  const starts = [0, 1, 2].map((lane) => requests.find((own) => own.lane === lane).due_s);
  expect(starts[0]).toBe(0);
  expect(starts[2]).toBeCloseTo(2 * starts[1], 5);
  expect(starts[1]).toBeGreaterThan(0.003);
  expect(steps[0].mean_open_requests).toBeLessThanOrEqual(3);
  expect(steps[0].mean_open_requests).toBeGreaterThan(2);
  // Each request waits for the two before it, of 11 ms each.
  expect(steps[0].e2e_ms.p50).toBeGreaterThan(22);
});

test('failures under load are misses and a result, and their words stay private', async () => {
  const intercept = (number, response) => number % 4 === 3 && response.writeHead(500).end('a secret in an error');
  const workload = shortWorkload([{ prompt: 'A secret in a prompt.' }]);
  const result = await loadTest(await queue({ intercept }), { rate: 100, arrivals: 'constant' }, { workload });
  expect(result).toMatchObject({ status: 'completed', errors: [expect.stringContaining('secret')] });
  expect(result.steps[0]).toMatchObject({ requests: 20, failed: 5, attainment: 0.75, ttft_ms: { n: 15 } });
  expect(textUnder(result.folder)).not.toMatch(/secret|127\.0\.0\.1/);
});

test('a server that answers nothing was not tested, and a search of it ends soon', async () => {
  const server = await queue({ intercept: (_, response) => response.writeHead(503).end() });
  const { status, capacity, steps } = await loadTest(server, {
    search: 'rate',
    slo: { ttft: 1000 },
    arrivals: 'constant',
  });
  expect(status).toBe('requests_failed');
  expect(capacity).toMatchObject({ rate: null, statement: expect.stringContaining('not shown at any load') });
  expect(steps.length).toBeLessThan(6);
});

describe('a step by itself', () => {
  async function stepOn(server, overrides) {
    const plan = await planLoad(shortWorkload(), { runtime: 'openai', url: server.url, rate: 1 });
    const [cell, repetition] = [plan.cells[0], plan.slots[0]];
    const schedule = arrivalsAt(
      100,
      'constant',
      { warmupSeconds: 0.02, leastSeconds: 0.1, leastSessions: 1 },
      Math.random,
    );
    const traffic = openLoop(schedule, 0.02, () => cell.tasks[0]);
    return withLockedHost(plan, {}, async (locked) => {
      const runtime = await locked.switcher.use(cell, repetition);
      const setup = { cell, repetition, runtime, nonce: '', name: '', load: { rate: 100, concurrency: null }, traffic };
      return (await runStep({ ...setup, budget: 1000, patienceSeconds: 0.2, ...overrides }, locked)).step;
    });
  }

  test('gives up requests that never end, and keeps them on record', async () => {
    const { requests } = await stepOn(await queue({ intercept: () => true }), {});
    expect(requests).toHaveLength(14);
    for (const own of requests) expect(own).toMatchObject({ failure: 'unfinished', ttft_ms: null });
    expect(requests[0].e2e_ms).toBeGreaterThan(300);
  });

  test('stops at the limit of requests', async () => {
    const { requests, stopped } = await stepOn(await queue(), { budget: 5, patienceSeconds: 5 });
    expect(stopped).toBe('requests');
    expect(requests.map(({ failure }) => failure)).toEqual(Array(5).fill(null));
  });
});

test('an interrupted test keeps its finished steps, and resumes with the next', async () => {
  const [server, workload, controller] = [await queue(), shortWorkload(), new AbortController()];
  const onProgress = ({ step }) => step.startsWith('Step 2') && controller.abort();
  const settings = { rate: [20, 40] };
  const first = await loadTest(server, settings, { workload, signal: controller.signal, onProgress });
  expect(first).toMatchObject({ status: 'interrupted', steps: [{ rate: 20 }] });
  const second = await loadTest(server, settings, { workload, out: first.out, resume: true });
  expect(second).toMatchObject({ status: 'completed', steps: [first.steps[0], { rate: 40 }] });
  expect((await verify([first.out])).ok).toBe(true);
  await expect(loadTest(server, settings, { workload, out: first.out, resume: true })).rejects.toThrow(/is complete/);
});

test('a runtime that is lost ends the test, whose step is invalid', async () => {
  const server = await queue({ intercept: (number) => number === 6 && !server.close() });
  const { status, steps, out } = await loadTest(server, { rate: [50, 60] });
  expect({ status, steps }).toMatchObject({ status: 'runtime_lost', steps: [{ verdict: 'invalid' }] });
  expect((await verify([out])).ok).toBe(true);
});

test('sessions share their system prompt, grow, pause, and are reported turn by turn', async () => {
  const follow_ups = [{ prompt: 'And then?', insert_tokens: 200, pause_s: 0.05 }];
  const workload = shortWorkload([{ prompt: 'Begin.', follow_ups }], { shared_prefix_tokens: 400 });
  const { steps, load: test } = await loadTest(
    await queue({ caches: true }),
    { rate: 50, arrivals: 'constant' },
    { workload },
  );
  const [first, second] = steps[0].turns;
  expect(first.requests).toBe(10);
  // The server counts words. All of a first turn is cached but its opening and its prompt, and all that again in the second.
  expect(first.cached_share).toBeCloseTo(1 - 2 / first.prompt_tokens, 9);
  expect(second.cached_share).toBeCloseTo(first.prompt_tokens / second.prompt_tokens, 9);
  expect(second.prompt_tokens - first.prompt_tokens).toBeGreaterThan(150);
  const [asked, followed] = test.record.steps[0].requests;
  expect(followed.due_s - asked.due_s - asked.e2e_ms / 1000).toBeGreaterThan(0.0499);
});

test('a meter gives each step its power, and the energy of a token', async () => {
  const power_meter = `"${process.execPath}" -e "setInterval(() => console.log(120), 10)"`;
  const { steps, out } = await loadTest(await queue(), { rate: 20, duration: 0.6, power_meter });
  expect(steps[0].power_scope).toBe('wall');
  expect(steps[0].mean_power_w).toBeCloseTo(120, 6);
  expect(steps[0].energy_j_per_token).toBeCloseTo(120 / steps[0].output_tokens_per_s, 6);
  expect((await verify([out])).ok).toBe(true);
});

test.each([
  [{}, /No load is given/],
  [{ rate: 1, search: 'rate' }, /--rate and --search exclude each other/],
  [{ rate: 0 }, /--rate must be/],
  [{ rate: 1e6 }, /--rate must be/],
  [{ rate: 1000, duration: 3600 }, /limit for one test/],
  [{ concurrency: 1.5 }, /--concurrency must be a whole number/],
  [{ concurrency: 1, arrivals: 'constant' }, /--arrivals has no effect/],
  [{ search: 'rate' }, /needs an objective/],
  [{ rate: 1, slo: { itl: 5 } }, /--slo itl is not a known key/],
  [{ rate: 1, attainment: 0.95 }, /--attainment must be/],
  [{ rate: 1, repetitions: 3 }, /--repetitions has no effect/],
  [{ rate: 1, slots: 3 }, /--slots has no effect/],
  [{ rate: 1, prompt_tokens: '900-300' }, /ends before it begins/],
  [{ rate: 1, runtime: 'command', url: undefined, command: ['true'] }, /a process for each request/],
])('%j is refused before anything is sent', async (settings, message) => {
  const out = scratchFolder();
  const given = { runtime: 'openai', url: 'http://127.0.0.1:9', ...settings };
  await expect(load('quick', given, { out })).rejects.toThrow(message);
  expect(readdirSync(out)).toEqual([]);
});

test('the command searches, exits 0, and extracts the same result again', async () => {
  const [{ url }, cwd] = [await queue({ slots: 1, prefillMs: 40, tokenMs: 1 }), scratchFolder()];
  const flags = ['--search', 'concurrency', '--slo', 'ttft=30', '--duration', '0.1', '--json'];
  const { exitCode, stdout } = await aiglab(['load', shortWorkload(), '--runtime', 'openai', '--url', url, ...flags], {
    cwd,
  });
  const { capacity, steps, run_dir } = JSON.parse(stdout);
  expect(exitCode).toBe(0);
  expect(capacity.concurrency).toBe(null);
  expect(steps[0]).toMatchObject({ rate: null, concurrency: 1, failed: 0, attainment: 0, goodput_per_s: 0 });
  const again = await aiglab(['extract', run_dir], { cwd });
  expect(again.stdout).toMatch(/^Objective: a first token within 30 ms for 95% of requests$/m);
  expect(again.stdout).toMatch(/^Capacity +queue on openai was not shown at any load/m);
});
