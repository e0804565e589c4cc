import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { scratchFolder, scratchFolders } from './scratch.ts';

// Tests never touch the user's cache, and keep their own between runs so that the engine is built once.
process.env.AIGLAB_CACHE = fileURLToPath(new URL('../../node_modules/.cache/aiglab', import.meta.url));

// Test files run side by side, and must not queue for the host's lock.
process.env.AIGLAB_LOCK = join(scratchFolder(), 'lock');

fc.configureGlobal({ seed: 42 });

// The next file may run in this same process.
afterAll(async () => {
  vi.unstubAllEnvs();
  await Promise.all(scratchFolders.splice(0).map((folder) => rm(folder, { recursive: true, force: true })));
});
