import { onTestFinished } from 'vitest';
import { load } from '../../lab/library/index.ts';
import { queueServer } from '../support/queue-server.js';
import { scratchFolder } from '../support/scratch.ts';
import { workloadFile } from '../support/scripted-server.ts';

export async function queue(options = {}) {
  const server = await queueServer({ slots: 64, prefillMs: 5, tokenMs: 2, ...options });
  onTestFinished(server.close);
  return server;
}

/** A short load test of a server, with four tokens to an answer unless the workload says otherwise. */
export async function loadTest(
  { url },
  settings,
  { workload = shortWorkload(), out = scratchFolder(), ...options } = {},
) {
  const duration = settings.trace ? undefined : 0.2;
  return { out, ...(await load(workload, { runtime: 'openai', url, duration, ...settings }, { out, ...options })) };
}

export const shortWorkload = (tasks = [{ prompt: 'Say hello.' }], rest = {}) =>
  workloadFile(tasks, { max_output_tokens: 4, ...rest });
