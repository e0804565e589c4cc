import { expect, test } from 'vitest';
import { audit, run } from '../../../lab/library/index.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { llamaServer, REPOSITORY, smaller } from '../servers/support.ts';

test('the tokens of a real server tell its 4-bit file from the 8-bit one', async () => {
  const { url } = await llamaServer(smaller.path);
  const settings = { runtime: 'openai', url, warmups: 0, repetitions: 1, max_output_tokens: 80, publish: ['tokens'] };
  const { folder } = await run('quick', settings, { out: scratchFolder() });

  const own = await audit(folder);
  expect(own).toMatchObject({ verdict: 'consistent', weights: { quantization: 'Q4_0' } });
  expect(own.evidence.skipped).toEqual({});
  const other = await audit(folder, { model: REPOSITORY, quant: 'Q8_0', allowOtherWeights: true });
  expect(other.verdict).toBe('inconsistent');
});
