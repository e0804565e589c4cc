import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { extractRun } from '../../lab/extract/publish.ts';
import { verify } from '../../lab/verify/verify.ts';
import { scratchFolder } from '../support/scratch.ts';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

// Each folder was written by the release that names it, and is never edited or made again.
test.each(readdirSync(FIXTURES).filter((name) => !name.startsWith('.')))(
  'what release %s stored still verifies, and extracts to the same bytes',
  async (release) => {
    const [runs, extracts] = ['private', 'public'].map((name) => join(FIXTURES, release, name));
    const report = await verify([runs, extracts], { source: runs });
    expect(report).toMatchObject({ ok: true, unreadable: [] });
    expect(new Set(report.results.map(({ kind }) => kind))).toEqual(new Set(['run', 'extract', 'experiment']));

    for (const id of readdirSync(runs).filter((name) => /^\d{8}T/.test(name))) {
      const { folder } = await extractRun(join(runs, id), scratchFolder());
      expect(readFileSync(join(folder, 'SHA256SUMS'), 'utf8')).toBe(
        readFileSync(join(extracts, id, 'SHA256SUMS'), 'utf8'),
      );
    }
  },
);
