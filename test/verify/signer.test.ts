import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { record, trialAt } from '../support/records.ts';
import { complaints, published } from './support.ts';

test('a list of keys that came with a bundle is not trusted for it', async () => {
  const folder = await published(record([trialAt(0, 50)]));
  const signers = join(folder, '._keys');
  writeFileSync(signers, 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5\n');
  expect(await complaints(folder, { signers })).toContain('cannot vouch for itself');
});
