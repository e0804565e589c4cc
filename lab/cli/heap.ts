import type { CommandContext } from './command.ts';

const FLAGS = [
  // V8 would grow its young generation for good while the code loads, by memory that the model may need.
  '--semi-space-growth-factor=1',
  // Once the lab looks idle, it would start marking for three full collections, in the middle of somebody's tokens.
  '--no-incremental-marking',
  // Making a long run's extract, it would let garbage grow to three times what is in use.
  '--heap-growing-percent=15',
  '--expose-gc',
];
/** Less than V8's own step of 8 MiB, so that this collection comes first. */
const LEAST_GARBAGE_BYTES = 6 * 2 ** 20;
const LEAST_GARBAGE_SHARE = 0.1;

/**
 * For a command that measures. Without marking, nothing would clear the few kilobytes that each request leaves in the
 * old generation, so they are collected when progress is reported, unless a request may be in flight.
 */
export async function withQuietHeap(context: CommandContext): Promise<CommandContext> {
  const [v8, vm] = [await import('node:v8'), await import('node:vm')];
  v8.setFlagsFromString(FLAGS.join(' '));
  const collect: () => void = vm.runInNewContext('gc');
  const used = (): number => v8.getHeapStatistics().used_heap_size;
  let least = used();
  return {
    ...context,
    onProgress(progress) {
      context.onProgress(progress);
      if (progress.midstream) return;
      least = Math.min(least, used());
      if (used() - least < Math.max(LEAST_GARBAGE_BYTES, least * LEAST_GARBAGE_SHARE)) return;
      collect();
      least = used();
    },
  };
}
