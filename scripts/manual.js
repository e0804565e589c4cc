// Rewrites the parts of the manual that follow from the code: the tables of the reference, and the sample output.
// Each stands between `<!-- generated: NAME -->` and `<!-- end -->`. Run `npm run manual`, which builds first.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../dist/files/locations.js';
import { withGeneratedParts } from './manual/parts.js';

const folder = join(PACKAGE_ROOT, 'docs');
const pages = readdirSync(folder).flatMap((name) => (name.endsWith('.md') ? join(folder, name) : []));
for (const page of pages) writeFileSync(page, withGeneratedParts(readFileSync(page, 'utf8')));
execFileSync('npx', ['biome', 'format', '--write', ...pages], { cwd: PACKAGE_ROOT });
