import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../../dist/library/index.js';
import { resolveModel } from '../../../dist/models/resolve.js';
import { MODELS, program } from './cases.js';
import { workloadOf } from './prompts.js';

export async function modelFile(folder, model, quant) {
  const { path: source } = await resolveModel(MODELS[model], { quant: 'F16' });
  if (quant === 'F16') return source;
  const path = join(folder, 'models', `${model}-${quant}.gguf`);
  if (existsSync(path)) return path;
  mkdirSync(join(folder, 'models'), { recursive: true });
  execFileSync(program('llama', 'llama-quantize'), [source, `${path}.part`, quant, '1'], { stdio: 'ignore' });
  renameSync(`${path}.part`, path);
  return path;
}

export const extractOf = (folder, { id }) => join(folder, 'extracts', id);

/** Measures one case as a user would, and keeps its extract. */
export async function collect(folder, own) {
  const { sharesPrefix, ...settings } = own.settings;
  const out = join(folder, `running-${own.id}`);
  mkdirSync(out, { recursive: true });
  const workload = join(out, 'workload.json');
  writeFileSync(workload, JSON.stringify(workloadOf(own)));
  const model = await modelFile(folder, own.model, own.quant);
  const common = { model, threads: 1, context: 512, warmups: 0, repetitions: 1, seed: own.at, publish: ['tokens'] };
  const result = await run(workload, { ...common, ...settings }, { out });
  mkdirSync(join(folder, 'extracts'), { recursive: true });
  renameSync(result.folder, extractOf(folder, own));
  rmSync(out, { recursive: true });
}
