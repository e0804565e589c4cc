// The engine against llama.cpp and its forks, through `aiglab experiment`. See docs/benchmarks.md. Exits 1 if a target is
// missed. llama-batched-bench must lie beside each llama-bench, and llama-imatrix beside llama-quantize.
// Usage: node test/bench/engine/run.js [--llama-bench PATH]... --llama-quantize PATH --work DIR [--shape S]... [--quant Q]...
//          [--test prefill|decode|depth|together|bandwidth|drafting|window|patterns]... [--threads N] [--pairs N] [--isa NAME]
import { mkdir, readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { readGguf } from '../../../dist/models/gguf/read.js';
import { bandwidthProgram, experiment, modelFile } from './experiments.js';
import { peerAt, pilots } from './peers.js';
import { checkPatterns, scriptOf } from './scripts.js';

const list = (...all) => ({ type: 'string', multiple: true, default: all });
const { values: options } = parseArgs({
  options: {
    'llama-bench': list('llama-bench'),
    'llama-quantize': { type: 'string', default: 'llama-quantize' },
    work: { type: 'string', default: 'runs/engine-bench' },
    shape: list('llama-8b-slice', 'smollm2-135m', 'qwen2.5-0.5b', 'qwen3.5-0.8b'),
    quant: { type: 'string', multiple: true },
    test: list('prefill', 'decode', 'depth', 'together', 'bandwidth', 'drafting', 'window', 'patterns'),
    threads: { type: 'string', default: '2' },
    pairs: { type: 'string', default: '6' },
    isa: { type: 'string' },
  },
});
options.work = resolve(options.work);
const peers = await Promise.all(
  options['llama-bench'].map((path) => peerAt(path.includes('/') ? resolve(path) : path)),
);
await mkdir(options.work, { recursive: true });

const [PREFILL, DECODE] = ['prefill_tokens_per_s', 'decode_tokens_per_s'];
const RACES = {
  prefill: { metric: PREFILL, prompt: 512, steps: 0 },
  decode: { metric: DECODE, prompt: 1, steps: 64 },
  together: { metric: DECODE, prompt: 16, steps: 32, requests: 8 },
};

const lengths = ({ prompt, steps, requests = 1 }) => ({
  prompt_tokens: prompt,
  max_output_tokens: requests * steps + 1,
});

function ours({ prompt, steps, requests }) {
  const isa = options.isa ? [options.isa] : [];
  if (requests) {
    const together = [process.execPath, fileURLToPath(new URL('together.js', import.meta.url))];
    return { command: [...together, '{engine}', '{model}', options.threads, requests, prompt, steps, ...isa] };
  }
  const sizes = ['--threads', options.threads, '--n-prompt', prompt, '--n-gen', steps + 1];
  return { command: ['{engine}', '--model', '{model}', ...sizes, ...isa.flatMap((name) => ['--isa', name])] };
}

/** A target is met only if the whole interval meets it. */
function report(label, effect, target, meets = (ratio) => ratio >= target) {
  const { baseline_median: before, variant_median: after, unit, ratio, interval } = effect;
  const verdict = !meets(ratio) ? 'MISSED' : interval?.every(meets) ? 'met   ' : 'unsure';
  const range = interval?.map((end) => end.toFixed(2)).join(' to ') ?? 'no interval';
  const medians = `${after.toFixed(1)} against ${before.toFixed(1)} ${unit}`;
  console.log(`${verdict} ${label}: ${medians}, ratio ${ratio.toFixed(2)} (${range}), target ${target}`);
  if (!meets(ratio)) process.exitCode = 1;
}

/** An A/B with each peer that could be the best. We are judged by the one that leaves us the lowest ratio. */
async function againstPeers(label, model, id, race, target) {
  const results = [];
  const tried = await pilots(peers, { model, threads: options.threads }, race);
  for (const { name, command } of tried.filter(({ contends }) => contends)) {
    const { comparisons, descriptions } = await experiment(options, {
      ...{ id, task: lengths(race), runtime: 'command', model, metric: race.metric, warmups: 0 },
      variants: { peer: { command }, aiglab: ours(race) },
    });
    const memory = descriptions.find(({ metric }) => metric === 'peak_rss_bytes');
    results.push({ name, effect: comparisons[0], memory });
  }
  const [best, ...others] = results.toSorted((a, b) => a.effect.ratio - b.effect.ratio);
  // A target is not met while the interval against any peer reaches below it.
  const ends = (end) => results.map(({ effect }) => effect.interval?.[end] ?? Number.NaN);
  const interval = [0, 1].map((end) => Math.min(...ends(end)));
  report(
    `${label} ${id} (${best.name})`,
    { ...best.effect, interval: interval.some(Number.isNaN) ? null : interval },
    target,
  );
  for (const { name, effect } of others) console.log(`       ratio ${effect.ratio.toFixed(2)} against ${name}`);
  for (const { name, share } of tried.filter(({ contends }) => !contends))
    console.log(`       not raced: ${name}, whose pilot reached ${share.toFixed(2)} of the best peer's`);
  if (id === 'decode') console.log(`       peak RSS ${best.memory.ratio.toFixed(2)} of that peer's`);
}

async function againstMemory(label, model, target) {
  // Every tensor is read for every token, but for an embedding table that is not also the output matrix.
  const { tensors } = await readGguf(model);
  const isTied = !tensors.some(({ name }) => name === 'output.weight');
  const read = tensors.filter(({ name }) => isTied || name !== 'token_embd.weight');
  const bytes = read.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
  const command = [await bandwidthProgram(options), bytes, options.threads, RACES.decode.steps];
  const { comparisons } = await experiment(options, {
    ...{ id: 'bandwidth', task: lengths(RACES.decode), runtime: 'command', model, metric: DECODE, warmups: 0 },
    variants: { reading: { command }, aiglab: ours(RACES.decode) },
  });
  report(
    `${label} share of ${((comparisons[0].baseline_median * bytes) / 1e9).toFixed(0)} GB/s`,
    comparisons[0],
    target,
  );
}

async function drafting(quant) {
  const passage = await readFile(new URL('../../real/engine/passage.txt', import.meta.url), 'utf8');
  const prompt = `Repeat the following text exactly, word for word.\n\n${passage.split('\n\n', 2).join('\n\n')}`;
  const { comparisons, outputs } = await experiment(options, {
    ...{ id: 'drafting', task: { prompt, max_output_tokens: 160 }, runtime: 'native', metric: DECODE },
    ...{ model: 'HuggingFaceTB/SmolLM2-135M-Instruct', quant, threads: Number(options.threads) },
    variants: { plain: { spec: 1 }, drafting: { spec: 8, suffix_draft: 3 } },
  });
  if (!outputs[0].identical) throw new Error('Drafting changed the output.');
  report(`SmolLM2-135M-Instruct ${quant} drafting`, comparisons[0], 1.5);
}

/** Every draft is accepted, which is the dearest case for a recurrent state. A round then yields three tokens. */
async function windowCost(label, model, target) {
  const race = { prompt: 16, steps: 96 };
  const plain = ours(race);
  const script = await scriptOf(options, model, race);
  const { comparisons, outputs, cells } = await experiment(options, {
    ...{ id: 'window', task: lengths(race), runtime: 'command', model, metric: DECODE, warmups: 0 },
    variants: {
      one: plain,
      three: { command: [...plain.command, '--spec', 3, '--drafter', 'suffix', '--draft-file', script] },
    },
  });
  if (!outputs[0].identical) throw new Error('Drafting changed the output.');
  if (cells[1].figures.cases[0].medians.tokens_per_round !== 3) throw new Error('A draft was rejected.');
  const [{ baseline_median: one, variant_median: three, ratio, interval }] = comparisons;
  const times = { baseline_median: 1000 / one, variant_median: 3000 / three, unit: 'ms a round' };
  const cost = { ...times, ratio: 3 / ratio, interval: interval?.map((end) => 3 / end).reverse() };
  report(`${label} window of 3`, cost, target, (value) => value <= target);
}

const LOW_BIT = ['IQ2_XS', 'IQ3_S', 'MXFP4'];
const SMALL_QUANTS = ['Q8_0', 'Q4_0', 'Q4_K_M'];

/** The tests that apply to a model, each with its target. */
function targetsOf(shape, quant) {
  if (shape.startsWith('qwen3.5')) return { prefill: 1.2, decode: 1.2, window: 1.5 };
  if (shape !== 'llama-8b-slice') return { prefill: 1.5, decode: 1.3, depth: 1.8, bandwidth: 0.7 };
  if (LOW_BIT.includes(quant)) return { prefill: 1.3, decode: 1.3 };
  return { prefill: options.isa === 'avx2' ? 1.3 : 2, decode: 1.25, depth: 1.5, together: 1.5, bandwidth: 0.9 };
}

for (const shape of options.shape) {
  const isSlice = shape === 'llama-8b-slice';
  const races = { ...RACES, depth: { ...RACES.decode, prompt: isSlice ? 8192 : 2048 } };
  for (const quant of options.quant ?? [...SMALL_QUANTS, ...(isSlice ? ['IQ4_XS', ...LOW_BIT] : [])]) {
    const targets = targetsOf(shape, quant);
    for (const test of options.test.filter((name) => name in targets)) {
      const [label, model] = [`${shape} ${quant}`, await modelFile(options, shape, quant)];
      if (test in races) await againstPeers(label, model, test, races[test], targets[test]);
      else await { bandwidth: againstMemory, window: windowCost }[test](label, model, targets[test]);
    }
  }
}
if (options.test.includes('patterns')) await checkPatterns(options, await modelFile(options, 'hybrid-tiny', 'Q4_K_M'));
if (options.test.includes('drafting')) for (const quant of ['Q8_0', 'Q4_0']) await drafting(quant);
