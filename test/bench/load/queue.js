// The lab on the real clock, against a scripted M/D/8 queue in another process. Usage: node test/bench/load/queue.js
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { load } from '../../../dist/library/index.js';
import { fixedServiceWaits, highest } from '../../support/queue-simulation.js';

const QUEUE = { slots: 8, prefillMs: 60, tokenMs: 10 };
const [TOKENS, RATE, TTFT_MS] = [5, 60, 160];
const serviceSeconds = (QUEUE.prefillMs + (TOKENS - 1) * QUEUE.tokenMs) / 1000;
const ttftAt = (rate, share) =>
  QUEUE.prefillMs + 1000 * fixedServiceWaits(rate, QUEUE.slots, serviceSeconds).sort()[share * 1e6];

const server = execa(process.execPath, [
  fileURLToPath(new URL('../../support/queue-server.js', import.meta.url)),
  JSON.stringify(QUEUE),
]);
const out = mkdtempSync(join(tmpdir(), 'aiglab-load-'));
try {
  const url = String((await once(server.stdout, 'data'))[0]).trim();
  const run = (settings) =>
    load('quick', { runtime: 'openai', url, max_output_tokens: TOKENS, slo: { ttft: TTFT_MS }, ...settings }, { out });
  const [step] = (await run({ rate: RATE, duration: 60 })).steps;
  const rate = (await run({ search: 'rate', duration: 3 })).capacity.rate;
  const concurrency = (await run({ search: 'concurrency', duration: 1, slo: { e2e: 310 } })).capacity.concurrency;
  const rows = [
    ...[50, 90, 95, 99].map((percent) => [
      `first token p${percent} at ${RATE} a second`,
      ttftAt(RATE, percent / 100),
      step.ttft_ms[`p${percent}`],
    ]),
    ['time per token p50', QUEUE.tokenMs, step.tpot_ms.p50],
    ['capacity, a second', highest((own) => ttftAt(own, 0.95) <= TTFT_MS, QUEUE.slots / serviceSeconds), rate],
    // With one more, some requests wait for three others.
    ['capacity, at once', 3 * QUEUE.slots, concurrency],
  ];
  console.table(
    rows.map(([figure, theory, measured]) => ({
      figure,
      theory: Number(theory.toPrecision(3)),
      measured: Number(measured?.toPrecision(3)),
      error: `${(100 * (measured / theory - 1)).toFixed(1)}%`,
    })),
  );
} finally {
  server.stdin.end();
  rmSync(out, { recursive: true });
}
