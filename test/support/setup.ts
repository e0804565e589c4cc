import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { TEST_CACHE } from './cache.ts';
import './one-revision.ts';
import { scratchFolder, scratchFolders } from './scratch.ts';

process.env.AIGLAB_CACHE = TEST_CACHE;

// Test files run side by side, and must not queue for the host's lock.
process.env.AIGLAB_LOCK = join(scratchFolder(), 'lock');

// On a machine with a power sensor, every run would wait for idle power.
process.env.AIGLAB_SENSORS = 'off';

fc.configureGlobal({ seed: 42 });

// The next file may run in this same process.
afterAll(async () => {
  vi.unstubAllEnvs();
  await Promise.all(scratchFolders.splice(0).map((folder) => rm(folder, { recursive: true, force: true })));
});
