import { RELEASED_WORKLOADS } from '../../lab/record/released-workloads.ts';
import { outcome, request, trial } from '../support/records.ts';
import { digest, publish } from './compare/results.ts';

const MIB = 2 ** 20;
const FILES = { Q8_0: ['a', 138], Q4_K_M: ['c', 101], Q4_0: ['b', 88] };
const STEADY = [1, 1.01, 0.99, 1.02, 0.98, 1];

let published = 0;

/** Seals one run of the standard suite. Its repetitions are the given rates times `noise`. */
export function suiteRun(
  parent,
  {
    runtime = 'native',
    quant = 'Q8_0',
    depth = 0,
    decode,
    prefill = 1000,
    rssMib = 200,
    noise = STEADY,
    edit = (_) => {},
  },
) {
  const prompt_tokens = depth + 512;
  const trials = noise.map((factor, index) => {
    const prompt_eval_ms = (1000 * prompt_tokens) / (prefill * factor);
    const [ttft_ms, decode_ms] = [prompt_eval_ms + 5, 127_000 / (decode * factor)];
    const counts = { prompt_tokens, completion_tokens: 128, chunks: 128, fixed_length: 128, done_reason: 'length' };
    const requests = [request({ ...counts, prompt_eval_ms, ttft_ms, decode_ms })];
    return trial(index, {
      outcomes: [outcome({ task_id: 'story', checked: false, requests })],
      samples: { rss: [rssMib * MIB] },
    });
  });
  const [letter, sizeMib] = FILES[quant];
  const { version, digest: definition_sha256 } = RELEASED_WORKLOADS.find(({ id }) => id === 'standard');
  return publish(parent, `run-${String(published++).padStart(4, '0')}`, trials, {
    runtime,
    edit(made) {
      Object.assign(made.workload, { id: 'standard', version, definition_sha256, bundled: true });
      Object.assign(made.config, { depth, context: depth + 768, max_output_tokens: 128 });
      Object.assign(made.identity.model, { quantization: quant, digest: digest(letter), size_bytes: sizeMib * MIB });
      edit(made);
    },
  });
}

/** Two quantisations on two runtimes at two depths. The engine is the faster, and 4 bits are faster than 8. */
export async function benchOfFour(parent) {
  const rates = [
    ['Q8_0', 'native', 200, 2400, 190],
    ['Q8_0', 'llama-server', 100, 600, 260],
    ['Q4_0', 'native', 300, 2400, 140],
    ['Q4_0', 'llama-server', 120, 1000, 280],
  ];
  for (const [quant, runtime, decode, prefill, rssMib] of rates) {
    await suiteRun(parent, { quant, runtime, decode, prefill, rssMib });
    await suiteRun(parent, {
      quant,
      runtime,
      depth: 4096,
      decode: decode * 0.6,
      prefill: prefill / 2,
      rssMib: rssMib + 100,
    });
  }
  return parent;
}

/** The rows as `compare` has them beside a measurement of quality, with these divergences by quantisation. */
export function withQuality(rows, divergences) {
  const shared = {
    is_reference: false,
    reference: { digest: digest('f'), label: 'Tiny F16' },
    text: 'corpus',
    tokens: 16_384,
    source: 'quality',
  };
  return rows.map((row) => {
    const mean = divergences[row.quantization];
    return {
      ...row,
      quality: {
        ...shared,
        kl: { mean, low: mean * 0.9, high: mean * 1.1, p99: mean * 5 },
        same_top: 1 - mean,
        perplexity: 10,
      },
    };
  });
}
