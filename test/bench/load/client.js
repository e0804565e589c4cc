// The cost and the accuracy of each tool as a client of 1,000 open streams at 20 tokens a second, on one core (Linux).
// Usage: GUIDELLM=PROGRAM AIPERF=PROGRAM taskset -c 0 node test/bench/load/client.js
import { setTimeout } from 'node:timers/promises';
import { queueServer } from '../../support/queue-server.js';
import { usageOf } from '../calibration/observe.js';
import { runTool, TOOLS } from './tools.js';

const [RATE, TOKENS, TOKEN_MS] = [100, 200, 50];
/** The load has begun with this request. Ten seconds later 1,000 should be open, and CPU time is taken from then on. */
const [BEGUN, WAITS_MS] = [20, [10_300, 7000]];

const rows = [];
for (const tool of TOOLS) {
  let [received, open] = [0, 0];
  function intercept(_, response) {
    [received, open] = [received + 1, open + 1];
    response.on('close', () => open--);
  }
  const server = await queueServer({ slots: 4096, prefillMs: TOKEN_MS, tokenMs: TOKEN_MS, intercept, logs: false });
  async function watch(pid) {
    const marks = [];
    for (const deadline = performance.now() + 120_000; received < BEGUN && performance.now() < deadline; )
      await setTimeout(10);
    for (const ms of WAITS_MS) {
      await setTimeout(ms);
      marks.push({ open, received, ...(await usageOf(pid)) });
    }
    const [first, last] = marks;
    const seconds = (last.at - first.at) / 1000;
    return {
      cpu: (last.cpuSeconds - first.cpuSeconds) / seconds,
      bytes: last.bytes,
      open: last.open,
      sent: (last.received - first.received) / seconds,
    };
  }
  const setup = { url: server.url, model: 'queue', rate: RATE, seconds: 20, tokens: TOKENS };
  const seen = await runTool(tool, setup, watch).finally(server.close);
  rows.push({
    tool: tool.name,
    'open streams': seen.open,
    'sent a second': seen.sent.toFixed(1),
    'late p99, ms': seen.late?.p99.toFixed(1) ?? '',
    'first token error p50, p99, ms': ['p50', 'p99'].map((name) => (seen.ttft[name] - TOKEN_MS).toFixed(1)).join(', '),
    'rate error p50, p99': ['p50', 'p99']
      .map((name) => `${(100 * (TOKEN_MS / seen.tpot[name] - 1)).toFixed(2)}%`)
      .join(', '),
    'CPU, of one core': `${(100 * seen.cpu).toFixed(0)}%`,
    'RSS, MB': Math.round(seen.bytes / 1e6),
  });
  console.error(rows.at(-1));
}
console.table(rows);
