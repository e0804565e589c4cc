import { fileURLToPath } from 'node:url';

/** Tests never touch the user's cache, and keep their own between runs so that the engine is built once. */
export const TEST_CACHE = fileURLToPath(new URL('../../node_modules/.cache/aiglab', import.meta.url));
