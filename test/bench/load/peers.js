// The same prompts at the same rate from each tool in turn, to one real llama-server on the other core (Linux).
// Usage: GUIDELLM=PROGRAM AIPERF=PROGRAM node test/bench/load/peers.js LLAMA_SERVER [ROUNDS]
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { resolveModel } from '../../../dist/models/resolve.js';
import { addressToServe } from '../../../dist/runtimes/launch/process.js';
import { runTool, TOOLS } from './tools.js';

const [program, rounds = 2] = process.argv.slice(2);
const { path } = await resolveModel('HuggingFaceTB/SmolLM2-135M-Instruct');
const { origin: url, port } = await addressToServe();
const own = [
  '-m',
  path,
  '--alias',
  'smol',
  '--port',
  port,
  '-t',
  '1',
  '-np',
  '4',
  '-c',
  '1024',

  '--cache-ram',
  '0',
];
const server = execa('taskset', ['-c', '0', program, '--host', '127.0.0.1', ...own], {
  stdio: 'ignore',
  reject: false,
});
try {
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok && server.exitCode === null) await setTimeout(100);
  const rows = [];
  for (let round = 1; round <= Number(rounds); round++) {
    for (const tool of round % 2 ? TOOLS : TOOLS.toReversed()) {
      const seen = await runTool(tool, { url, model: 'smol', rate: 1, seconds: 15, tokens: 24 });
      const pair = (name) => `${seen[name].p50.toFixed(1)}, ${seen[name].p90.toFixed(1)}`;
      rows.push({
        round,
        tool: tool.name,
        'ttft p50, p90': pair('ttft'),
        'tpot p50, p90': pair('tpot'),
        'e2e p50, p90': pair('e2e'),
      });
    }
  }
  console.table(rows);
} finally {
  server.kill();
}
