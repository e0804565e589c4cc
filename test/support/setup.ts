import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { scratchFolders } from './scratch.ts';

// Tests never touch the user's cache, and keep their own between runs so that the engine is built once.
process.env.AIGLAB_CACHE = fileURLToPath(new URL('../../node_modules/.cache/aiglab', import.meta.url));

fc.configureGlobal({ seed: 42 });

afterAll(() => Promise.all(scratchFolders.map((folder) => rm(folder, { recursive: true, force: true }))));
