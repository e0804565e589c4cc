import { expect, test } from 'vitest';
import { SHAPES } from '../../lab/models/synth/shapes.ts';
import { checkEngineRun, checkMeasuredRun, lowBitFiles } from '../native/architectures/low-bit-run.ts';

const { hybrid, qwen4, ...tiny } = SHAPES['qwen4exp-tiny'];

/** Four of the 48 layers of Qwen3.8-Flash-Next, and its draft layer. The files take 5 GB of disk. */
const SLICE = {
  ...tiny,
  width: 2560,
  feedForwardWidth: 640,
  experts: { count: 512, used: 10, width: 640 },
  heads: 24,
  headWidth: 256,
  vocabularySize: 248_320,
  contextLength: 262_144,
  ropeTheta: 10_000_000,
  hybrid: { ...hybrid, keyHeads: 16, valueHeads: 48, headWidth: 128, rotatedWidth: 64, ropeSections: [11, 11, 10] },
  qwen4: {
    streams: 4,
    rank: 320,
    indexer: { heads: 4, headWidth: 128, block: 4, budget: 2048 },
    ngrams: { ...qwen4.ngrams, headsPerLength: 8, rowCounts: Array.from({ length: 16 }, (_, head) => 4099 + 2 * head) },
  },
};

test('a qwen4exp of the real widths keeps to its memory plan over a long prompt, and the lab seals its run', async () => {
  const files = await lowBitFiles(SLICE);
  const { planned, peak, log } = await checkEngineRun(files, SLICE, { prompt: 10_180, chunk: 2048, arenaMb: 512 });
  console.log(log.replace(/^.*(window|draft) slot.*\n/gm, ''));
  expect(peak).toBeLessThan(1.02 * planned);
  await checkMeasuredRun(files, { arenaMb: 512, labPrompt: 128 });
}, 1_800_000);
