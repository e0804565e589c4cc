import { expect, test } from 'vitest';
import { load, verify } from '../../../lab/library/index.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { workloadFile } from '../../support/scripted-server.ts';
import { IDENTITY_PASSES, LLAMA, OLLAMA, REPOSITORY, smol } from './support.ts';

const follow_ups = [{ prompt: 'And then?', insert_tokens: 16, pause_s: 0.05 }];
const sessions = () =>
  workloadFile([{ prompt: 'Go on.', fixed_length: true, follow_ups }], {
    shared_prefix_tokens: 64,
    max_output_tokens: 4,
  });

test.each([
  ['native', undefined],
  ['llama-server', [LLAMA]],
  ['ollama', [OLLAMA]],
])('%s takes more sessions than it has slots, and its cache shows turn by turn', async (runtime, command) => {
  const out = scratchFolder();
  const settings = {
    runtime,
    command,
    model: REPOSITORY,
    context: 256,
    threads: 1,
    concurrency: 3,
    slots: 2,
    duration: 1,
  };
  const result = await load(sessions(), settings, { out });
  const { identity, steps } = result.load.record;
  expect(result.status).toBe('completed');
  expect(identity).toMatchObject({ runtime: { slots: 2 }, model: { digest: `sha256:${smol.sha256}` } });
  expect(steps[0].checks).toMatchObject(IDENTITY_PASSES);
  expect(result.steps[0]).toMatchObject({ failed: 0, attainment: 1 });
  expect(result.steps[0].tpot_ms.n).toBeGreaterThan(0);
  expect(result.steps[0].peak_memory_bytes).toBeGreaterThan(smol.sizeBytes * 0.9);
  // Ollama does not count cached tokens.
  if (runtime !== 'ollama') expect(result.steps[0].cached_share).toBeGreaterThan(0.4);
  expect((await verify([out])).ok).toBe(true);
});
