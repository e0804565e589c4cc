import { execa } from 'execa';
import { LabError } from '../../base/errors.ts';
import type { Observed } from '../../base/progress.ts';
import { suggest } from '../../base/suggest.ts';
import { FILE_TYPES } from '../gguf/tensor-types.ts';

/** llama.cpp 1.0 may be installed as the one program `llama`. */
const COMMANDS = [['llama-quantize'], ['llama', 'quantize']] as const;
const TYPE_IN_HELP = /^ *\d+ +or +(\w+) *:/gm;
/** `build = 9222 (3c585b3)`, or from 1.0 on `version: 1.0.0 (build 1, commit f5e6915)`. */
const VERSION = /(?:^version: |build = )(\w[\w .,()+-]{0,99})$/m;
const TENSOR_COUNTER = /^\[ *(\d+)\/ *(\d+)\]/;

export interface Quantizer {
  /** Runs it in `folder`, and gives the version that it printed. */
  run(args: string[], folder: string, step: string, options: Observed): Promise<string | null>;
}

function failure(output: string): LabError {
  if (/requires an (importance matrix|imatrix)|without an importance matrix/i.test(output)) {
    return new LabError(
      'bad_usage',
      'llama-quantize needs an importance matrix for this type.',
      'Make one with llama-imatrix, and give it to "aiglab model pull" with --imatrix.',
    );
  }
  const cause = /failed to quantize: (.*)/.exec(output)?.[1] ?? output.trim().split('\n').at(-1);
  return new LabError(
    'build_failed',
    `llama-quantize failed: ${cause || 'it gave no reason'}`,
    "Check that the cache's disk has room, and that this llama.cpp knows the model's architecture.",
  );
}

function quantizerOf([program, ...own]: (typeof COMMANDS)[number]): Quantizer {
  return {
    async run(args, folder, step, { signal, onProgress }) {
      const options = { cwd: folder, stdin: 'ignore', all: true, reject: false, cancelSignal: signal } as const;
      const child = execa(program, [...own, ...args], options);
      child.stderr.on('data', (chunk: Buffer) => {
        const [, done, total] = TENSOR_COUNTER.exec(chunk.toString()) ?? [];
        if (done) onProgress?.({ step, done: Number(done), total: Number(total) });
      });
      onProgress?.({ step });
      const { all, failed } = await child;
      signal?.throwIfAborted();
      if (failed) throw failure(all);
      return VERSION.exec(all)?.[1] ?? null;
    },
  };
}

/** The program on the PATH, if it can make `quant`. This is asked before anything is downloaded. */
export async function findQuantizer(quant: string): Promise<Quantizer> {
  const known = Object.keys(FILE_TYPES);
  if (!known.includes(quant)) {
    // Q4_K is the beginning of two names, and one letter away from four others.
    const longer = known.filter((type) => type.startsWith(quant));
    throw new LabError(
      'bad_usage',
      `aiglab cannot quantise to ${quant}.`,
      suggest(quant, longer.length > 0 ? longer : known),
    );
  }
  for (const command of COMMANDS) {
    const [program, ...own] = command;
    const { all = '' } = await execa(program, [...own, '--help'], { stdin: 'ignore', all: true, reject: false });
    const types = [...all.matchAll(TYPE_IN_HELP)].map(([, type]) => type);
    if (types.includes(quant)) return quantizerOf(command);
    if (types.length === 0) continue;
    const remedy = `Update llama.cpp, or choose from: ${types.join(', ')}.`;
    throw new LabError('bad_usage', `This llama-quantize cannot make ${quant}.`, remedy);
  }
  throw new LabError(
    'missing_program',
    `Making ${quant} takes llama-quantize, which is not on the PATH.`,
    'Install llama.cpp, or name a repository that has this quantisation as a GGUF.',
  );
}
