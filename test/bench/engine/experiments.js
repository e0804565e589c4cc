import { existsSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const aiglab = async (...args) =>
  JSON.parse((await execa('node', [here('../../../dist/cli/main.js'), ...args, '--json'])).stdout);

/** The IQ2 types cannot be made without an importance matrix. What text it comes from changes no speed. */
async function importanceFlags(quantizer, source, quant) {
  if (!quant.startsWith('IQ2')) return [];
  const flags = ['-m', source, '-f', here('../../real/engine/passage.txt'), '-c', '64', '--chunks', '1'];
  await execa(quantizer.replace(/quantize$/, 'imatrix'), [...flags, '-o', `${source}.imatrix.gguf`]);
  return ['--imatrix', `${source}.imatrix.gguf`];
}

/** A model of this shape as llama-quantize writes it, since that is what people have. */
export async function modelFile({ work, 'llama-quantize': quantizer }, shape, quant) {
  const [source, path] = ['F16', quant].map((type) => join(work, `${shape}-${type}.gguf`));
  if (!existsSync(path)) {
    if (!existsSync(source)) await aiglab('model', 'synth', shape, '--quant', 'F16', '--out', source);
    // llama-quantize knows MXFP4 only as a recipe for experts.
    if (quant === 'MXFP4') await execa(quantizer, ['--pure', source, path, 'MXFP4_MOE']);
    else await execa(quantizer, [...(await importanceFlags(quantizer, source, quant)), source, path, quant]);
  }
  return path;
}

export async function bandwidthProgram({ work }) {
  const path = join(work, 'bandwidth');
  await execa('c++', ['-std=c++20', '-O2', '-march=native', '-pthread', here('bandwidth.cpp'), '-o', path]);
  return path;
}

/** Runs an interleaved A/B. The first variant is the baseline. */
export async function experiment({ work, pairs }, { id, task, ...settings }) {
  const folder = await mkdtemp(join(work, `${id}-`));
  const workload = { id, version: '1.0.0', tasks: [{ id, fixed_length: true, ...task }] };
  const definition = { id, workload: 'workload.yaml', pairs: Number(pairs), cooldown: 0, ...settings };
  await writeFile(join(folder, 'workload.yaml'), JSON.stringify(workload));
  await writeFile(join(folder, 'experiment.yaml'), JSON.stringify(definition));
  return aiglab('experiment', join(folder, 'experiment.yaml'), '--out', folder);
}
