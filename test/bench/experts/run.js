// Expert streaming against its targets, through `aiglab experiment`, on Linux. See docs/benchmarks.md. Exits 1 on a miss.
// Usage: node test/bench/experts/run.js --model MOE-4GB.gguf --llama-bench PATH [--cgroup DIR] [--work DIR]
//          [--test resident|arena|limit]... [--threads N] [--pairs N]
import { existsSync } from 'node:fs';
import { mkdir, rmdir, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { experiment } from '../engine/experiments.js';

const { values: options } = parseArgs({
  options: {
    model: { type: 'string', default: 'moe-4gb.gguf' },
    'llama-bench': { type: 'string', default: 'llama-bench' },
    cgroup: { type: 'string', default: '/sys/fs/cgroup' },
    work: { type: 'string', default: 'runs/experts-bench' },
    test: { type: 'string', multiple: true, default: ['resident', 'arena', 'limit'] },
    threads: { type: 'string', default: '2' },
    pairs: { type: 'string', default: '4' },
  },
});
options.work = resolve(options.work);
if (options['llama-bench'].includes('/')) options['llama-bench'] = resolve(options['llama-bench']);
await mkdir(options.work, { recursive: true });

const model = resolve(options.model);
const { size } = await stat(model);
const mebibytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`;
const described = ({ descriptions }, id) => descriptions.find(({ metric }) => metric === id);

function race(id, { prompt, steps, peerFlags, prefix = [] }) {
  const peer = [options['llama-bench'], '-m', '{model}', '-t', options.threads, '-p', prompt, '-n', steps];
  const ours = ['{engine}', '--model', '{model}', '--threads', options.threads, '--n-prompt', prompt || 1];
  return experiment(options, {
    ...{
      id,
      runtime: 'command',
      model,
      warmups: 0,
      task: { prompt_tokens: prompt || 1, max_output_tokens: steps + 1 },
    },
    variants: {
      'llama.cpp': { command: [...prefix, ...peer, '-r', 1, '--no-warmup', '-o', 'json', ...peerFlags] },
      aiglab: { command: [...prefix, ...ours, '--n-gen', steps + 1] },
    },
  });
}

function judge(isMet, text) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${text}`);
  if (!isMet) process.exitCode = 1;
}

function rates({ baseline_median: before, variant_median: after, ratio, interval }) {
  const range = interval?.map((end) => end.toFixed(2)).join(' to ') ?? 'no interval';
  return `${after.toFixed(1)} against ${before.toFixed(1)} tokens/s, ratio ${ratio.toFixed(2)} (${range})`;
}

const report = (label, effect, target) => judge(effect.ratio >= target, `${label}: ${rates(effect)}, target ${target}`);
const reportBytes = (label, bytes, most) =>
  judge(bytes < most, `${label}: ${mebibytes(bytes)}, target below ${mebibytes(most)}`);

const TESTS = {
  // The peer loads its weights before its clock starts, as we do. It decodes from an empty context, and we do not.
  async resident() {
    const result = await race('resident', { prompt: 256, steps: 32, peerFlags: ['--load-mode', 'none'] });
    report('resident prefill', described(result, 'prefill_tokens_per_s'), 1.2);
    report('resident decode', result.comparisons[0], 1.2);
  },

  async arena() {
    // The lab reads a file once to hash it, and remembers the digest.
    await execa('node', [
      fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url)),
      'model',
      'inspect',
      model,
    ]);
    await execa('dd', [`if=${model}`, 'iflag=nocache', 'count=0']);
    const result = await experiment(options, {
      ...{ id: 'arena', runtime: 'native', model, threads: Number(options.threads), arena_mb: 512, warmups: 0 },
      task: { prompt: 'A', max_output_tokens: 17 },
      variants: { 'on-demand': { prefetch: 0 }, 'read-ahead': {} },
    });
    const ours = (id) => described(result, id).variant_median;
    reportBytes('peak RSS', ours('peak_rss_bytes'), 0.3 * size);
    const { stdout: cached } = await execa('fincore', ['--bytes', '--noheadings', '--output', 'RES', model]);
    reportBytes('left in the page cache', Number(cached), 0.05 * size);
    console.log(`       read-ahead against none: ${rates(result.comparisons[0])}`);

    const started = performance.now();
    await execa('dd', [`if=${model}`, 'of=/dev/null', 'iflag=direct', 'bs=64M']);
    const disk = size / (performance.now() - started) / 1e6;
    const rate = ((ours('expert_read_bytes') / 16) * result.comparisons[0].variant_median) / 1e9;
    console.log(
      `       decode hits ${ours('expert_hit_share').toFixed(2)}, reads ${rate.toFixed(2)} GB/s; dd reads ${disk.toFixed(2)} GB/s`,
    );
  },

  // The engine sizes its own arena. Repacked weights would not fit, so the peer must use its mapping.
  async limit() {
    const cgroup = join(options.cgroup, `aiglab-bench-${process.pid}`);
    await mkdir(cgroup);
    try {
      const limit = ['memory.max', 'memory.limit_in_bytes'].map((name) => join(cgroup, name)).find(existsSync);
      if (!limit) throw new Error(`${options.cgroup} has no memory controller. Name a cgroup that has with --cgroup.`);
      await writeFile(limit, String(Math.round(size / 4)));
      const prefix = [fileURLToPath(new URL('limited.sh', import.meta.url)), cgroup, '{model}'];
      const peerFlags = ['--load-mode', 'mmap', '--repack', 0];
      const { comparisons } = await race('limit', { prompt: 0, steps: 16, peerFlags, prefix });
      report(`decode within ${mebibytes(size / 4)}`, comparisons[0], 2);
    } finally {
      await rmdir(cgroup);
    }
  },
};

for (const test of options.test) await TESTS[test]();
