import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { llamaServerFlags, realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts a server for the length of one test, and gives a function that posts JSON to it. */
async function serve(program: string, args: string[], readyUrl: string, env = {}) {
  const child = execa(program, args, { env, all: true, reject: false });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  const isReady = () =>
    fetch(readyUrl).then(
      ({ ok }) => ok,
      () => false,
    );
  await vi.waitUntil(async () => child.exitCode !== null || child.signalCode !== null || isReady(), {
    timeout: 120_000,
    interval: 100,
  });
  if (!(await isReady())) throw new Error((await child).all);
  return async (path: string, body: object) => {
    const response = await fetch(new URL(path, readyUrl), { method: 'POST', body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
}

export async function llamaServer(model: string) {
  const port = await freePort();
  const args = [...llamaServerFlags(model, port), '--no-warmup'];
  return serve(realProgram('llama', 'llama-server'), args, `http://127.0.0.1:${port}/health`);
}

/** Ollama with the file imported as "subject". No TEMPLATE is given, so it must recognise the file's own. */
export async function ollamaWith(model: string) {
  const home = scratchFolder();
  const host = `127.0.0.1:${await freePort()}`;
  const env = { HOME: home, OLLAMA_NO_CLOUD: '1', OLLAMA_HOST: host, OLLAMA_MODELS: join(home, 'models') };
  const program = realProgram('ollama', 'ollama');
  const post = await serve(program, ['serve'], `http://${host}/api/version`, env);
  await writeFile(join(home, 'Modelfile'), `FROM ${model}\n`);
  await execa(program, ['create', 'subject', '-f', join(home, 'Modelfile')], { env });
  return post;
}
