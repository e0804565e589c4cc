import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

/** Each folder was written by the release that names it, and is never edited or made again. */
export const RELEASES = readdirSync(FIXTURES)
  .filter((name) => !name.startsWith('.'))
  .map((version) => ({ version, path: (...names: string[]) => join(FIXTURES, version, ...names) }));
