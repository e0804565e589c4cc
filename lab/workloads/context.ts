import type { Config } from '../record/generated/config.ts';
import type { WorkloadDefinition } from '../record/generated/workload.ts';

export const DEFAULT_CONTEXT = 4096;
/** llama.cpp rounds a context up to a multiple of this. Asking for a multiple gets exactly what was asked for. */
const CONTEXT_STEP = 256;

export const roundedContext = (tokens: number): number => Math.ceil(tokens / CONTEXT_STEP) * CONTEXT_STEP;

/** The context size for a runtime that the lab starts, if the user gave none. Undefined means the runtime's default. */
export function suitableContext(
  { context, tasks = [] }: WorkloadDefinition,
  { depth = 0, max_output_tokens: output }: Config,
): number | undefined {
  const longest = tasks.reduce((most, task) => Math.max(most, task.prompt_tokens ?? task.tokens?.length ?? 0), 0);
  const usual = context ?? DEFAULT_CONTEXT;
  const needed = depth + Math.max(usual, longest === 0 ? 0 : longest + output);
  return needed === usual ? context : roundedContext(needed);
}
