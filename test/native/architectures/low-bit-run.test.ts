import { test } from 'vitest';
import { SHAPES } from '../../../lab/models/synth/shapes.ts';
import { checkEngineRun, checkMeasuredRun, lowBitFiles } from './low-bit-run.ts';

test('a low-bit qwen4exp streams, drafts and reads a table past 4 GiB, and the lab seals its run', async () => {
  const shape = SHAPES['qwen4exp-tiny'];
  const files = await lowBitFiles(shape);
  // The lab goes first, since it would hash the whole of the grown table.
  await checkMeasuredRun(files, { arenaMb: 1, labPrompt: 100 });
  await checkEngineRun(files, shape, { prompt: 300, chunk: 64, arenaMb: 1 });
});
