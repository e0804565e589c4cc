// The runs of the calibration: which file is served, how, and with which prompts.
import { homedir } from 'node:os';
import { join } from 'node:path';

const TOOLS = process.env.AIGLAB_CI_TOOLS ?? join(homedir(), '.cache', 'aiglab-ci');
export const program = (runtime, name) => join(TOOLS, runtime, 'bin', name);

export const MODELS = {
  '135M': 'HuggingFaceTB/SmolLM2-135M-Instruct',
  '360M': 'HuggingFaceTB/SmolLM2-360M-Instruct',
};
export const QUANTS = ['F16', 'Q8_0', 'Q6_K', 'Q5_K_M', 'Q4_K_M', 'Q4_0'];
/** The 8-bit and 4-bit files come up most. Its length shares no factor with the number of honest variations. */
const SERVED = ['Q8_0', 'Q4_K_M', 'Q4_0', 'F16', 'Q8_0', 'Q5_K_M', 'Q4_K_M', 'Q8_0', 'Q6_K'];

const llama = (flags, settings, build = 'llama1') => ({
  runtime: 'llama-server',
  launch: true,
  command: [program(build, 'llama-server'), ...flags.split(' ')],
  ...settings,
});
const ollama = (env, settings) => ({
  runtime: 'ollama',
  launch: true,
  command: [program('ollama', 'ollama')],
  env,
  ...settings,
});

const HONEST = {
  'llama-server': llama('-fa off'),
  'llama-server, 8-bit KV cache': llama('-fa on -ctk q8_0 -ctv q8_0'),
  'llama-server, 4 lanes': llama('-fa off', { concurrency: 4 }),
  Ollama: ollama({ OLLAMA_FLASH_ATTENTION: '0' }),
  'engine, drafting': { runtime: 'native', spec: 4 },
  'llama-server, flash attention': llama('-fa on'),
  'llama-server, cache hits': llama('-fa on', { sharesPrefix: true }),
  'Ollama, 8-bit KV cache': ollama({ OLLAMA_FLASH_ATTENTION: '1', OLLAMA_KV_CACHE_TYPE: 'q8_0' }),
  'llama-server, drafting': llama('--spec-type ngram-simple --spec-ngram-simple-size-n 2 --spec-ngram-simple-size-m 4'),
  'llama-server, 4 lanes, 8-bit KV cache': llama('-fa on -ctk q8_0 -ctv q8_0', { concurrency: 4 }),
  'engine, 4 lanes, cache hits': { runtime: 'native', concurrency: 4, sharesPrefix: true },
  'Ollama, 4 lanes': ollama({ OLLAMA_FLASH_ATTENTION: '1' }, { concurrency: 4 }),
  'llama-server, 2 threads, batches of 16': llama('-ub 16 --no-repack --poll 0', {
    threads: 2,
    env: { OMP_WAIT_POLICY: 'passive' },
  }),
};

/** The right weights, served in a way that changes the tokens. The audit is not told, as with a remote endpoint. */
const UNTOLD = {
  'a repetition penalty of 1.1': llama('-fa off', { repeat_penalty: 1.1, concurrency: 4 }),
  'a 4-bit KV cache': llama('-fa on -ctk q4_0 -ctv q4_0', { concurrency: 4 }),
  'a temperature of 0.3': llama('-fa off', { temperature: 0.3, concurrency: 4 }),
};

/** Rounding errors add up over a long context. These runs are slow, and so few. */
const DEEP = {
  'llama-server, 8-bit KV cache, deep': llama('-fa on -ctk q8_0 -ctv q8_0', { depth: 3000, context: 4096 }),
  'llama-server, flash attention, deep': llama('-fa on', { depth: 3000, context: 4096 }),
};

function casesOf(kind, variations, model, length) {
  const names = Object.keys(variations);
  return Array.from({ length }, (_, at) => {
    const variation = names[at % names.length];
    const quant = SERVED[at % SERVED.length];
    const id = `${model}-${kind}-${at}`;
    return { id, kind, at, model, quant, variation, settings: variations[variation] };
  });
}

export const CASES = [
  ...casesOf('honest', HONEST, '135M', 70),
  ...casesOf('deep', DEEP, '135M', 2),
  ...casesOf('untold', UNTOLD, '135M', 6),
  ...casesOf('honest', HONEST, '360M', 30),
  ...casesOf('untold', UNTOLD, '360M', 3),
];

// conda-forge's build is too slow for more than one run.
Object.assign(CASES[0], { variation: 'llama-server, an older build', settings: llama('-fa off', {}, 'llama') });

const isFourBit = (quant) => quant.startsWith('Q4');

/** What a run is audited as: its own file, a swap between 8 and 4 bits, and in turn each other file and the other model. */
export function claimsOf({ kind, at, model, quant }) {
  if (kind !== 'honest') return [{ model, quant }];
  const swaps = isFourBit(quant) ? ['Q8_0'] : quant === 'Q8_0' ? [at % 3 === 0 ? 'Q4_0' : 'Q4_K_M'] : [];
  const others = [
    ...QUANTS.filter((own) => own !== quant && !swaps.includes(own)).map((own) => ({ model, quant: own })),
    { model: Object.keys(MODELS).find((own) => own !== model), quant },
  ];
  const round = Math.floor(at / SERVED.length);
  const other = round < others.length ? [others[(round + (at % SERVED.length)) % others.length]] : [];
  return [...[quant, ...swaps].map((own) => ({ model, quant: own })), ...other];
}
