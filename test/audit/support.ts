import { join } from 'node:path';
import { runWorkload } from '../../lab/measure/run.ts';
import { synthesizeModel } from '../../lab/models/synth/synthesize.ts';
import { openRuntime } from '../../lab/runtimes/registry.ts';
import { replayedMac } from '../support/replayed-mac.ts';
import { scratchFolder } from '../support/scratch.ts';
import { workspace } from '../support/workspace.ts';

export async function tinyModel(options = {}) {
  const out = join(scratchFolder(), 'tiny.gguf');
  await synthesizeModel({ shape: 'tiny', out, ...options });
  return out;
}

export const STORIES = {
  id: 'stories',
  version: '1.0.0',
  cache: 'cold',
  max_output_tokens: 100,
  tasks: ['bees', 'tides', 'maps', 'owls'].map((id) => ({ id, prompt: `Tell of ${id}.`, fixed_length: true })),
};

/** The engine, which says of its weights what `claim` makes of the truth, and like most servers gives no ids. */
export const claiming = (claim) => async (options) => {
  const runtime = await openRuntime(options);
  async function* generate(request, signal) {
    for await (const { ids, ...event } of runtime.generate(request, signal)) yield event;
  }
  return { ...runtime, generate, identity: { ...runtime.identity, model: claim(runtime.identity.model) } };
};

export function measure(model: string, { workload = STORIES, settings = {}, ...options } = {}) {
  const { folder, path } = workspace({ 'own.yaml': workload });
  return runWorkload(
    typeof workload === 'string' ? workload : path('own.yaml'),
    { runtime: 'native', model, threads: 1, warmups: 0, repetitions: 1, ...settings },
    { out: folder, system: replayedMac(), ...options },
  );
}

export const codesOf = ({ verdict, reasons }) => [verdict, ...reasons.map(({ code }) => code)];
