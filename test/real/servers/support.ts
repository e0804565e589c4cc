import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import { resolveModel } from '../../../lab/models/resolve.ts';
import { addressToServe } from '../../../lab/runtimes/launch/process.ts';
import { openRuntime } from '../../../lab/runtimes/registry.ts';
import { llamaServerFlags, realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { measure, workloadFile } from '../../support/scripted-server.ts';

export const REPOSITORY = 'HuggingFaceTB/SmolLM2-135M-Instruct';
export const smol = await resolveModel(REPOSITORY);
export const smaller = await resolveModel(REPOSITORY, { quant: 'Q4_0' });
export const LLAMA = realProgram('llama', 'llama-server');
export const OLLAMA = realProgram('ollama', 'ollama');
export const tooLongWorkload = () => workloadFile([{ prompt: 'one two three four '.repeat(100) }]);

export const post = (url: string, body: object) =>
  fetch(url, { method: 'POST', body: JSON.stringify(body) }).then((response) => response.text());

/** A copy that a test may replace. */
export function copyOf(path: string) {
  const copy = join(scratchFolder(), 'model.gguf');
  copyFileSync(path, copy);
  return copy;
}

/** A server as its user would start it, without the lab. It ends with the test, children and all. */
export async function serve(program: string, args: string[], ready: string, env = {}) {
  const child = execa(program, args, { env, detached: true, stdio: 'ignore', reject: false });
  async function kill() {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    await child;
  }
  onTestFinished(kill);
  await vi.waitFor(async () => expect((await fetch(ready)).ok).toBe(true), { timeout: 400_000, interval: 100 });
  return { pid: child.pid, kill };
}

export async function llamaServer(model: string, flags: string[] = [], address?: string, wrapper: string[] = []) {
  const { origin: url, port } = await addressToServe(address);
  const args = [...llamaServerFlags(model, port), ...flags];
  const run = (settings = {}, options = {}) =>
    measure({ runtime: 'llama-server', url, max_output_tokens: 4, ...settings }, options);
  const [program, ...rest] = [...wrapper, LLAMA, ...args];
  return { url, port, run, ...(await serve(program, rest, `${url}/health`)) };
}

/** Has the real model as `smol`. */
export async function ollama() {
  const { origin: url, host, port } = await addressToServe();
  const home = scratchFolder();
  const env = { HOME: home, OLLAMA_NO_CLOUD: '1', OLLAMA_HOST: host, OLLAMA_MODELS: join(home, 'models') };
  const server = await serve(OLLAMA, ['serve'], `${url}/api/version`, env);
  async function create(name: string, path: string) {
    writeFileSync(join(home, 'Modelfile'), `FROM ${path}\n`);
    await execa(OLLAMA, ['create', name, '-f', join(home, 'Modelfile')], { env });
  }
  await create('smol', smol.path);
  const run = (settings = {}, options = {}) =>
    measure(
      { runtime: 'ollama', url, model: 'smol', context: 256, threads: 1, max_output_tokens: 4, ...settings },
      options,
    );
  return { ...server, url, port, home, create, run };
}

/** Options under which `act` runs once, just before the second repetition's request is sent. */
export function meddling(act: () => Promise<unknown>) {
  return {
    async openRuntime(options) {
      const runtime = await openRuntime(options);
      const { generate } = runtime;
      let requests = 0;
      runtime.generate = async function* (request, signal) {
        if (++requests === 2) await act();
        yield* generate(request, signal);
      };
      return runtime;
    },
  };
}

export const IDENTITY_PASSES = {
  artifact_hash: 'passed',
  effective_context: 'passed',
  memory_sampling_target: 'passed',
  model_resident: 'passed',
  no_reload_during_run: 'passed',
  serving_requested_artifact: 'passed',
};
