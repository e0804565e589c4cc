import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ensureEngine } from '../../../lab/runtimes/native/engine/build.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** .ci/engine names other builds here, so that the same tests run under sanitizers and on an emulated Arm. */
export const executable = process.env.AIGLAB_TEST_ENGINE ?? (await ensureEngine()).executable;

/** Runs one-shot mode. A list of ids becomes a file, and `true` a bare flag. */
export async function attempt(flags) {
  const args = Object.entries(flags).flatMap(([flag, value]) => {
    if (value === true) return [`--${flag}`];
    if (!Array.isArray(value)) return [`--${flag}`, String(value)];
    const path = join(scratchFolder(), 'ids.txt');
    writeFileSync(path, value.join(' '));
    return [`--${flag}`, path];
  });
  return execa(executable, args, { reject: false });
}

export function parseOutput(stdout) {
  const fields = (label) => {
    const pairs = new RegExp(`^${label} (.*)$`, 'm').exec(stdout)[1].split(' ');
    return Object.fromEntries(pairs.map((pair) => pair.split('=')).map(([key, value]) => [key, JSON.parse(value)]));
  };
  const ids = /^GEN_IDS: (.*)$/m.exec(stdout)[1].split(' ').map(Number);
  const experts = stdout.includes('AIGLAB_EXPERTS')
    ? { prefill: fields('AIGLAB_EXPERTS_PREFILL'), decode: fields('AIGLAB_EXPERTS_DECODE') }
    : undefined;
  const keyed = (pattern, read) =>
    Object.fromEntries([...stdout.matchAll(pattern)].map(([, key, ...counts]) => [key, read(...counts.map(Number))]));
  // By drafter and by position; and the rounds of each window size.
  const drafts = keyed(/^AIGLAB_DRAFTS \w+=(\w+) drafted=(\d+) accepted=(\d+)$/gm, (drafted, accepted) => ({
    drafted,
    accepted,
  }));
  const windows = keyed(/^AIGLAB_WINDOWS size=(\d+) rounds=(\d+) ms_each=[\d.]+$/gm, (rounds) => rounds);
  return { result: fields('AIGLAB_RESULT'), spec: fields('AIGLAB_SPEC'), drafts, windows, experts, ids };
}

export async function generate(flags) {
  const run = await attempt(flags);
  if (run.failed) throw new Error(run.message);
  return { ...parseOutput(run.stdout), stderr: run.stderr };
}

/** Also returns the logits of every position, as rows and as bytes. */
export async function generateWithLogits(flags) {
  const path = join(scratchFolder(), 'logits.f32');
  const run = await generate({ 'n-gen': 1, ...flags, 'logits-file': path });
  const bytes = readFileSync(path);
  const all = new Float32Array(new Uint8Array(bytes).buffer);
  const positions = run.result.prompt_tokens + run.result.decode_tokens;
  const width = all.length / positions;
  return {
    ...run,
    bytes,
    logits: Array.from({ length: positions }, (_, at) => all.subarray(at * width, (at + 1) * width)),
  };
}

/** The instruction sets that this CPU runs, as the engine lists them when it is asked for another. */
export async function instructionSets() {
  const { stderr } = await attempt({ isa: 'none' });
  return /It runs (.*?)\./.exec(stderr)[1].split(', ');
}

/** The root mean square of the difference, as a share of that of `expected`. */
export function relativeError(actual, expected) {
  const sumOfSquares = (values) => values.reduce((sum, value) => sum + value * value, 0);
  return Math.sqrt(sumOfSquares(expected.map((value, at) => value - actual[at])) / sumOfSquares(expected));
}
