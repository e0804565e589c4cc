import type { CommandContext } from './command.ts';

/** Otherwise V8 grows its young generation while the code loads, and keeps memory that the model may need. */
const SMALL_YOUNG_GENERATION = '--semi-space-growth-factor=1';
const FLAGS = [
  SMALL_YOUNG_GENERATION,
  // Otherwise V8 takes the wait for tokens as idle time, and starts three full collections during a measured request.
  '--no-incremental-marking',
  // Otherwise garbage grows to three times the live heap while a long run's extract is made.
  '--heap-growing-percent=15',
  '--expose-gc',
];
/** Less than V8's own step of 8 MiB, so that this collection comes first. */
const LEAST_GARBAGE_BYTES = 6 * 2 ** 20;
const LEAST_GARBAGE_SHARE = 0.1;

/**
 * Keeps full garbage collections out of measured requests. Each request still leaves a few kilobytes in the old
 * generation, so those are collected here, at a progress report when no request is in flight.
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

/** Under load there is no quiet moment. Young collections are to be short, and full ones rare. */
export async function keepPausesShort(): Promise<void> {
  (await import('node:v8')).setFlagsFromString(`${SMALL_YOUNG_GENERATION} --heap-growing-percent=130`);
}
