import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { verify } from '../../../lab/library/index.ts';
import { keysOfMeasuring, keysOfReading } from '../../compatibility/json-keys.js';
import { RELEASES } from '../../compatibility/releases.ts';
import { brokenPromises } from '../../compatibility/surface.js';
import { scratchFolder } from '../../support/scratch.ts';
import { readJson } from '../../support/workspace.ts';

let measuring: object;

beforeAll(async () => {
  measuring = await keysOfMeasuring(scratchFolder());
});

describe.each(RELEASES)('what release $version', ({ path }) => {
  test('signed is still known by its key', async () => {
    const { results } = await verify([path('signed.tgz')], { signers: path('signer.pub') });
    expect(results.map(({ signer }) => signer.status)).toEqual(readdirSync(path('public')).map(() => 'passed'));
  });

  test('printed under --json is still printed', async () => {
    const now = { ...measuring, ...(await keysOfReading(path(), scratchFolder())) };
    expect(brokenPromises(readJson(path('json-keys.json')), now)).toEqual([]);
  });
});
