// The engine against llama.cpp, through `aiglab experiment`. See docs/engine.md. Exits 1 if a target is missed.
// Usage: node test/bench/engine/run.js --llama-bench PATH --llama-quantize PATH --work DIR
//          [--shape S]... [--quant Q]... [--test prefill|decode|depth|bandwidth|drafting|window|patterns]...
//          [--threads N] [--pairs N] [--isa NAME] [--flash-attention 0|1]
import { mkdir, readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { bandwidthProgram, experiment, modelFile } from './experiments.js';
import { checkPatterns, scriptOf } from './scripts.js';

const list = (...all) => ({ type: 'string', multiple: true, default: all });
const { values: options } = parseArgs({
  options: {
    'llama-bench': { type: 'string', default: 'llama-bench' },
    'llama-quantize': { type: 'string', default: 'llama-quantize' },
    work: { type: 'string', default: 'runs/engine-bench' },
    shape: list('smollm2-135m', 'qwen2.5-0.5b', 'qwen3.5-0.8b'),
    quant: list('Q8_0', 'Q4_0', 'Q4_K_M'),
    test: list('prefill', 'decode', 'depth', 'bandwidth', 'drafting', 'window', 'patterns'),
    threads: { type: 'string', default: '2' },
    pairs: { type: 'string', default: '6' },
    isa: { type: 'string' },
    'flash-attention': { type: 'string' },
  },
});
options.work = resolve(options.work);
if (options['llama-bench'].includes('/')) options['llama-bench'] = resolve(options['llama-bench']);
await mkdir(options.work, { recursive: true });

const [PREFILL, DECODE] = ['prefill_tokens_per_s', 'decode_tokens_per_s'];
const RACES = {
  prefill: { metric: PREFILL, target: 1.5, prompt: 512, steps: 0, peer: ['-p', '512', '-n', '0'] },
  decode: { metric: DECODE, target: 1.3, prompt: 1, steps: 128, peer: ['-p', '0', '-n', '128'] },
  depth: { metric: DECODE, target: 1.8, prompt: 2048, steps: 128, peer: ['-p', '0', '-n', '128', '-d', '2048'] },
};

const lengths = ({ prompt, steps }) => ({ prompt_tokens: prompt, max_output_tokens: steps + 1 });
const ours = ({ prompt, steps }) => ({
  command: [
    ...['{engine}', '--model', '{model}', '--threads', options.threads, '--n-prompt', prompt, '--n-gen', steps + 1],
    ...(options.isa ? ['--isa', options.isa] : []),
  ],
});

/** A target is met only if the whole interval meets it. */
function report(label, effect, target, meets = (ratio) => ratio >= target) {
  const { baseline_median: before, variant_median: after, unit, ratio, interval } = effect;
  const verdict = !meets(ratio) ? 'MISSED' : interval?.every(meets) ? 'met   ' : 'unsure';
  const range = interval?.map((end) => end.toFixed(2)).join(' to ') ?? 'no interval';
  const medians = `${Math.round(after)} against ${Math.round(before)} ${unit}`;
  console.log(`${verdict} ${label}: ${medians}, ratio ${ratio.toFixed(2)} (${range}), target ${target}`);
  if (!meets(ratio)) process.exitCode = 1;
}

/** Flash attention helps the peer in some tests and harms it in others, so a pilot run picks unless the user has. */
async function fastestPeer(model, race) {
  const command = [options['llama-bench'], '-m', model, '-t', options.threads, ...race.peer, '-o', 'json'];
  async function pilot() {
    const { stdout } = await execa(command[0], [...command.slice(1), '-r', '3', '-fa', '0,1']);
    const [off, on] = JSON.parse(stdout).map(({ samples_ts }) => Math.max(...samples_ts));
    return on > off ? '1' : '0';
  }
  return [...command, '-r', '1', '-fa', options['flash-attention'] ?? (await pilot())];
}

async function againstPeer(label, model, test, target = RACES[test].target) {
  const race = RACES[test];
  const command = await fastestPeer(model, race);
  const { comparisons, descriptions } = await experiment(options, {
    ...{ id: test, task: lengths(race), runtime: 'command', model, metric: race.metric, warmups: 0 },
    variants: { 'llama.cpp': { command }, aiglab: ours(race) },
  });
  report(`${label} ${test} (-fa ${command.at(-1)})`, comparisons[0], target);
  const memory = descriptions.find(({ metric }) => metric === 'peak_rss_bytes');
  if (test === 'depth') report(`${label} peak RSS`, memory, 1, (ratio) => ratio <= 1);
}

async function againstMemory(label, model) {
  // The output matrix of both shapes is their embedding table, so every tensor is read for every token.
  const { stdout } = await execa(options['llama-bench'], ['-m', model, '-p', '0', '-n', '1', '-r', '1', '-o', 'json']);
  const bytes = JSON.parse(stdout)[0].model_size;
  const command = [await bandwidthProgram(options), bytes, options.threads, RACES.decode.steps];
  const { comparisons } = await experiment(options, {
    ...{ id: 'bandwidth', task: lengths(RACES.decode), runtime: 'command', model, metric: DECODE, warmups: 0 },
    variants: { reading: { command }, aiglab: ours(RACES.decode) },
  });
  report(`${label} share of ${((comparisons[0].baseline_median * bytes) / 1e9).toFixed(0)} GB/s`, comparisons[0], 0.7);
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
async function windowCost(label, model) {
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
  report(`${label} window of 3`, cost, 1.5, (value) => value <= 1.5);
}

const DENSE_TESTS = { prefill: againstPeer, decode: againstPeer, depth: againstPeer, bandwidth: againstMemory };
const againstHybridPeer = (label, model, test) => againstPeer(label, model, test, 1.2);
const HYBRID_TESTS = { prefill: againstHybridPeer, decode: againstHybridPeer, window: windowCost };

for (const shape of options.shape) {
  const tests = shape.startsWith('qwen3.5') ? HYBRID_TESTS : DENSE_TESTS;
  for (const quant of options.quant) {
    for (const test of options.test.filter((name) => name in tests))
      await tests[test](`${shape} ${quant}`, await modelFile(options, shape, quant), test);
  }
}
if (options.test.includes('patterns')) await checkPatterns(options, await modelFile(options, 'hybrid-tiny', 'Q4_K_M'));
if (options.test.includes('drafting')) for (const quant of ['Q8_0', 'Q4_0']) await drafting(quant);
