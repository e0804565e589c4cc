// `aiglab quality` against llama-perplexity on the same tokens, interleaved. See docs/benchmarks.md. Exits 1 if a target is missed.
// Usage: node test/bench/quality.js --llama-perplexity PATH [--model ORG/REPO] [--quant Q]... [--text FILE]
//          [--chunks N] [--rounds N] [--threads N] [--flash-attention on|off]
import { mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { median } from 'simple-statistics';
import { resolveModel } from '../../dist/models/resolve.js';
import { bundledText } from '../../dist/quality/text.js';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const CONTEXT = 512;
const TARGETS = { kl: 0.05, time: 0.5 };

const { values: options } = parseArgs({
  options: {
    'llama-perplexity': { type: 'string', default: 'llama-perplexity' },
    model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-135M-Instruct' },
    quant: { type: 'string', multiple: true, default: ['Q8_0', 'Q4_K_M', 'Q4_0'] },
    text: { type: 'string' },
    chunks: { type: 'string', default: '8' },
    rounds: { type: 'string', default: '3' },
    threads: { type: 'string', default: '2' },
    'flash-attention': { type: 'string', default: 'on' },
  },
});
const work = await mkdtemp(join(tmpdir(), 'aiglab-bench-'));
const [text, logits] = [options.text ?? join(work, 'text.txt'), join(work, 'logits')];
if (!options.text) {
  const { documents } = await bundledText();
  await writeFile(text, documents.flatMap((document) => document.text ?? []).join('\n\n'));
}
const paths = [];
for (const quant of ['F16', ...options.quant]) paths.push((await resolveModel(options.model, { quant })).path);
const [reference, ...models] = paths;

async function ours() {
  const tokens = Number(options.chunks) * (CONTEXT / 2 - 1);
  const flags = ['--text', text, '--context', CONTEXT, '--tokens', tokens, '--threads', options.threads, '--out', work];
  const args = [CLI, 'quality', ...models, '--reference', reference, ...flags, '--json'].map(String);
  const { stdout, durationMs } = await execa(process.execPath, args);
  const figures = JSON.parse(stdout).results.map((own) => ({ ...own, ...own.kl }));
  return { seconds: durationMs / 1000, figures };
}

async function peer() {
  const flags = ['-c', CONTEXT, '--chunks', options.chunks, '-t', options.threads, '-fa', options['flash-attention']];
  let seconds = 0;
  async function run(model, ...own) {
    const args = ['-m', model, '-f', text, '--no-warmup', ...flags, '--kl-divergence-base', logits, ...own];
    const { all, durationMs } = await execa(options['llama-perplexity'], args.map(String), { all: true });
    seconds += durationMs / 1000;
    return all;
  }
  await run(reference);
  const figures = [];
  for (const model of models) {
    const output = await run(model, '--kl-divergence');
    if (!/Same top p:.*%/.test(output)) throw new Error('llama-perplexity lost the end of its report. Run it again.');
    const after = (label) => Number(new RegExp(`${label} *: *([\\d.]+)`).exec(output)[1]);
    figures.push({
      mean: after('Mean +KLD'),
      p99: after('99.0% +KLD'),
      same_top: after('Same top p') / 100,
      perplexity: after('Mean PPL\\(Q\\)'),
    });
  }
  return { seconds, figures };
}

function report(isMet, line) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${line}`);
  if (!isMet) process.exitCode = 1;
}

try {
  // The first use builds the engine and hashes the files, which is no part of scoring.
  await execa(process.execPath, [CLI, 'quality', ...models, '--reference', reference, '--tokens', '32', '--out', work]);
  const rounds = [];
  for (let round = 0; round < Number(options.rounds); round++)
    rounds.push(round % 2 ? { theirs: await peer(), own: await ours() } : { own: await ours(), theirs: await peer() });
  for (const [at, quant] of options.quant.entries()) {
    const [own, theirs] = [rounds[0].own.figures[at], rounds[0].theirs.figures[at]];
    const both = (key) => `${own[key]?.toPrecision(4)} and ${theirs[key].toPrecision(4)}`;
    const error = own.mean / theirs.mean - 1;
    const others = `p99 ${both('p99')}, same top ${both('same_top')}, perplexity ${both('perplexity')}`;
    report(Math.abs(error) <= TARGETS.kl, `${quant}: KL ${both('mean')} (${(100 * error).toFixed(1)}%), ${others}`);
  }
  const ratios = rounds.map(({ own, theirs }) => own.seconds / theirs.seconds);
  const [own, theirs] = ['own', 'theirs'].map((side) => median(rounds.map((round) => round[side].seconds)).toFixed(1));
  const each = ratios.map((ratio) => ratio.toFixed(2)).join(', ');
  report(
    median(ratios) <= TARGETS.time,
    `time: ${own} s and ${theirs} s, ${median(ratios).toFixed(2)} of it (${each})`,
  );
  console.log(`llama-perplexity kept ${((await stat(logits)).size / 2 ** 20).toFixed(0)} MiB of the reference.`);
} finally {
  await rm(work, { recursive: true });
}
