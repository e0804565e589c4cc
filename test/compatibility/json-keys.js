// Runs the commands that need no server, hub or repository with --json, and lists the keys that it prints.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
/** Below this depth, the keys of a new measurement depend on the host. Those of a stored one do not. */
const DEPTH = { measured: 2, stored: 3 };

function keysOf(value, depth, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, depth, `${path}[]`));
  if (depth === 0 || !(value instanceof Object)) return [];
  // A reading has a reason only where it is unknown, and a key with a capital is a label or a type's name.
  const varies = (key) => /_reason$|^[A-Z]/.test(key) || (key === 'reason' && 'method' in value);
  return Object.entries(value)
    .filter(([key]) => !varies(key))
    .flatMap(([key, own]) => [`${path}.${key}`, ...keysOf(own, depth - 1, `${path}.${key}`)]);
}

function recorder(cwd) {
  const keys = {};
  const aiglab = (...args) => execa(process.execPath, [CLI, ...args], { cwd, reject: false });
  async function note(name, depth, ...args) {
    const json = JSON.parse((await aiglab(...args, '--json')).stdout);
    keys[name] = [...new Set(keysOf(json, depth))];
    return json;
  }
  return { keys, aiglab, note };
}

const flagsOf = (settings) => Object.entries(settings).flatMap(([key, value]) => [`--${key}`, `${value}`]);

/** Of the commands that read the results in `release`, a folder of fixtures. `cwd` is a folder to work in. */
export async function keysOfReading(release, cwd) {
  const { keys, note } = recorder(cwd);
  const { measured, stored } = DEPTH;
  const extracts = join(release, 'public');
  await note('verify', stored, 'verify', extracts, 'missing');
  await note('compare', stored, 'compare', extracts, 'missing');
  await note('history', stored, 'history', extracts);
  await note('report', measured, 'report', extracts);
  await note('import', stored, 'import', join(release, 'inputs/llama-bench.md'));
  return keys;
}

/** Of the commands that need no stored result. `cwd` is an empty folder to work in. */
export async function keysOfMeasuring(cwd) {
  const { keys, aiglab, note } = recorder(cwd);
  const { measured, stored } = DEPTH;
  const workload = fileURLToPath(new URL('fixtures/0.1.0/inputs/workload.yaml', import.meta.url));
  const subject = { runtime: 'native', model: './tiny.gguf' };
  const settings = { ...subject, warmups: 0 };
  const variants = { old: { threads: 1 }, new: { threads: 1 } };
  writeFileSync(join(cwd, 'ab.yaml'), JSON.stringify({ id: 'ab', workload, ...settings, variants, pairs: 2 }));
  await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', 'key'], { cwd });

  await note('model synth', stored, 'model', 'synth', 'tiny', '--out', 'tiny.gguf');
  await note('model inspect', measured, 'model', 'inspect', './tiny.gguf');
  const run = await note('run', measured, 'run', workload, ...flagsOf({ ...settings, repetitions: 1 }));
  await note('extract', stored, 'extract', run.run_dir);
  await note('audit', measured, 'audit', run.run_dir);
  await note('reproduce', 1, 'reproduce', run.extract_dir, '--model', './tiny.gguf', '--workload', workload);
  await note('experiment', measured, 'experiment', 'ab.yaml', '--gate');
  await note('experiment --dry-run', measured, 'experiment', 'ab.yaml', '--dry-run');
  await note('bench', measured, 'bench', ...flagsOf({ ...subject, depth: 0, repetitions: 1 }));
  await note('load', measured, 'load', workload, ...flagsOf({ ...subject, rate: 10, duration: 0.5 }));
  await note('quality', measured, 'quality', './tiny.gguf', ...flagsOf({ reference: './tiny.gguf', tokens: 256 }));
  await note('sign', stored, 'sign', run.extract_dir, '--key', 'key');
  await note('pack', stored, 'pack', run.extract_dir, '--out', 'results.tgz');
  await note('chart', measured, 'chart', join('extracts', 'ab'));
  await note('site', measured, 'site', run.extract_dir, '--out', 'site');
  await note('init-repo', measured, 'init-repo', 'results');
  await note('workloads', stored, 'workloads');
  await note('host', measured, 'host');
  await note('an error', stored, 'run', 'quick');
  return { ...keys, 'engine flags': [...new Set((await aiglab('engine', '--help')).stdout.match(/--[a-z][a-z-]*/g))] };
}
