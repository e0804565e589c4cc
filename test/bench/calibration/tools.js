// How each tool is pointed at the scripted server, and where it reports its figures for each request.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** The peers need a tokenizer. This one knows the scripted server's few words, so that nothing is downloaded. */
export function writeTokenizer(folder) {
  const words = '[UNK] the ferry leaves at noon and comes back dusk .'.split(' ');
  const model = {
    type: 'WordLevel',
    unk_token: '[UNK]',
    vocab: Object.fromEntries(words.map((word, id) => [word, id])),
  };
  writeFileSync(
    join(folder, 'tokenizer.json'),
    JSON.stringify({ version: '1.0', added_tokens: [], pre_tokenizer: { type: 'Whitespace' }, model }),
  );
  writeFileSync(join(folder, 'tokenizer_config.json'), '{"tokenizer_class": "PreTrainedTokenizerFast"}');
  return folder;
}

export const aiglab = {
  name: 'aiglab',
  command({ url, pid, folder, requests, tokens, lanes = 1 }) {
    const workload = join(folder, 'calibration.yaml');
    const tasks = Array.from({ length: requests }, (_, at) => ({
      id: `ferry-${at}`,
      prompt: 'When does the ferry leave?',
    }));
    writeFileSync(workload, JSON.stringify({ id: 'calibration', version: '1.0.0', tasks }));
    const flags = {
      runtime: 'openai',
      url,
      // The scripted server opens no weights, so the lab samples it only when told to.
      pid,
      out: folder,
      warmups: 0,
      repetitions: 1,
      concurrency: lanes,
      'max-output-tokens': tokens,
    };
    return [
      process.execPath,
      CLI,
      'run',
      workload,
      ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]),
    ];
  },
  read(folder) {
    const [run] = readdirSync(join(folder, 'extracts')).filter((name) => !name.startsWith('.'));
    const { trials } = readJson(folder, 'extracts', run, 'detail.json').record;
    if (trials.some(({ samples }) => samples.rss.samples.length === 0)) throw new Error('The server was not sampled.');
    return trials
      .flatMap(({ outcomes }) =>
        outcomes.toSorted((a, b) => a.started_s - b.started_s).flatMap(({ requests }) => requests),
      )
      .map(({ ttft_ms, last_token_ms, completion_tokens }) => ({
        firstTokenMs: ttft_ms,
        rate: ((completion_tokens - 1) * 1000) / (last_token_ms - ttft_ms),
      }));
  },
};

export const peersIn = (bin) => [
  {
    name: 'llama-benchy',
    command: ({ url, folder, requests, tokens }) => [
      join(bin, 'llama-benchy'),
      ...[
        '--base-url',
        `${url}/v1`,
        '--model',
        'scripted',
        '--tokenizer',
        writeTokenizer(folder),
        '--book-url',
        `${url}/book`,
      ],
      ...[
        '--pp',
        '32',
        '--tg',
        String(tokens),
        '--runs',
        String(requests),
        '--no-warmup',
        '--skip-coherence',
        '--no-adapt-prompt',
      ],
      ...['--format', 'json', '--save-result', join(folder, 'result.json')],
    ],
    read(folder) {
      const [{ e2e_ttft, tg_throughput }] = readJson(folder, 'result.json').benchmarks;
      return e2e_ttft.values.map((firstTokenMs, at) => ({ firstTokenMs, rate: tg_throughput.values[at] }));
    },
  },
  {
    name: 'guidellm',
    command: ({ url, folder, requests, tokens }) => {
      const rows = Array.from({ length: requests }, () =>
        JSON.stringify({ prompt: 'when the ferry leaves', output_tokens_count: tokens }),
      );
      writeFileSync(join(folder, 'data.jsonl'), rows.join('\n'));
      return [
        join(bin, 'guidellm'),
        ...['run', '--backend', `kind=openai_http,target=${url},model=scripted`, '--profile', 'kind=synchronous'],
        ...[
          '--tokenizer',
          `kind=huggingface_auto,model=${writeTokenizer(folder)}`,
          '--data',
          `kind=json_file,path=${join(folder, 'data.jsonl')}`,
        ],
        ...[
          '--constraint',
          `kind=max_requests,count=${requests}`,
          '--output',
          `kind=json,path=${join(folder, 'result.json')}`,
          '--disable-progress',
        ],
      ];
    },
    read: (folder) =>
      readJson(folder, 'result.json')
        .benchmarks[0].requests.successful.toSorted((a, b) => a.request_start_time - b.request_start_time)
        .map((request) => ({
          firstTokenMs: request.time_to_first_token_ms,
          rate: 1000 / request.inter_token_latency_ms,
        })),
  },
];
