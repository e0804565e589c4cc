import { expect, test } from 'vitest';
import { engineCommand } from '../../../../lab/cli/commands/engine.ts';
import { executable } from '../../../native/support/engine.ts';
import { SHAPES, seededModel, written } from '../../../native/support/models.ts';

const model = await written(seededModel(SHAPES.llama));
const run = (args, signal = new AbortController().signal) => engineCommand(args, { signal, onProgress: () => {} });

test.each([
  [0, ['--model', model]],
  [2, ['--model', executable]],
  [3, ['--model', model, '--memory-mb=1']],
])("passes on the engine's exit code %d", async (exitCode, args) => {
  expect(await run([...args, '--n-prompt', '2', '--n-gen', '2'])).toBe(exitCode);
});

test('an abort ends the engine', async () => {
  const endless = run(['--model', model, '--n-prompt', '2', '--n-gen', '200000'], AbortSignal.timeout(300));
  await expect(endless).rejects.toMatchObject({ name: 'TimeoutError' });
});
