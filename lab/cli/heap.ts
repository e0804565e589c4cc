/**
 * Left alone, V8 grows its young generation for good while the code loads, by memory that the model may need. And
 * once the lab looks idle it starts marking for three full collections, in the middle of somebody's tokens.
 */
export async function keepHeapQuiet(): Promise<void> {
  (await import('node:v8')).setFlagsFromString('--semi-space-growth-factor=1 --no-incremental-marking');
}
