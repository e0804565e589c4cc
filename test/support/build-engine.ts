import { ensureEngine } from '../../lab/runtimes/native/engine/build.ts';
import { TEST_CACHE } from './cache.ts';

/** Before the workers start, or each would compile its own. */
export async function setup() {
  if (process.env.AIGLAB_TEST_ENGINE) return;
  process.env.AIGLAB_CACHE = TEST_CACHE;
  // The tests that need the engine report a failed build, and the others still run.
  await ensureEngine().catch(() => {});
}
