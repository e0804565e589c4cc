// How each tool sends the same prompts at a constant rate, and where it reports its percentiles.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { prose } from '../../../dist/workloads/filler/prose.js';
import { CLI, writeTokenizer } from '../calibration/tools.js';

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const flags = (values) =>
  Object.entries(values).flatMap(([name, value]) => (value === true ? `--${name}` : [`--${name}`, String(value)]));

function writeRows({ folder, rate, seconds }, rowOf) {
  const rows = Array.from({ length: Math.ceil(rate * seconds * 1.2) }, (_, at) => rowOf(prose(`load ${at}`, 200)));
  writeFileSync(join(folder, 'data.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));
  return join(folder, 'data.jsonl');
}

const aiglab = {
  name: 'aiglab',
  command({ url, model, folder, rate, seconds, tokens }) {
    // Warm, so that no opening lengthens the prompts. None is sent twice to a real server, so only the template is cached.
    const tasks = Array.from({ length: 100 }, (_, at) => ({
      id: `task-${at}`,
      prompt: prose(`load ${at}`, 200),
      fixed_length: true,
    }));
    const workload = { id: 'load', version: '1.0.0', cache: 'warm', max_output_tokens: tokens, tasks };
    writeFileSync(join(folder, 'load.yaml'), JSON.stringify(workload));
    const own = {
      runtime: 'openai',
      url,
      model,
      rate,
      arrivals: 'constant',
      duration: seconds,
    };
    return [process.execPath, CLI, 'load', 'load.yaml', ...flags(own)];
  },
  read(folder) {
    const [run] = readdirSync(join(folder, 'extracts')).filter((name) => !name.startsWith('.'));
    const [step] = readJson(folder, 'extracts', run, 'load.json').analysis.steps;
    return { ttft: step.ttft_ms, tpot: step.tpot_ms, e2e: step.e2e_ms, late: step.late_ms };
  },
};

const peers = {
  guidellm: {
    command(setup, program) {
      const { url, model, folder, rate, seconds, tokens } = setup;
      const data = writeRows(setup, (prompt) => ({ prompt, output_tokens_count: tokens }));
      const own = {
        backend: `kind=openai_http,target=${url},model=${model}`,
        profile: `kind=constant,rate=${rate},max_concurrency=4096`,
        tokenizer: `kind=huggingface_auto,model=${writeTokenizer(folder)}`,
        data: `kind=json_file,path=${data}`,
        constraint: `kind=max_duration,seconds=${seconds}`,
        output: `kind=json,path=${join(folder, 'result.json')}`,
        'disable-progress': true,
      };
      return [program, 'run', ...flags(own)];
    },
    read(folder) {
      const { metrics } = readJson(folder, 'result.json').benchmarks[0];
      const of = (name, factor = 1) =>
        Object.fromEntries(
          Object.entries(metrics[name].successful.percentiles).map(([key, value]) => [key, value * factor]),
        );
      // Its own time per output token includes the first token.
      return {
        ttft: of('time_to_first_token_ms'),
        tpot: of('inter_token_latency_ms'),
        e2e: of('request_latency', 1000),
      };
    },
  },
  aiperf: {
    command(setup, program) {
      const { url, model, folder, rate, seconds, tokens } = setup;
      const own = {
        ...{ model, url, 'endpoint-type': 'chat', streaming: true, tokenizer: writeTokenizer(folder) },
        ...{
          'input-file': writeRows(setup, (text) => ({ text, output_length: tokens })),
          'custom-dataset-type': 'single_turn',
        },
        ...{ 'request-rate': rate, 'arrival-pattern': 'constant', 'benchmark-duration': seconds },
        ...{ 'extra-inputs': 'ignore_eos:true', 'use-server-token-count': true, 'artifact-dir': join(folder, 'out') },
        ...{ ui: 'none', 'no-gpu-telemetry': true, 'no-server-metrics': true },
      };
      return [program, 'profile', ...flags(own)];
    },
    read(folder) {
      const result = readJson(folder, 'out', 'profile_export_aiperf.json');
      return { ttft: result.time_to_first_token, tpot: result.inter_token_latency, e2e: result.request_latency };
    },
  },
};

/** Ours, and each peer whose program is named by GUIDELLM or AIPERF. */
export const TOOLS = [
  aiglab,
  ...Object.entries(peers).flatMap(([name, { command, read }]) => {
    const program = process.env[name.toUpperCase()];
    return program ? { name, read, command: (setup) => command(setup, program) } : [];
  }),
];

/** Runs a tool on the second core. `watch` gets its process id, and what that resolves to comes back too. */
export async function runTool(tool, setup, watch = () => ({})) {
  const folder = mkdtempSync(join(tmpdir(), 'aiglab-load-'));
  try {
    const env = { HOME: folder, AIGLAB_LOCK: join(folder, 'lock'), NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' };
    const child = execa('taskset', ['-c', '1', ...tool.command({ ...setup, folder })], {
      cwd: folder,
      env,
      timeout: 300_000,
    });
    const [, seen] = await Promise.all([child, watch(child.pid)]);
    return { ...tool.read(folder), ...seen };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
