import { runBench } from '../bench/bench.ts';
import type { BenchSettings } from '../bench/options.ts';
import type { BenchResult } from '../bench/result.ts';
import type { BenchOptions } from './types.ts';

/** Passes on only the documented options. With an internal one, a caller's code could pose as a built-in runtime. */
export function bench(
  settings: BenchSettings,
  { out, resume, signal, onProgress, onOutline }: BenchOptions,
): Promise<BenchResult> {
  return runBench(settings, { out, resume, signal, onProgress, onOutline });
}
