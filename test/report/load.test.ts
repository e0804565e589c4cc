import { parse } from 'csv-parse/sync';
import { beforeAll, expect, test } from 'vitest';
import { analyseLoad } from '../../lab/analysis/load/analyse.ts';
import { seededRandom } from '../../lab/base/random.ts';
import { comparisonView } from '../../lab/cli/views/comparison.ts';
import { runLoadTest } from '../../lab/load/run.ts';
import type { LoadRecord } from '../../lab/record/generated/load.ts';
import { compare } from '../../lab/report/compare/compare.ts';
import { headlinesOf } from '../../lab/report/headlines/headlines.ts';
import { renderReport } from '../../lab/report/page/page.ts';
import { simulatedStep } from '../support/queue-simulation.js';
import { scratchFolder } from '../support/scratch.ts';
import { scriptedRuntime } from '../support/scripted-runtime.ts';
import { workspace } from '../support/workspace.ts';

let base: LoadRecord;
beforeAll(async () => {
  const settings = { runtime: 'native', model: 'a.gguf', rate: 10, duration: 0.1 };
  base = (await runLoadTest('quick', settings, { out: scratchFolder(), openRuntime: scriptedRuntime() })).load.record;
});

/** A search of a queue that serves ten requests a second in each slot. */
function searched(id: string, slots: number, rates: number[], { ttft = 300, name = 'Scripted' } = {}) {
  const size = { warmupSeconds: 1, leastSeconds: 1, leastSessions: 300 };
  const record = {
    ...base,
    run_id: `${base.run_id}-${id}`,
    identity: {
      ...base.identity,
      runtime: { ...base.identity.runtime, id, slots },
      model: { ...base.identity.model, name },
    },
    plan: { ...base.plan, loads: null, slo: { ttft } },
    steps: rates.map((rate) => simulatedStep(rate, { slots, serviceSeconds: () => 0.1 }, size, seededRandom(1))),
  };
  return { schema: 'aiglab.load/1', record, analysis: analyseLoad(record) };
}

function compared(tests: object[], options = {}) {
  const { path } = workspace(Object.fromEntries(tests.map((own, at) => [`${at}.json`, own])));
  return compare(
    tests.map((_, at) => path(`${at}.json`)),
    options,
  );
}

const two = () => [searched('ollama', 1, [2, 4, 14]), searched('vllm', 4, [10, 20, 60])];

test('each runtime is one curve, with the objective, in the terminal and on the page', async () => {
  const comparison = await compared([...two(), two()[0]]);
  expect(comparison.load_tests).toMatchObject([
    { label: 'ollama', capacity: { rate: 4 } },
    { label: 'vllm', capacity: { rate: 20 } },
  ]);
  expect(comparison.duplicates).toHaveLength(1);
  const text = comparisonView(comparison, 'table');
  expect(text).toMatch(/^vllm has the highest capacity\n/);
  expect(text).toMatch(/^ +300 \|-{20}/m);
  expect(text).toMatch(/a ollama, b vllm, --- objective/);
  expect(text).toMatch(/^ +60 +300 .* saturated$/m);
  const [, chart] = /First token against throughput <span>p95.*?<svg(.*?)<\/svg>/s.exec(renderReport(comparison));
  expect(/aria-label="line".*?<\/g>/s.exec(chart)[0].match(/<path/g)).toHaveLength(2);
  expect(chart).toContain('>objective<');
});

test('a lead within the brackets is no lead, and tests with other objectives stand apart', async () => {
  const close = await compared([searched('ollama', 1, [4, 14]), searched('vllm', 2, [10, 30])]);
  expect(headlinesOf(close)[0].claim).toBe('No capacity is clearly the highest');
  const apart = await compared([searched('ollama', 1, [4, 14]), searched('vllm', 4, [20, 60], { ttft: 900 })]);
  expect(headlinesOf(apart).map(({ claim }) => claim)).toEqual(['ollama serves 4 req/s', 'vllm serves 20 req/s']);
});

test('a filter applies, CSV has every step, and a name stays text', async () => {
  const name = '=<img src=x>';
  const comparison = await compared([searched('vllm', 4, [10, 60], { name }), two()[0]], { filter: ['runtime=vllm'] });
  expect(parse(comparisonView(comparison, 'csv'), { columns: true })).toMatchObject([
    { model: `'${name}`, rate: '10', verdict: 'met', requests: '300' },
    { rate: '60', verdict: 'saturated' },
  ]);
  expect(renderReport(comparison)).not.toContain('<img');
  expect(comparisonView(comparison, 'markdown')).toContain('\\<img');
});
